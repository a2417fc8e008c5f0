import { IpSet, MacAddress, Net, NetAttachment, NetConfig } from '@plinth/api-director';
import { NetworkAttachmentDefinition, NodePolicy } from '@plinth/api-node-network';
import { saying } from '@plinth/lab/testing';
import { bridge, ipSet, ledgerOf, macsOf, netConfig, network, object, subnet, vmSet } from './fixtures';
import { NetconfigNamespace } from './setup';

const physnets = (...names) => ({ ovnBridgeMacMappings: { physNetworks: names.map((name) => ({ name })) } });

export function mistakeTests() {
  test.concurrent('a NetConfig that arrives with its finalizer and no stamp makes no ledger', async () => {
    const ns = await NetconfigNamespace.create();
    const finalizers = ['openstacknetconfig.osp-director.openstack.org'];
    await ns.put({ ...netConfig(ns.bridge), metadata: { name: 'cloud', finalizers } });
    await ns.inState(NetConfig, 'cloud', 'Configuring', saying('was restored', 'OpenStackNet ctlplane'));
    expect([await ns.names(Net), await ns.names(MacAddress)]).toEqual([[], []]);
    await ns.patch(NetConfig, 'cloud', { metadata: { annotations: { 'plinth.internal/state': null } } });
    await ns.inState(NetConfig, 'cloud', 'Configured');
  });

  test.concurrent(
    "a physical network's misspelt name is held back, and its MACs go only when marked",
    async () => {
      const ns = await NetconfigNamespace.with(physnets('datacentre'), vmSet('Web', ['web-0']));
      const macs = macsOf(await ns.get(NetConfig));
      await ns.patch(NetConfig, 'cloud', { spec: physnets('datacenter') });
      const held = await ns.inState(
        NetConfig,
        'cloud',
        'Error',
        saying('plinth.internal/release-physnets=datacentre'),
      );
      expect(macsOf(held)).toEqual(macs);
      await ns.patch(NetConfig, 'cloud', { spec: physnets('datacentre') });
      expect(macsOf(await ns.inState(NetConfig, 'cloud', 'Configured'))).toEqual(macs);

      const annotations = { 'plinth.internal/release-physnets': 'other, datacentre' };
      await ns.patch(NetConfig, 'cloud', { metadata: { annotations }, spec: physnets('datacenter') });
      expect(macsOf(await ns.inState(NetConfig, 'cloud', 'Configured'))).toEqual({
        'web-0': { datacenter: expect.stringMatching(/^fa:16:3a/) },
      });
    },
  );

  test.concurrent(
    'an IPSet that misspells a subnet keeps its address there, though none is preserved',
    async () => {
      const ns = await NetconfigNamespace.with(
        { preserveReservations: false },
        ipSet('Web', 1, { networks: ['ctlplane', 'storage'] }),
      );
      const { hosts } = (await ns.get(IpSet, 'web')).status;
      await ns.patch(IpSet, 'web', { spec: { networks: ['ctlplane', 'stroage'] } });
      await ns.inState(IpSet, 'web', 'Waiting', saying('stroage'));
      await ns.put(ipSet('Db', 1, { networks: ['storage'] }));
      await ns.inState(IpSet, 'db', 'Provisioned');
      await ns.patch(IpSet, 'web', { spec: { networks: ['ctlplane', 'storage'] } });
      expect((await ns.inState(IpSet, 'web', 'Provisioned')).status.hosts).toEqual(hosts);
    },
  );

  test.concurrent(
    'a restored NetConfig waits for its ledgers, and then for the consumers in them',
    async () => {
      const spec = { preserveReservations: false };
      const source = await NetconfigNamespace.with(spec, vmSet('Web', ['web-0']));
      const ns = await NetconfigNamespace.create();
      const restore = async (kind, name, fields) => {
        const { metadata, ...rest } = await source.get(kind, name);
        const labels = { ...metadata.labels, 'osp-director.openstack.org/namespace': ns.namespace };
        await ns.put({
          ...rest,
          status: undefined,
          ...fields,
          metadata: { name, labels, annotations: metadata.annotations },
        });
      };
      await restore(NetConfig, 'cloud', { spec: netConfig(ns.bridge, spec).spec });
      await ns.inState(
        NetConfig,
        'cloud',
        'Configuring',
        saying('OpenStackMACAddress cloud', 'OpenStackNet storage'),
      );
      expect([await ns.names(Net), await ns.names(MacAddress)]).toEqual([[], []]);
      for (const [kind, name] of [
        [Net, 'ctlplane'],
        [Net, 'storage'],
        [MacAddress, 'cloud'],
      ])
        await restore(kind, name);
      await ns.inState(NetConfig, 'cloud', 'Configuring', saying('waits for the consumer of role Web;'));
      expect(ledgerOf(await ns.get(Net, 'ctlplane'))).toEqual({ 'web-0': '10.0.0.10' });
      await ns.put(vmSet('Web', undefined));
      const { status } = await ns.inState(NetConfig, 'cloud', 'Configured');
      expect(status.hosts).toEqual((await source.get(NetConfig)).status.hosts);
    },
  );

  test.concurrent(
    'a NetConfig without a stamp waits for its ledgers if its attachment was restored',
    async () => {
      const source = await NetconfigNamespace.with();
      const ns = await NetconfigNamespace.create();
      const [{ metadata, spec }] = await source.list(NetAttachment);
      const labels = { ...metadata.labels, 'osp-director.openstack.org/namespace': ns.namespace };
      const attachment = { ...spec, attachConfiguration: bridge(ns.bridge) };
      await ns.put(object(NetAttachment, metadata.name, attachment, { labels }));
      await ns.inState(NetAttachment, metadata.name, 'Configured');
      await ns.put(netConfig(ns.bridge));
      await ns.inState(NetConfig, 'cloud', 'Configuring', saying('was restored', 'OpenStackNet ctlplane'));
      expect(await ns.names(Net)).toEqual([]);
    },
  );

  test.concurrent(
    'an orphaned NetConfig that is applied again with one more subnet waits for no restore',
    async () => {
      const ns = await NetconfigNamespace.with();
      await ns.orphan(NetConfig, 'cloud');
      const { networks } = netConfig(ns.bridge).spec;
      await ns.put(netConfig(ns.bridge, { networks: [...networks, network('Tenant', subnet('tenant', 2))] }));
      await ns.inState(NetConfig, 'cloud', 'Configured');
      expect(await ns.names(Net)).toEqual(['ctlplane', 'storage', 'tenant']);
    },
  );

  test.concurrent(
    'an orphaning delete of an attachment keeps its bridge, and of a Net its definitions',
    async () => {
      const ns = await NetconfigNamespace.create();
      const labels = { 'ooo-attach-reference': 'main' };
      await ns.put(
        object(NetAttachment, 'main', { attachConfiguration: bridge(ns.bridge) }, { labels }),
        object(Net, 'own', {
          name: 'Own',
          nameLower: 'own',
          attachConfiguration: 'main',
          ...subnet('own', 0).ipv4,
        }),
      );
      await ns.inState(NetAttachment, 'main', 'Configured');
      await ns.inState(Net, 'own', 'Configured');
      const { spec } = await ns.get(NodePolicy, ns.bridge);
      await ns.orphan(Net, 'own');
      await ns.orphan(NetAttachment, 'main');
      const left = [await ns.get(NodePolicy, ns.bridge), ...(await ns.list(NetworkAttachmentDefinition))];
      expect(
        left.map(({ metadata }) => [metadata.name, metadata.deletionTimestamp, metadata.finalizers]),
      ).toEqual([ns.bridge, 'own', 'own-static'].map((name) => [name, undefined, undefined]));
      expect(left[0].spec).toEqual(spec);
    },
  );
}
