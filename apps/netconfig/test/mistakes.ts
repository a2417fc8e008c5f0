import { IpSet, MacAddress, Net, NetAttachment, NetConfig } from '@plinth/api-director';
import { NetworkAttachmentDefinition, NodePolicy } from '@plinth/api-node-network';
import { bridge, ipSet, ledgerOf, macsOf, netConfig, network, object, subnet, vmSet } from './fixtures';
import { saying, Stage, world } from './harness';

const physnets = (...names) => ({ ovnBridgeMacMappings: { physNetworks: names.map((name) => ({ name })) } });

async function orphan(stage, kind, name) {
  await world.lab.kubectl([
    'delete',
    kind.plural,
    name,
    '-n',
    stage.namespace,
    '--cascade=orphan',
    '--wait=false',
  ]);
  await stage.gone(kind, name);
}

export function mistakeStories() {
  test.concurrent('a NetConfig that arrives with its finalizer and no stamp makes no ledger', async () => {
    const stage = await Stage.create();
    const finalizers = ['openstacknetconfig.osp-director.openstack.org'];
    await stage.put({ ...netConfig(stage.bridge), metadata: { name: 'cloud', finalizers } });
    await stage.inState(NetConfig, 'cloud', 'Configuring', saying('was restored', 'OpenStackNet ctlplane'));
    expect([await stage.names(Net), await stage.names(MacAddress)]).toEqual([[], []]);
    await stage.patch(NetConfig, 'cloud', { metadata: { annotations: { 'plinth.internal/state': null } } });
    await stage.inState(NetConfig, 'cloud', 'Configured');
  });

  test.concurrent(
    "a physical network's misspelt name is held back, and its MACs go only when marked",
    async () => {
      const stage = await Stage.with(physnets('datacentre'), vmSet('Web', ['web-0']));
      const macs = macsOf(await stage.get(NetConfig));
      await stage.patch(NetConfig, 'cloud', { spec: physnets('datacenter') });
      const held = await stage.inState(
        NetConfig,
        'cloud',
        'Error',
        saying('plinth.internal/release-physnets=datacentre'),
      );
      expect(macsOf(held)).toEqual(macs);
      await stage.patch(NetConfig, 'cloud', { spec: physnets('datacentre') });
      expect(macsOf(await stage.inState(NetConfig, 'cloud', 'Configured'))).toEqual(macs);

      const annotations = { 'plinth.internal/release-physnets': 'other, datacentre' };
      await stage.patch(NetConfig, 'cloud', { metadata: { annotations }, spec: physnets('datacenter') });
      expect(macsOf(await stage.inState(NetConfig, 'cloud', 'Configured'))).toEqual({
        'web-0': { datacenter: expect.stringMatching(/^fa:16:3a/) },
      });
    },
  );

  test.concurrent(
    'an IPSet that misspells a subnet keeps its address there, though none is preserved',
    async () => {
      const stage = await Stage.with(
        { preserveReservations: false },
        ipSet('Web', 1, { networks: ['ctlplane', 'storage'] }),
      );
      const { hosts } = (await stage.get(IpSet, 'web')).status;
      await stage.patch(IpSet, 'web', { spec: { networks: ['ctlplane', 'stroage'] } });
      await stage.inState(IpSet, 'web', 'Waiting', saying('stroage'));
      await stage.put(ipSet('Db', 1, { networks: ['storage'] }));
      await stage.inState(IpSet, 'db', 'Provisioned');
      await stage.patch(IpSet, 'web', { spec: { networks: ['ctlplane', 'storage'] } });
      expect((await stage.inState(IpSet, 'web', 'Provisioned')).status.hosts).toEqual(hosts);
    },
  );

  test.concurrent(
    'a restored NetConfig waits for its ledgers, and then for the consumers in them',
    async () => {
      const spec = { preserveReservations: false };
      const source = await Stage.with(spec, vmSet('Web', ['web-0']));
      const stage = await Stage.create();
      const restore = async (kind, name, fields) => {
        const { metadata, ...rest } = await source.get(kind, name);
        const labels = { ...metadata.labels, 'osp-director.openstack.org/namespace': stage.namespace };
        await stage.put({
          ...rest,
          status: undefined,
          ...fields,
          metadata: { name, labels, annotations: metadata.annotations },
        });
      };
      await restore(NetConfig, 'cloud', { spec: netConfig(stage.bridge, spec).spec });
      await stage.inState(
        NetConfig,
        'cloud',
        'Configuring',
        saying('OpenStackMACAddress cloud', 'OpenStackNet storage'),
      );
      expect([await stage.names(Net), await stage.names(MacAddress)]).toEqual([[], []]);
      for (const [kind, name] of [
        [Net, 'ctlplane'],
        [Net, 'storage'],
        [MacAddress, 'cloud'],
      ])
        await restore(kind, name);
      await stage.inState(NetConfig, 'cloud', 'Configuring', saying('waits for the consumer of role Web;'));
      expect(ledgerOf(await stage.get(Net, 'ctlplane'))).toEqual({ 'web-0': '10.0.0.10' });
      await stage.put(vmSet('Web', undefined));
      const { status } = await stage.inState(NetConfig, 'cloud', 'Configured');
      expect(status.hosts).toEqual((await source.get(NetConfig)).status.hosts);
    },
  );

  test.concurrent(
    'a NetConfig without a stamp waits for its ledgers if its attachment was restored',
    async () => {
      const source = await Stage.with();
      const stage = await Stage.create();
      const [{ metadata, spec }] = await source.list(NetAttachment);
      const labels = { ...metadata.labels, 'osp-director.openstack.org/namespace': stage.namespace };
      const attachment = { ...spec, attachConfiguration: bridge(stage.bridge) };
      await stage.put(object(NetAttachment, metadata.name, attachment, { labels }));
      await stage.inState(NetAttachment, metadata.name, 'Configured');
      await stage.put(netConfig(stage.bridge));
      await stage.inState(NetConfig, 'cloud', 'Configuring', saying('was restored', 'OpenStackNet ctlplane'));
      expect(await stage.names(Net)).toEqual([]);
    },
  );

  test.concurrent(
    'an orphaned NetConfig that is applied again with one more subnet waits for no restore',
    async () => {
      const stage = await Stage.with();
      await orphan(stage, NetConfig, 'cloud');
      const { networks } = netConfig(stage.bridge).spec;
      await stage.put(
        netConfig(stage.bridge, { networks: [...networks, network('Tenant', subnet('tenant', 2))] }),
      );
      await stage.inState(NetConfig, 'cloud', 'Configured');
      expect(await stage.names(Net)).toEqual(['ctlplane', 'storage', 'tenant']);
    },
  );

  test.concurrent(
    'an orphaning delete of an attachment keeps its bridge, and of a Net its definitions',
    async () => {
      const stage = await Stage.create();
      const labels = { 'ooo-attach-reference': 'main' };
      await stage.put(
        object(NetAttachment, 'main', { attachConfiguration: bridge(stage.bridge) }, { labels }),
        object(Net, 'own', {
          name: 'Own',
          nameLower: 'own',
          attachConfiguration: 'main',
          ...subnet('own', 0).ipv4,
        }),
      );
      await stage.inState(NetAttachment, 'main', 'Configured');
      await stage.inState(Net, 'own', 'Configured');
      const { spec } = await stage.get(NodePolicy, stage.bridge);
      await orphan(stage, Net, 'own');
      await orphan(stage, NetAttachment, 'main');
      const left = [
        await stage.get(NodePolicy, stage.bridge),
        ...(await stage.list(NetworkAttachmentDefinition)),
      ];
      expect(
        left.map(({ metadata }) => [metadata.name, metadata.deletionTimestamp, metadata.finalizers]),
      ).toEqual([stage.bridge, 'own', 'own-static'].map((name) => [name, undefined, undefined]));
      expect(left[0].spec).toEqual(spec);
    },
  );
}
