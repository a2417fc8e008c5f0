import { BackupRequest, IpSet, MacAddress, Net, NetAttachment, NetConfig } from '@plinth/api-director';
import { Event } from '@plinth/api-kubernetes';
import {
  NetworkAttachmentDefinition,
  NodePolicy,
  SRIOV_NAMESPACE,
  SriovNetwork,
  SriovNodePolicy,
} from '@plinth/api-node-network';
import { until } from '@plinth/lab';
import {
  bridge,
  ipSet,
  ledgerOf,
  macsOf,
  netConfig,
  network,
  object,
  shownOn,
  sriov,
  subnet,
  vmSet,
} from './fixtures';
import { saying, Stage, useLab, world } from './harness';

useLab();
beforeAll(() => world.lab.kubectl(['create', 'namespace', SRIOV_NAMESPACE]));

const ownerLabels = ({ metadata }, controller) => ({
  'osp-director.openstack.org/uid': metadata.uid,
  'osp-director.openstack.org/name': metadata.name,
  'osp-director.openstack.org/namespace': metadata.namespace,
  'osp-director.openstack.org/controller': controller,
});
const ownedBy = ({ kind, metadata }) => [
  expect.objectContaining({ kind, uid: metadata.uid, controller: true }),
];
const portOf = (policy) => policy.spec.desiredState.interfaces[0].bridge.port[0].name;
const setPort = (stage, port) =>
  stage.editSpec((spec) => (spec.attachConfigurations.main = bridge(stage.bridge, { port })));
const handWrittenNet = (name, spec = {}) =>
  object(Net, name, {
    name: 'Lab',
    nameLower: name,
    attachConfiguration: 'main',
    ...subnet(name, 9).ipv4,
    ...spec,
  });

describe('what a NetConfig makes', () => {
  test('its children have the names, labels, finalizers and content that the originals gave them', async () => {
    const routes = [{ destination: '10.9.0.0/16', nexthop: '10.0.2.1' }];
    const networks = [
      network('Control', subnet('ctlplane', 0, {}, { vlan: 7 })),
      {
        ...network(
          'InternalApi',
          subnet('internal_api', 1),
          subnet('Internal_Leaf', 2, { gateway: '10.0.2.1', routes }, { vlan: 21 }),
        ),
        mtu: 9000,
        vip: false,
      },
    ];
    const stage = await Stage.with({ networks, domainName: 'example.org' });
    const config = await stage.get(NetConfig);
    expect(config.metadata.finalizers).toEqual(['openstacknetconfig.osp-director.openstack.org']);
    expect(config.status.provisioningStatus).toEqual({
      state: 'Configured',
      reason: 'OpenStackNetConfig cloud all resources configured',
      attachDesiredCount: 1,
      attachReadyCount: 1,
      netDesiredCount: 3,
      netReadyCount: 3,
      physNetDesiredCount: 1,
      physNetReadyCount: 1,
    });

    const configured = 'OpenStackNet internalleaf has been successfully configured on targeted node(s)';
    const net = await stage.inState(Net, 'internalleaf', 'Configured', {
      reason: configured,
      message: configured,
    });
    expect(net.metadata).toMatchObject({
      finalizers: ['openstacknet.osp-director.openstack.org'],
      ownerReferences: ownedBy(config),
    });
    expect(net.metadata.labels).toEqual({
      ...ownerLabels(config, 'osp-openstacknetconfig'),
      'ooo-netname': 'InternalApi',
      'ooo-netname-lower': 'internal_api',
      'ooo-subnetname': 'Internal_Leaf',
      'ooo-ctlplane-network': 'false',
    });
    expect(net.spec).toEqual({
      name: 'InternalApi',
      nameLower: 'Internal_Leaf',
      domainName: 'internalapi.example.org',
      attachConfiguration: 'main',
      cidr: '10.0.2.0/24',
      allocationStart: '10.0.2.10',
      allocationEnd: '10.0.2.99',
      gateway: '10.0.2.1',
      routes,
      vlan: 21,
      mtu: 9000,
      vip: false,
      roleReservations: {},
    });
    expect(await stage.get(Net, 'ctlplane')).toMatchObject({
      metadata: { labels: { 'ooo-ctlplane-network': 'true' } },
      spec: { domainName: 'ctlplane.example.org', vlan: 0 },
    });

    const definition = await stage.get(NetworkAttachmentDefinition, 'internalleaf-static');
    expect(definition.metadata).toMatchObject({
      labels: ownerLabels(net, 'osp-openstacknet'),
      annotations: { 'k8s.v1.cni.cncf.io/resourceName': `bridge.network.kubevirt.io/${stage.bridge}` },
      finalizers: net.metadata.finalizers,
      ownerReferences: ownedBy(net),
    });
    expect(JSON.parse(definition.spec.config)).toEqual({
      cniVersion: '0.3.1',
      name: 'internalleaf-static',
      plugins: [
        { type: 'bridge', bridge: stage.bridge, mtu: 9000, vlan: 21, ipam: { type: 'static' } },
        { type: 'tuning' },
        { type: 'route-override', addroutes: [{ dst: '10.9.0.0/16', gw: '10.0.2.1' }] },
      ],
    });
    expect(
      JSON.parse((await stage.get(NetworkAttachmentDefinition, 'ctlplane')).spec.config).plugins,
    ).toEqual([{ type: 'bridge', bridge: stage.bridge, mtu: 1500, ipam: {} }, { type: 'tuning' }]);

    const applied = `NodeNetworkConfigurationPolicy ${stage.bridge}: 1/1 simulated nodes successfully configured`;
    const attachment = await stage.inState(NetAttachment, 'main-bridge', 'Configured', {
      reason: applied,
      message: applied,
    });
    expect(attachment).toMatchObject({
      metadata: { finalizers: ['openstacknetattachment'] },
      status: { attachType: 'bridge', bridgeName: stage.bridge },
    });
    expect(attachment.metadata.labels).toEqual({
      ...ownerLabels(config, 'osp-openstacknetconfig'),
      'ooo-attach-reference': 'main',
      'ooo-attach-type': 'bridge',
      bridge: 'main',
    });
    const policy = await stage.get(NodePolicy, stage.bridge);
    expect(policy.spec).toEqual(bridge(stage.bridge).nodeNetworkConfigurationPolicy);
    expect(policy.metadata.labels).toEqual({
      ...ownerLabels(attachment, 'osp-openstacknetattach'),
      'ooo-bridge': stage.bridge,
      'osnetconfig-ref': 'cloud',
    });
    expect(policy.metadata.finalizers).toEqual(['openstacknetattachment']);

    const macs = await stage.inState(MacAddress, 'cloud', 'Created', {
      reason: 'MACAddressesCreated',
      message: 'All MAC addresses created',
    });
    expect(macs.metadata).toMatchObject({
      finalizers: ['openstackmacaddress.osp-director.openstack.org'],
      ownerReferences: ownedBy(config),
    });
    expect([macs.metadata.labels, macs.spec.physNetworks]).toEqual([
      undefined,
      [{ name: 'datacentre', macPrefix: 'fa:16:3a' }],
    ]);
  });

  test('every subnet counts: 6 networks with 14 subnets are 14 of 14', async () => {
    let n = 0;
    const networks = [1, 3, 1, 3, 3, 3].map((count, index) =>
      network(`Net${index}`, ...Array.from({ length: count }, () => subnet(`leaf${n}`, n++))),
    );
    const stage = await Stage.with({ networks });
    expect((await stage.get(NetConfig)).status.provisioningStatus).toMatchObject({
      state: 'Configured',
      netDesiredCount: 14,
      netReadyCount: 14,
    });
  });

  test("drift in our fields is repaired, and other people's labels stay", async () => {
    const stage = await Stage.with({}, ipSet('Web', 1));
    const { spec } = await stage.get(NetworkAttachmentDefinition, 'storage');
    const theirs = { metadata: { labels: { team: 'theirs' } } };
    await stage.patch(NetworkAttachmentDefinition, 'storage', { ...theirs, spec: { config: '{}' } });
    await stage.patch(Net, 'ctlplane', { ...theirs, spec: { mtu: 1, roleReservations: null } });
    await stage.patch(NodePolicy, stage.bridge, { ...theirs, spec: { nodeSelector: { role: 'none' } } });
    const { uid } = (await stage.delete(NetworkAttachmentDefinition, 'storage-static')).metadata;

    await stage.until(NetworkAttachmentDefinition, 'storage', (live) =>
      expect(live).toMatchObject({ ...theirs, spec }),
    );
    await stage.until(NetworkAttachmentDefinition, 'storage-static', (live) =>
      expect(live.metadata.uid).not.toBe(uid),
    );
    await stage.until(NodePolicy, stage.bridge, (live) =>
      expect(live).toMatchObject({ ...theirs, spec: { nodeSelector: { role: 'worker' } } }),
    );
    const net = await stage.until(Net, 'ctlplane', (live) =>
      expect(live).toMatchObject({ ...theirs, spec: { mtu: 1500 } }),
    );
    expect(ledgerOf(net)).toEqual({ 'web-0': '10.0.0.10' });
    await stage.settled();
  });

  test('an SR-IOV attachment is configured once its two objects exist, and its Net has no bridge definitions', async () => {
    const stage = await Stage.with({
      attachConfigurations: { main: sriov({ rootDevice: '0000:01:00.0', trust: 'on' }) },
    });
    const attachment = await stage.get(NetAttachment, 'main-sriov');
    expect(attachment.status).toMatchObject({ attachType: 'sriov', currentState: 'Configured' });
    expect(await stage.names(NetworkAttachmentDefinition)).toEqual([]);
    const sriovObjects = () =>
      Promise.all([
        stage.api.get(SriovNetwork, { namespace: SRIOV_NAMESPACE, name: 'main-sriov-sriov-network' }),
        stage.api.get(SriovNodePolicy, { namespace: SRIOV_NAMESPACE, name: 'main-sriov-sriov-policy' }),
      ]);
    const resourceName = 'main-sriov_sriovnics';
    const made = await sriovObjects();
    expect(made).toMatchObject([
      {
        metadata: { labels: ownerLabels(attachment, 'osp-openstacknetattach') },
        spec: { resourceName, networkNamespace: stage.namespace, spoofChk: 'on', trust: 'on' },
      },
      {
        metadata: { labels: ownerLabels(attachment, 'osp-openstacknet') },
        spec: {
          resourceName,
          deviceType: 'vfio-pci',
          mtu: 9000,
          numVfs: 8,
          priority: 5,
          nodeSelector: { role: 'worker' },
          nicSelector: { pfNames: ['ens1f0'], rootDevices: ['0000:01:00.0'] },
        },
      },
    ]);

    const rival = await Stage.create();
    await rival.put(netConfig('', { attachConfigurations: { main: sriov() } }));
    await rival.inState(NetConfig, 'cloud', 'Error', saying(`belongs to ${stage.namespace}/main-sriov`));
    await rival.delete(NetConfig);
    await rival.gone(NetConfig);
    expect(await sriovObjects()).toEqual(made);

    await stage.editSpec((spec) => (spec.attachConfigurations.main = bridge(stage.bridge)));
    await stage.settled();
    expect([await stage.names(NetAttachment), await sriovObjects()]).toEqual([
      ['main-bridge'],
      [undefined, undefined],
    ]);
    expect(await stage.names(NetworkAttachmentDefinition)).toHaveLength(4);
  });

  test('children that are written by hand reconcile alone, and a Net makes no definition before it knows its bridge', async () => {
    const stage = await Stage.create();
    await stage.put(handWrittenNet('lab'), object(MacAddress, 'macs', { physNetworks: [{ name: 'a' }] }));
    await stage.inState(Net, 'lab', 'Waiting', saying('ooo-attach-reference=main'));
    expect(await stage.names(NetworkAttachmentDefinition)).toEqual([]);
    await stage.put(
      object(
        NetAttachment,
        'mine',
        { attachConfiguration: bridge(stage.bridge) },
        { labels: { 'ooo-attach-reference': 'main' } },
      ),
    );
    await stage.settled();
    expect(await stage.names(NetworkAttachmentDefinition)).toEqual(['lab', 'lab-static']);
  });
});

describe('bridges', () => {
  test('hosts get addresses while a bridge is still being applied; only readiness waits', async () => {
    const stage = await Stage.create();
    world.nmstate.hold(stage.bridge);
    await stage.put(netConfig(stage.bridge), ipSet('Web', 1));
    expect(shownOn(await stage.inState(IpSet, 'web', 'Provisioned'))).toEqual({ 'web-0': '10.0.0.10/24' });
    const config = await stage.inState(
      NetConfig,
      'cloud',
      'Configuring',
      saying('OpenStackNetAttachment main-bridge', 'progressing'),
    );
    expect(config.status.provisioningStatus.attachReadyCount).toBeUndefined();
    world.nmstate.release(stage.bridge);
    await stage.settled();
  });

  test('a policy that a mistyped port has degraded gets the corrected spec', async () => {
    const stage = await Stage.create();
    await stage.put(
      netConfig('', { attachConfigurations: { main: bridge(stage.bridge, { port: 'teh1' }) } }),
    );
    await stage.inState(NetAttachment, 'main-bridge', 'Error', saying('failed to configure'));
    await stage.inState(NetConfig, 'cloud', 'Error', {
      reason: 'OpenStackNetAttachCreateError',
      ...saying('failed to configure'),
    });
    await setPort(stage, 'eth1');
    await stage.settled();
    expect(world.nmstate.interfaces.get(stage.bridge).bridge.port).toEqual([{ name: 'eth1' }]);
  });

  test('an edit is held while nmstate is applying', async () => {
    const stage = await Stage.create();
    world.nmstate.hold(stage.bridge);
    await stage.put(netConfig(stage.bridge));
    await stage.inState(NetAttachment, 'main-bridge', 'Configuring', saying('progressing'));
    await setPort(stage, 'eth2');
    await stage.until(NetAttachment, 'main-bridge', ({ status }) =>
      expect(status.observedGeneration).toBe(2),
    );
    expect(portOf(await stage.get(NodePolicy, stage.bridge))).toBe('eth1');
    world.nmstate.release(stage.bridge);
    await stage.settled();
    expect(portOf(await stage.get(NodePolicy, stage.bridge))).toBe('eth2');
  });

  test("nmstate's verdict on the old spec does not make an edited bridge ready", async () => {
    const stage = await Stage.with();
    world.nmstate.hold(stage.bridge, 'start');
    await setPort(stage, 'eth2');
    await stage.until(NodePolicy, stage.bridge, (policy) => expect(portOf(policy)).toBe('eth2'));
    await world.app.idle();
    await world.app.reactsTo(() =>
      stage.retrying(NodePolicy, stage.bridge, (policy) => {
        const conditions = policy.status.conditions.map((old) => ({
          ...old,
          lastHeartbeatTime: '2099-01-01T00:00:00Z',
        }));
        return stage.api.replaceStatus(NodePolicy, policy, { conditions });
      }),
    );
    expect((await stage.get(NetAttachment, 'main-bridge')).status.currentState).toBe('Configuring');
    await stage.inState(NetConfig, 'cloud', 'Configuring', saying('waiting for nmstate to start'));
    world.nmstate.release(stage.bridge);
    await stage.settled();
  });

  test('a node selector can be emptied', async () => {
    const stage = await Stage.create();
    await stage.put(netConfig('', { attachConfigurations: { main: bridge(stage.bridge), fast: sriov() } }));
    await stage.settled();
    await stage.editSpec(({ attachConfigurations: { main, fast } }) => {
      main.nodeNetworkConfigurationPolicy.nodeSelector = {};
      fast.nodeSriovConfigurationPolicy.nodeSelector = {};
    });
    await stage.settled();
    const sriovPolicy = await stage.api.get(SriovNodePolicy, {
      namespace: SRIOV_NAMESPACE,
      name: 'fast-sriov-sriov-policy',
    });
    expect([
      (await stage.get(NodePolicy, stage.bridge)).spec.nodeSelector,
      sriovPolicy.spec.nodeSelector,
    ]).toEqual([{}, {}]);
  });

  test("a field that someone adds to a policy's spec does not keep it from being ready", async () => {
    const stage = await Stage.with();
    await stage.patch(NodePolicy, stage.bridge, { spec: { maxUnavailable: 1 } });
    await stage.inState(NetConfig, 'cloud', 'Configuring');
    await stage.settled();
    expect((await stage.get(NodePolicy, stage.bridge)).spec.maxUnavailable).toBe(1);
  });
});

describe('ownership', () => {
  test("a second NetConfig that names the same subnet is in error, and its deletion leaves the first one's Net", async () => {
    const stage = await Stage.with({}, ipSet('Web', 1));
    const before = await stage.get(Net, 'ctlplane');
    await stage.put(
      netConfig(stage.bridge, { networks: [network('Control', subnet('ctlplane', 5))] }, 'second'),
    );
    await stage.inState(
      NetConfig,
      'second',
      'Error',
      saying('OpenStackNet ctlplane belongs to OpenStackNetConfig cloud'),
    );
    await stage.delete(NetConfig, 'second');
    await stage.gone(NetConfig, 'second');
    await stage.gone(MacAddress, 'second');
    expect(await stage.get(Net, 'ctlplane')).toEqual(before);
    await stage.settled();
  });

  test('two NetConfigs on their own subnets may share a key, share no MAC, and go separately', async () => {
    const stage = await Stage.with({}, vmSet('Db', ['db-0', 'db-1']));
    const { datacentre } = macsOf(await stage.get(NetConfig))['db-0'];
    const networks = [network('Fast', subnet('fast', 5, {}, { attachConfiguration: 'main' }))];
    await stage.put(netConfig('', { attachConfigurations: { main: sriov() }, networks }, 'second'));
    await stage.settled();
    await stage.patch(NetConfig, 'second', {
      spec: { reservations: { 'db-1': { macReservations: { datacentre } } } },
    });
    await stage.inState(NetConfig, 'second', 'Error', saying('recorded for db-0 on datacentre'));
    await stage.delete(NetConfig, 'second');
    await stage.gone(NetConfig, 'second');
    await stage.gone(MacAddress, 'second');
    await stage.settled();
  });

  test('of two namespaces that name one bridge at once, one gets it, and the other changes nothing', async () => {
    const stages = [await Stage.create(), await Stage.create()];
    const name = stages[0].bridge;
    await Promise.all(
      stages.map((stage, index) =>
        stage.put(netConfig('', { attachConfigurations: { main: bridge(name, { port: `eth${index}` }) } })),
      ),
    );
    const policy = await stages[0].until(NodePolicy, name, (live) => expect(live).toBeDefined());
    const [winner, loser] = portOf(policy) === 'eth0' ? stages : stages.toReversed();
    await loser.inState(NetConfig, 'cloud', 'Error', saying(`belongs to ${winner.namespace}/main-bridge`));
    expect(await loser.names(NetworkAttachmentDefinition)).toEqual([]);
    await loser.delete(NetConfig);
    await loser.gone(NetConfig);
    await winner.settled();
    expect(await winner.get(NodePolicy, name)).toMatchObject({
      metadata: { generation: 1, uid: policy.metadata.uid },
    });
  });

  test('a Net or a definition that someone else made is not taken over', async () => {
    const stage = await Stage.create();
    await stage.put(
      handWrittenNet('ctlplane'),
      object(NetworkAttachmentDefinition, 'storage', { config: '{"theirs":1}' }),
      netConfig(stage.bridge),
    );
    await stage.inState(
      NetConfig,
      'cloud',
      'Error',
      saying(
        'OpenStackNet ctlplane was made by someone else',
        'NetworkAttachmentDefinition storage was made',
      ),
    );
    expect((await stage.get(Net, 'ctlplane')).spec.cidr).toBe('10.0.9.0/24');
    expect((await stage.get(NetworkAttachmentDefinition, 'storage')).spec.config).toBe('{"theirs":1}');
  });
});

describe('backups', () => {
  const backup = (currentState) => ({
    ...object(BackupRequest, 'backup', { mode: 'save' }),
    status: { currentState },
  });
  const pausedKinds = (stage, ...kinds) =>
    until(async () => {
      const paused = (await stage.list(Event)).filter(({ reason }) => reason === 'Paused');
      expect(paused.map(({ involvedObject }) => involvedObject.kind).sort()).toEqual(
        kinds.map(({ kind }) => kind).sort(),
      );
    });

  test.each(['Saving', 'Loading', 'Quiescing'])(
    'ready objects stand still while one is %s, and resume on its change',
    async (state) => {
      const stage = await Stage.with({}, ipSet('Web', 1), backup('Saved'));
      await world.app.reactsTo(() => stage.put(backup(state)));
      const writes = stage.writes().length;
      await stage.put(ipSet('Web', 2));
      await stage.editSpec((spec) => (spec.networks[0].mtu = 9000));
      await stage.patch(Net, 'storage', { spec: { mtu: 1 } });
      await stage.patch(MacAddress, 'cloud', { spec: { physNetworks: [{ name: 'other' }] } });
      await stage.patch(NetAttachment, 'main-bridge', {
        spec: { attachConfiguration: bridge(stage.bridge, { port: 'eth9' }) },
      });
      await pausedKinds(stage, IpSet, NetConfig, Net, MacAddress, NetAttachment);
      expect(
        stage
          .writes()
          .slice(writes)
          .filter(({ resource }) => resource !== 'events'),
      ).toEqual([]);

      await stage.put(backup('Saved'));
      expect(Object.keys(shownOn(await stage.settled()))).toEqual(['web-0', 'web-1']);
    },
  );

  test('an object that is not ready may finish while a backup quiesces', async () => {
    const stage = await Stage.create();
    await stage.put(backup('Quiescing'), netConfig(stage.bridge));
    await stage.inState(NetConfig, 'cloud', 'Configured');
  });

  test('a paused object still gets its finalizer, and can still be deleted', async () => {
    const stage = await Stage.create();
    await stage.put(backup('Saved'), object(MacAddress, 'witness', { physNetworks: [{ name: 'a' }] }));
    await stage.settled();
    await world.app.reactsTo(() => stage.put(backup('Loading')));
    await stage.put(netConfig(stage.bridge));
    await pausedKinds(stage, NetConfig);
    const config = await stage.get(NetConfig);
    expect([config.metadata.finalizers.length, config.status, await stage.names(Net)]).toEqual([
      1,
      undefined,
      [],
    ]);
    await stage.delete(NetConfig);
    await stage.gone(NetConfig);
  });
});
