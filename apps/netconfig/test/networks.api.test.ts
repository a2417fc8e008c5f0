import { BackupRequest, IpSet, MacAddress, Net, NetAttachment, NetConfig } from '@plinth/api-director';
import { Event } from '@plinth/api-kubernetes';
import {
  NetworkAttachmentDefinition,
  NodePolicy,
  SRIOV_NAMESPACE,
  SriovNetwork,
  SriovNodePolicy,
  SriovOperatorConfig,
} from '@plinth/api-node-network';
import { until } from '@plinth/lab';
import { nmstatectlPath } from '@plinth/lab-stand-ins';
import { saying, suite } from '@plinth/lab/testing';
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
import { NetconfigNamespace, useNetconfig } from './setup';

useNetconfig();
beforeAll(() => suite.lab.kubectl(['create', 'namespace', SRIOV_NAMESPACE]));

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
const setPort = (ns, port) =>
  ns.editSpec((spec) => (spec.attachConfigurations.main = bridge(ns.bridge, { port })));
const handWrittenNet = (name, spec = {}) =>
  object(Net, name, {
    name: 'Lab',
    nameLower: name,
    attachConfiguration: 'main',
    ...subnet(name, 9).ipv4,
    ...spec,
  });

describe('what a NetConfig makes', () => {
  test.concurrent(
    'its children have the names, labels, finalizers and content that the originals gave them',
    async () => {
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
      const ns = await NetconfigNamespace.with({ networks, domainName: 'example.org' });
      const config = await ns.get(NetConfig);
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
      const net = await ns.inState(Net, 'internalleaf', 'Configured', {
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
      expect(await ns.get(Net, 'ctlplane')).toMatchObject({
        metadata: { labels: { 'ooo-ctlplane-network': 'true' } },
        spec: { domainName: 'ctlplane.example.org', vlan: 0 },
      });

      const definition = await ns.get(NetworkAttachmentDefinition, 'internalleaf-static');
      expect(definition.metadata).toMatchObject({
        labels: ownerLabels(net, 'osp-openstacknet'),
        annotations: { 'k8s.v1.cni.cncf.io/resourceName': `bridge.network.kubevirt.io/${ns.bridge}` },
        finalizers: net.metadata.finalizers,
        ownerReferences: ownedBy(net),
      });
      expect(JSON.parse(definition.spec.config)).toEqual({
        cniVersion: '0.3.1',
        name: 'internalleaf-static',
        plugins: [
          { type: 'bridge', bridge: ns.bridge, mtu: 9000, vlan: 21, ipam: { type: 'static' } },
          { type: 'tuning' },
          { type: 'route-override', addroutes: [{ dst: '10.9.0.0/16', gw: '10.0.2.1' }] },
        ],
      });
      expect(JSON.parse((await ns.get(NetworkAttachmentDefinition, 'ctlplane')).spec.config).plugins).toEqual(
        [{ type: 'bridge', bridge: ns.bridge, mtu: 1500, ipam: {} }, { type: 'tuning' }],
      );

      const applied = `NodeNetworkConfigurationPolicy ${ns.bridge}: 1/1 simulated nodes successfully configured`;
      const attachment = await ns.inState(NetAttachment, 'main-bridge', 'Configured', {
        reason: applied,
        message: applied,
      });
      expect(attachment).toMatchObject({
        metadata: { finalizers: ['openstacknetattachment'] },
        status: { attachType: 'bridge', bridgeName: ns.bridge },
      });
      expect(attachment.metadata.labels).toEqual({
        ...ownerLabels(config, 'osp-openstacknetconfig'),
        'ooo-attach-reference': 'main',
        'ooo-attach-type': 'bridge',
        bridge: 'main',
      });
      const policy = await ns.get(NodePolicy, ns.bridge);
      expect(policy.spec).toEqual(bridge(ns.bridge).nodeNetworkConfigurationPolicy);
      expect(policy.metadata.labels).toEqual({
        ...ownerLabels(attachment, 'osp-openstacknetattach'),
        'ooo-bridge': ns.bridge,
        'osnetconfig-ref': 'cloud',
      });
      expect(policy.metadata.finalizers).toEqual(['openstacknetattachment']);

      const macs = await ns.inState(MacAddress, 'cloud', 'Created', {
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
    },
  );

  test.concurrent('every subnet counts: 6 networks with 14 subnets are 14 of 14', async () => {
    let n = 0;
    const networks = [1, 3, 1, 3, 3, 3].map((count, index) =>
      network(`Net${index}`, ...Array.from({ length: count }, () => subnet(`leaf${n}`, n++))),
    );
    const ns = await NetconfigNamespace.with({ networks });
    expect((await ns.get(NetConfig)).status.provisioningStatus).toMatchObject({
      state: 'Configured',
      netDesiredCount: 14,
      netReadyCount: 14,
    });
  });

  test.concurrent("drift in our fields is repaired, and other people's labels stay", async () => {
    const ns = await NetconfigNamespace.with({}, ipSet('Web', 1));
    const { spec } = await ns.get(NetworkAttachmentDefinition, 'storage');
    const theirs = { metadata: { labels: { team: 'theirs' } } };
    await ns.patch(NetworkAttachmentDefinition, 'storage', { ...theirs, spec: { config: '{}' } });
    await ns.patch(Net, 'ctlplane', { ...theirs, spec: { mtu: 1, roleReservations: null } });
    await ns.patch(NodePolicy, ns.bridge, { ...theirs, spec: { nodeSelector: { role: 'none' } } });
    const { uid } = (await ns.delete(NetworkAttachmentDefinition, 'storage-static')).metadata;

    await ns.until(NetworkAttachmentDefinition, 'storage', (live) =>
      expect(live).toMatchObject({ ...theirs, spec }),
    );
    await ns.until(NetworkAttachmentDefinition, 'storage-static', (live) =>
      expect(live.metadata.uid).not.toBe(uid),
    );
    await ns.until(NodePolicy, ns.bridge, (live) =>
      expect(live).toMatchObject({ ...theirs, spec: { nodeSelector: { role: 'worker' } } }),
    );
    const net = await ns.until(Net, 'ctlplane', (live) =>
      expect(live).toMatchObject({ ...theirs, spec: { mtu: 1500 } }),
    );
    expect(ledgerOf(net)).toEqual({ 'web-0': '10.0.0.10' });
    await ns.settled();
  });

  test.concurrent(
    'an SR-IOV attachment is configured once its two objects exist, and its Net has no bridge definitions',
    async () => {
      const ns = await NetconfigNamespace.with({
        attachConfigurations: { main: sriov({ rootDevice: '0000:01:00.0', trust: 'on' }) },
      });
      const attachment = await ns.get(NetAttachment, 'main-sriov');
      expect(attachment.status).toMatchObject({ attachType: 'sriov', currentState: 'Configured' });
      expect(await ns.names(NetworkAttachmentDefinition)).toEqual([]);
      const sriovObjects = () =>
        Promise.all([
          ns.client.get(SriovNetwork, { namespace: SRIOV_NAMESPACE, name: 'main-sriov-sriov-network' }),
          ns.client.get(SriovNodePolicy, { namespace: SRIOV_NAMESPACE, name: 'main-sriov-sriov-policy' }),
        ]);
      const resourceName = 'main_sriov_sriovnics';
      const made = await sriovObjects();
      expect(made).toMatchObject([
        {
          metadata: { labels: ownerLabels(attachment, 'osp-openstacknetattach') },
          spec: { resourceName, networkNamespace: ns.namespace, spoofChk: 'on', trust: 'on' },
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

      const rival = await NetconfigNamespace.create();
      await rival.put(netConfig('', { attachConfigurations: { main: sriov() } }));
      await rival.inState(NetConfig, 'cloud', 'Error', saying(`belongs to ${ns.namespace}/main-sriov`));
      await rival.delete(NetConfig);
      await rival.gone(NetConfig);
      expect(await sriovObjects()).toEqual(made);

      await ns.editSpec((spec) => (spec.attachConfigurations.main = bridge(ns.bridge)));
      await ns.settled();
      expect([await ns.names(NetAttachment), await sriovObjects()]).toEqual([
        ['main-bridge'],
        [undefined, undefined],
      ]);
      expect(await ns.names(NetworkAttachmentDefinition)).toHaveLength(4);
    },
  );

  test.concurrent(
    'children that are written by hand reconcile alone, and a Net makes no definition before it knows its bridge',
    async () => {
      const ns = await NetconfigNamespace.create();
      await ns.put(handWrittenNet('lab'), object(MacAddress, 'macs', { physNetworks: [{ name: 'a' }] }));
      await ns.inState(Net, 'lab', 'Waiting', saying('ooo-attach-reference=main'));
      expect(await ns.names(NetworkAttachmentDefinition)).toEqual([]);
      await ns.put(
        object(
          NetAttachment,
          'mine',
          { attachConfiguration: bridge(ns.bridge) },
          { labels: { 'ooo-attach-reference': 'main' } },
        ),
      );
      await ns.settled();
      expect(await ns.names(NetworkAttachmentDefinition)).toEqual(['lab', 'lab-static']);
    },
  );
});

describe('bridges', () => {
  (nmstatectlPath() || process.env.CI ? test.concurrent : test.skip)(
    'the real nmstate judges each policy (needs cargo)',
    async () => {
      const ns = await NetconfigNamespace.create();
      const main = bridge(ns.bridge);
      main.nodeNetworkConfigurationPolicy.desiredState.interfaces[0].bridge.optoins = {};
      await ns.put(netConfig('', { attachConfigurations: { main } }));
      await ns.inState(NetConfig, 'cloud', 'Error', saying('unknown field `optoins`'));
    },
  );

  test.concurrent(
    'hosts get addresses while a bridge is still being applied; only readiness waits',
    async () => {
      const ns = await NetconfigNamespace.create();
      suite.nmstate.hold(ns.bridge);
      await ns.put(netConfig(ns.bridge), ipSet('Web', 1));
      expect(shownOn(await ns.inState(IpSet, 'web', 'Provisioned'))).toEqual({ 'web-0': '10.0.0.10/24' });
      const config = await ns.inState(
        NetConfig,
        'cloud',
        'Configuring',
        saying('OpenStackNetAttachment main-bridge', 'progressing'),
      );
      expect(config.status.provisioningStatus.attachReadyCount).toBeUndefined();
      suite.nmstate.resume(ns.bridge);
      await ns.settled();
    },
  );

  test.concurrent('a policy that a mistyped port has degraded gets the corrected spec', async () => {
    const ns = await NetconfigNamespace.create();
    await ns.put(netConfig('', { attachConfigurations: { main: bridge(ns.bridge, { port: 'teh1' }) } }));
    await ns.inState(NetAttachment, 'main-bridge', 'Error', saying('failed to configure'));
    await ns.inState(NetConfig, 'cloud', 'Error', {
      reason: 'OpenStackNetAttachCreateError',
      ...saying('failed to configure'),
    });
    await setPort(ns, 'eth1');
    await ns.settled();
    expect(suite.nmstate.interfaces.get(ns.bridge).bridge.port).toEqual([{ name: 'eth1' }]);
  });

  test.concurrent('an edit is held while nmstate is applying', async () => {
    const ns = await NetconfigNamespace.create();
    suite.nmstate.hold(ns.bridge);
    await ns.put(netConfig(ns.bridge));
    await ns.inState(NetAttachment, 'main-bridge', 'Configuring', saying('progressing'));
    await setPort(ns, 'eth2');
    await ns.until(NetAttachment, 'main-bridge', ({ status }) => expect(status.observedGeneration).toBe(2));
    expect(portOf(await ns.get(NodePolicy, ns.bridge))).toBe('eth1');
    suite.nmstate.resume(ns.bridge);
    await ns.settled();
    expect(portOf(await ns.get(NodePolicy, ns.bridge))).toBe('eth2');
  });

  test("nmstate's verdict on the old spec does not make an edited bridge ready", async () => {
    const ns = await NetconfigNamespace.with();
    suite.nmstate.hold(ns.bridge, 'start');
    await setPort(ns, 'eth2');
    await ns.until(NodePolicy, ns.bridge, (policy) => expect(portOf(policy)).toBe('eth2'));
    await suite.app.idle();
    await suite.app.reactsTo(() =>
      ns.retrying(NodePolicy, ns.bridge, (policy) => {
        const conditions = policy.status.conditions.map((old) => ({
          ...old,
          lastHeartbeatTime: '2099-01-01T00:00:00Z',
        }));
        return ns.client.replaceStatus(NodePolicy, policy, { conditions });
      }),
    );
    expect((await ns.get(NetAttachment, 'main-bridge')).status.currentState).toBe('Configuring');
    await ns.inState(NetConfig, 'cloud', 'Configuring', saying('waiting for nmstate to start'));
    suite.nmstate.resume(ns.bridge);
    await ns.settled();
  });

  test.concurrent('a node selector can be emptied', async () => {
    const ns = await NetconfigNamespace.create();
    await ns.put(netConfig('', { attachConfigurations: { main: bridge(ns.bridge), fast: sriov() } }));
    await ns.settled();
    await ns.editSpec(({ attachConfigurations: { main, fast } }) => {
      main.nodeNetworkConfigurationPolicy.nodeSelector = {};
      fast.nodeSriovConfigurationPolicy.nodeSelector = {};
    });
    await ns.settled();
    const sriovPolicy = await ns.client.get(SriovNodePolicy, {
      namespace: SRIOV_NAMESPACE,
      name: 'fast-sriov-sriov-policy',
    });
    expect([(await ns.get(NodePolicy, ns.bridge)).spec.nodeSelector, sriovPolicy.spec.nodeSelector]).toEqual([
      {},
      {},
    ]);
  });

  test.concurrent(
    "a field that someone adds to a policy's spec does not keep it from being ready",
    async () => {
      const ns = await NetconfigNamespace.with();
      await ns.patch(NodePolicy, ns.bridge, { spec: { maxUnavailable: 1 } });
      await ns.inState(NetConfig, 'cloud', 'Configuring');
      await ns.settled();
      expect((await ns.get(NodePolicy, ns.bridge)).spec.maxUnavailable).toBe(1);
    },
  );
});

describe('SR-IOV', () => {
  const policyOf = (namespace, key) =>
    suite.lab.client.get(SriovNodePolicy, { namespace, name: `${key}-sriov-sriov-policy` });

  test("the operator's webhook takes every resource name, and no two are the same", async () => {
    const keys = ['a.b', 'a-b', `${'long'.repeat(13)}1`, `${'long'.repeat(13)}2`];
    const ns = await NetconfigNamespace.create();
    const others = Object.fromEntries(keys.map((key) => [key, sriov()]));
    await ns.put(netConfig('', { attachConfigurations: { main: bridge(ns.bridge), ...others } }));
    await ns.settled();
    const policies = await Promise.all(keys.map((key) => policyOf(SRIOV_NAMESPACE, key)));
    expect(new Set(policies.map(({ spec }) => spec.resourceName)).size).toBe(keys.length);
  });

  test('the objects go where the operator has its settings', async () => {
    const operator = await NetconfigNamespace.create();
    await suite.app.reactsTo(() => operator.put(object(SriovOperatorConfig, 'default', {})));
    const ns = await NetconfigNamespace.create();
    await ns.put(netConfig('', { attachConfigurations: { main: bridge(ns.bridge), plain: sriov() } }));
    await ns.until(NetAttachment, 'plain-sriov', (live) =>
      expect(live?.status?.currentState).toBe('Configured'),
    );
    expect(await policyOf(SRIOV_NAMESPACE, 'plain')).toBeUndefined();
    expect(await policyOf(operator.namespace, 'plain')).toBeDefined();
    await operator.delete(SriovOperatorConfig, 'default');
  });
});

describe('ownership', () => {
  test.concurrent(
    "a second NetConfig that names the same subnet is in error, and its deletion leaves the first one's Net",
    async () => {
      const ns = await NetconfigNamespace.with({}, ipSet('Web', 1));
      const before = await ns.get(Net, 'ctlplane');
      await ns.put(netConfig(ns.bridge, { networks: [network('Control', subnet('ctlplane', 5))] }, 'second'));
      await ns.inState(
        NetConfig,
        'second',
        'Error',
        saying('OpenStackNet ctlplane belongs to OpenStackNetConfig cloud'),
      );
      await ns.delete(NetConfig, 'second');
      await ns.gone(NetConfig, 'second');
      await ns.gone(MacAddress, 'second');
      expect(await ns.get(Net, 'ctlplane')).toEqual(before);
      await ns.settled();
    },
  );

  test.concurrent(
    'two NetConfigs on their own subnets may share a key, share no MAC, and go separately',
    async () => {
      const ns = await NetconfigNamespace.with({}, vmSet('Db', ['db-0', 'db-1']));
      const { datacentre } = macsOf(await ns.get(NetConfig))['db-0'];
      const networks = [network('Fast', subnet('fast', 5, {}, { attachConfiguration: 'main' }))];
      await ns.put(netConfig('', { attachConfigurations: { main: sriov() }, networks }, 'second'));
      await ns.settled();
      await ns.patch(NetConfig, 'second', {
        spec: { reservations: { 'db-1': { macReservations: { datacentre } } } },
      });
      await ns.inState(NetConfig, 'second', 'Error', saying('recorded for db-0 on datacentre'));
      await ns.delete(NetConfig, 'second');
      await ns.gone(NetConfig, 'second');
      await ns.gone(MacAddress, 'second');
      await ns.settled();
    },
  );

  test.concurrent(
    'of two namespaces that name one bridge at once, one gets it, and the other changes nothing',
    async () => {
      const namespaces = [await NetconfigNamespace.create(), await NetconfigNamespace.create()];
      const name = namespaces[0].bridge;
      await Promise.all(
        namespaces.map((ns, index) =>
          ns.put(netConfig('', { attachConfigurations: { main: bridge(name, { port: `eth${index}` }) } })),
        ),
      );
      const policy = await namespaces[0].until(NodePolicy, name, (live) => expect(live).toBeDefined());
      const [winner, loser] = portOf(policy) === 'eth0' ? namespaces : namespaces.toReversed();
      await loser.inState(NetConfig, 'cloud', 'Error', saying(`belongs to ${winner.namespace}/main-bridge`));
      expect(await loser.names(NetworkAttachmentDefinition)).toEqual([]);
      await loser.delete(NetConfig);
      await loser.gone(NetConfig);
      await winner.settled();
      expect(await winner.get(NodePolicy, name)).toMatchObject({
        metadata: { generation: 1, uid: policy.metadata.uid },
      });
    },
  );

  test.concurrent('a Net or a definition that someone else made is not taken over', async () => {
    const ns = await NetconfigNamespace.create();
    await ns.put(
      handWrittenNet('ctlplane'),
      object(NetworkAttachmentDefinition, 'storage', { config: '{"theirs":1}' }),
      netConfig(ns.bridge),
    );
    await ns.inState(
      NetConfig,
      'cloud',
      'Error',
      saying(
        'OpenStackNet ctlplane was made by someone else',
        'NetworkAttachmentDefinition storage was made',
      ),
    );
    expect((await ns.get(Net, 'ctlplane')).spec.cidr).toBe('10.0.9.0/24');
    expect((await ns.get(NetworkAttachmentDefinition, 'storage')).spec.config).toBe('{"theirs":1}');
  });
});

// `reactsTo` counts the work of the whole app, so tests that use it are not concurrent.
describe('backups', () => {
  const backup = (currentState) => ({
    ...object(BackupRequest, 'backup', { mode: 'save' }),
    status: { currentState },
  });
  const pausedKinds = (ns, ...kinds) =>
    until(async () => {
      const paused = (await ns.list(Event)).filter(({ reason }) => reason === 'Paused');
      expect(paused.map(({ involvedObject }) => involvedObject.kind).sort()).toEqual(
        kinds.map(({ kind }) => kind).sort(),
      );
    });

  test.each(['Saving', 'Loading', 'Quiescing'])(
    'ready objects stand still while one is %s, and resume on its change',
    async (state) => {
      const ns = await NetconfigNamespace.with({}, ipSet('Web', 1), backup('Saved'));
      await suite.app.reactsTo(() => ns.put(backup(state)));
      const writes = ns.writes().length;
      await ns.put(ipSet('Web', 2));
      await ns.editSpec((spec) => (spec.networks[0].mtu = 9000));
      await ns.patch(Net, 'storage', { spec: { mtu: 1 } });
      await ns.patch(MacAddress, 'cloud', { spec: { physNetworks: [{ name: 'other' }] } });
      await ns.patch(NetAttachment, 'main-bridge', {
        spec: { attachConfiguration: bridge(ns.bridge, { port: 'eth9' }) },
      });
      await pausedKinds(ns, IpSet, NetConfig, Net, MacAddress, NetAttachment);
      expect(
        ns
          .writes()
          .slice(writes)
          .filter(({ resource }) => resource !== 'events'),
      ).toEqual([]);

      await ns.put(backup('Saved'));
      expect(Object.keys(shownOn(await ns.settled()))).toEqual(['web-0', 'web-1']);
    },
  );

  test('an object that is not ready may finish while a backup quiesces', async () => {
    const ns = await NetconfigNamespace.create();
    await ns.put(backup('Quiescing'), netConfig(ns.bridge));
    await ns.inState(NetConfig, 'cloud', 'Configured');
  });

  test('a paused object still gets its finalizer, and can still be deleted', async () => {
    const ns = await NetconfigNamespace.create();
    await ns.put(backup('Saved'), object(MacAddress, 'witness', { physNetworks: [{ name: 'a' }] }));
    await ns.settled();
    await suite.app.reactsTo(() => ns.put(backup('Loading')));
    await ns.put(netConfig(ns.bridge));
    await pausedKinds(ns, NetConfig);
    const config = await ns.get(NetConfig);
    expect([config.metadata.finalizers.length, config.status, await ns.names(Net)]).toEqual([
      1,
      undefined,
      [],
    ]);
    await ns.delete(NetConfig);
    await ns.gone(NetConfig);
  });
});
