import { IpSet, MacAddress, Net, NetAttachment, NetConfig, VmSet } from '@plinth/api-director';
import { Namespace } from '@plinth/api-kubernetes';
import { NetworkAttachmentDefinition, NodePolicy } from '@plinth/api-node-network';
import { saying, suite } from '@plinth/lab/testing';
import {
  bondedBridge,
  bridge,
  ipSet,
  ledgerOf,
  netConfig,
  network,
  object,
  shownOn,
  subnet,
  vmSet,
} from './fixtures';
import { NetconfigNamespace, useNetconfig } from './setup';
import { mistakeTests } from './mistakes';

useNetconfig();

async function expectNothingLeft(ns) {
  await ns.gone(NetConfig);
  await ns.gone(MacAddress);
  for (const kind of [Net, NetAttachment, NetworkAttachmentDefinition])
    expect(await ns.names(kind)).toEqual([]);
  expect(await ns.get(NodePolicy, ns.bridge)).toBeUndefined();
  expect(suite.nmstate.interfaces.has(ns.bridge)).toBe(false);
}

const kubectlDelete = (ns, ...flags) =>
  suite.lab.kubectl(['delete', 'osnetconfig', 'cloud', '-n', ns.namespace, '--wait=false', ...flags]);

describe('after a mistake', mistakeTests);

describe('removing an attachment', () => {
  test.concurrent('takes its bridge, VLAN and route, and leaves the bond', async () => {
    const [main, spare] = [bondedBridge('br-cloud', 'bond7', 10), bondedBridge('br-spare', 'bond7', 20)];
    const ns = await NetconfigNamespace.with({ attachConfigurations: { main, spare } });
    const onNode = () =>
      [...suite.nmstate.interfaces.keys()].filter((name) => /^(bond7|br-cloud|br-spare)/.test(name)).sort();
    await ns.editSpec((spec) => delete spec.attachConfigurations.spare);
    await ns.gone(NetAttachment, 'spare-bridge');
    await ns.settled();
    expect(onNode()).toEqual(['bond7', 'bond7.10', 'br-cloud']);
    await ns.delete(NetConfig);
    await ns.gone(NetConfig);
    expect(onNode()).toEqual(['bond7']);
  });

  test.concurrent("leaves a bond on which someone else's policy has a VLAN", async () => {
    const ns = await NetconfigNamespace.with({
      attachConfigurations: { main: bondedBridge('br-tenant', 'bond8', 10) },
    });
    const vlan = { name: 'bond8.5', type: 'vlan', state: 'up', vlan: { 'base-iface': 'bond8', id: 5 } };
    await ns.put(object(NodePolicy, 'management', { desiredState: { interfaces: [vlan] } }));
    await ns.delete(NetConfig);
    await ns.gone(NetConfig);
    expect(['bond8', 'bond8.10', 'br-tenant'].filter((name) => suite.nmstate.interfaces.has(name))).toEqual([
      'bond8',
    ]);
  });

  test.concurrent('waits for a node that nmstate has skipped', async () => {
    const ns = await NetconfigNamespace.with();
    suite.nmstate.setNodeDown(ns.bridge, true);
    await ns.delete(NetConfig);
    await ns.inState(
      NetConfig,
      'cloud',
      'Waiting',
      saying('ignored due to NotReady', 'bring those nodes back'),
    );
    suite.nmstate.setNodeDown(ns.bridge, false);
    await expectNothingLeft(ns);
  });
});

describe('deleting a NetConfig', () => {
  test.concurrent(
    'it outlasts its MAC ledger, so that a successor never finds that half deleted',
    async () => {
      const ns = await NetconfigNamespace.with();
      const setFinalizers = (finalizers) =>
        suite.lab.client.mergePatch(
          MacAddress,
          { namespace: ns.namespace, name: 'cloud' },
          { metadata: { finalizers } },
        );
      await setFinalizers(['example.org/slow', ...(await ns.get(MacAddress, 'cloud')).metadata.finalizers]);
      await ns.delete(NetConfig);
      await ns.inState(NetConfig, 'cloud', 'Waiting', saying('deletion waits for OpenStackMACAddress cloud'));
      await setFinalizers(null);
      await expectNothingLeft(ns);
    },
  );
  test.concurrent(
    'Nets go first, and the policy stays until nmstate has taken the bridge off the nodes',
    async () => {
      const ns = await NetconfigNamespace.with();
      suite.nmstate.hold(ns.bridge, 'start');
      await ns.delete(NetConfig);
      await ns.inState(
        NetConfig,
        'cloud',
        'Waiting',
        saying('OpenStackNetAttachment main-bridge', 'off the nodes'),
      );
      await suite.app.idle();
      expect(await ns.names(Net)).toEqual([]);
      expect(await ns.get(NodePolicy, ns.bridge)).toMatchObject({
        metadata: { deletionTimestamp: expect.any(String) },
        spec: { desiredState: { interfaces: [{ state: 'absent' }] } },
      });
      expect(suite.nmstate.interfaces.has(ns.bridge)).toBe(true);
      suite.nmstate.resume(ns.bridge);
      await expectNothingLeft(ns);
    },
  );

  test.concurrent.each([
    ['is down', { state: 'down' }, 'Configured'],
    ['is absent already', { state: 'absent' }, 'Configured'],
    ['failed to come up', { port: 'teh1' }, 'Error'],
  ])('it finishes when the bridge %s', async (_name, options, state) => {
    const ns = await NetconfigNamespace.create();
    await ns.put(netConfig('', { attachConfigurations: { main: bridge(ns.bridge, options) } }));
    await ns.inState(NetConfig, 'cloud', state);
    await ns.delete(NetConfig);
    await expectNothingLeft(ns);
  });

  test('it resumes from a policy that is being deleted with its bridge still up, and skips one that is missing', async () => {
    const halfDeleted = await NetconfigNamespace.with();
    const missing = await NetconfigNamespace.with();
    await suite.app.stop('SIGTERM');
    await halfDeleted.delete(NodePolicy, halfDeleted.bridge);
    await missing.destroy(NodePolicy, missing.bridge);
    for (const ns of [halfDeleted, missing])
      await Promise.all([ns.delete(NetAttachment, 'main-bridge'), ns.delete(NetConfig)]);
    suite.app = await suite.lab.startApp('netconfig');
    await expectNothingLeft(halfDeleted);
    await missing.gone(NetConfig);
  });

  test.concurrent.each([[[]], [['--cascade=foreground']]])(
    'with flags %j it waits for live hosts, names their consumers, and keeps their bridge',
    async (flags) => {
      const ns = await NetconfigNamespace.with({}, ipSet('Web', 1), vmSet('Db', ['db-0'], []));
      await kubectlDelete(ns, ...flags);
      if (flags.length > 0)
        await ns.inState(
          NetAttachment,
          'main-bridge',
          'Configuring',
          saying('deletion waits for', 'OpenStackNet ctlplane'),
        );
      const config = await ns.inState(
        NetConfig,
        'cloud',
        'Waiting',
        saying('OpenStackIPSet web', 'OpenStackVMSet db'),
      );
      expect(shownOn(config)).toEqual({ 'web-0': '10.0.0.10/24' });
      expect(ledgerOf(await ns.get(Net, 'ctlplane'))).toEqual({ 'web-0': '10.0.0.10' });
      expect((await ns.get(NodePolicy, ns.bridge)).metadata.generation).toBe(1);

      await ns.delete(IpSet, 'web');
      await ns.delete(VmSet, 'db');
      await expectNothingLeft(ns);
    },
  );

  test.concurrent("it finishes on nmstate's verdict even if the node's clock is behind", async () => {
    const ns = await NetconfigNamespace.with();
    suite.nmstate.hold(ns.bridge, 'start');
    await ns.delete(NetConfig);
    const policy = await ns.until(NodePolicy, ns.bridge, ({ metadata }) =>
      expect(metadata.deletionTimestamp).toBeDefined(),
    );
    const conditions = policy.status.conditions.map((old) => ({
      ...old,
      lastTransitionTime: '2020-01-01T00:00:00Z',
    }));
    await ns.client.replaceStatus(NodePolicy, policy, { conditions });
    await ns.gone(NetConfig);
  });

  test.concurrent(
    'one that was restored and has not restamped its children still waits for their hosts',
    async () => {
      const ns = await NetconfigNamespace.with({}, ipSet('Web', 1));
      await kubectlDelete(ns, '--cascade=orphan');
      await ns.gone(NetConfig);
      const config = netConfig(ns.bridge);
      await ns.put({
        ...config,
        metadata: { name: 'cloud', annotations: { 'plinth.internal/paused': 'true' } },
      });
      await ns.until(NetConfig, 'cloud', ({ metadata }) => expect(metadata.finalizers).toHaveLength(1));
      await ns.delete(NetConfig);
      await ns.inState(NetConfig, 'cloud', 'Waiting', saying('OpenStackIPSet web'));
      await ns.delete(IpSet, 'web');
      await ns.gone(NetConfig);
      expect([await ns.names(Net), await ns.names(NetAttachment)]).toEqual([[], []]);
    },
  );

  test.concurrent('--cascade=orphan keeps the ledgers, and a new NetConfig takes them over', async () => {
    const ns = await NetconfigNamespace.with({}, vmSet('Web', ['web-3']));
    const { hosts } = (await ns.get(NetConfig)).status;
    const { uid } = (await ns.get(Net, 'ctlplane')).metadata;
    await kubectlDelete(ns, '--cascade=orphan');
    await ns.gone(NetConfig);
    await ns.put(netConfig(ns.bridge));
    expect((await ns.settled()).status.hosts).toEqual(hosts);
    expect((await ns.get(Net, 'ctlplane')).metadata.uid).toBe(uid);
  });
});

test.concurrent('deleting a ledger waits for its hosts, and it is then made anew', async () => {
  const ns = await NetconfigNamespace.with({}, vmSet('Web', ['web-0']));
  await ns.delete(Net, 'ctlplane');
  await ns.delete(MacAddress);
  await ns.inState(Net, 'ctlplane', 'Waiting', saying('OpenStackVMSet web'));
  await ns.inState(MacAddress, 'cloud', 'Waiting', saying('OpenStackVMSet web'));
  await ns.inState(NetConfig, 'cloud', 'Configuring', saying('OpenStackNet ctlplane: deletion waits'));
  await ns.delete(VmSet, 'web');
  await ns.settled();
  expect(ledgerOf(await ns.get(Net, 'ctlplane'))).toEqual({});
});

test.concurrent('deleting the namespace does not wait for a consumer that is stuck', async () => {
  const ns = await NetconfigNamespace.with({}, vmSet('Web', ['web-0']), ipSet('Db', 1));
  await ns.patch(VmSet, 'web', { metadata: { finalizers: ['example.org/stuck'] } });
  await ns.deleteNamespace();
  await expectNothingLeft(ns);
  await ns.patch(VmSet, 'web', { metadata: { finalizers: null } });
  await ns.gone(Namespace, ns.namespace);
});

describe('taking something out of the spec', () => {
  async function withSecondBridge(...consumers) {
    const ns = await NetconfigNamespace.create();
    const attachConfigurations = { main: bridge(ns.bridge), second: bridge(`${ns.bridge}-2`) };
    const networks = [
      network('Control', subnet('ctlplane', 0)),
      network('Storage', subnet('storage', 1, {}, { attachConfiguration: 'second' })),
    ];
    await ns.put(netConfig('', { attachConfigurations, networks }), ...consumers);
    await ns.settled();
    return ns;
  }
  const removeSecond = (spec) => {
    spec.networks.pop();
    delete spec.attachConfigurations.second;
  };

  test.concurrent(
    'a subnet and an attach key take their children with them, and do not block deletion later',
    async () => {
      const ns = await withSecondBridge();
      await ns.editSpec(removeSecond);
      await ns.settled();
      expect([await ns.names(Net), await ns.names(NetAttachment)]).toEqual([['ctlplane'], ['main-bridge']]);
      expect(suite.nmstate.interfaces.has(`${ns.bridge}-2`)).toBe(false);
      await ns.delete(NetConfig);
      await expectNothingLeft(ns);
    },
  );

  test.concurrent('a subnet with live hosts is kept, and so is its bridge, until they leave', async () => {
    const ns = await withSecondBridge(ipSet('Web', 1, { networks: ['ctlplane', 'storage'] }));
    await ns.editSpec(removeSecond);
    const config = await ns.inState(
      NetConfig,
      'cloud',
      'Error',
      saying('subnet storage is no longer in the spec', 'OpenStackIPSet web'),
    );
    await suite.app.idle();
    expect(shownOn(config, 'storage')).toEqual({ 'web-0': '10.0.1.10/24' });
    expect((await ns.get(NetAttachment, 'second-bridge')).metadata.deletionTimestamp).toBeUndefined();

    await ns.put(ipSet('Web', 1));
    await ns.settled();
    expect([await ns.names(Net), await ns.names(NetAttachment)]).toEqual([['ctlplane'], ['main-bridge']]);
  });

  test.concurrent('an attach key that a subnet still refers to is kept', async () => {
    const ns = await withSecondBridge();
    await ns.editSpec((spec) => delete spec.attachConfigurations.second);
    await ns.inState(NetConfig, 'cloud', 'Error', saying('subnet storage refers to "second"'));
    expect((await ns.get(NetAttachment, 'second-bridge')).metadata.deletionTimestamp).toBeUndefined();
  });

  test.concurrent('renaming a key or respelling a subnet takes nothing from live hosts', async () => {
    const ns = await NetconfigNamespace.with({}, ipSet('Web', 1));
    await ns.editSpec((spec) => {
      spec.attachConfigurations = { renamed: spec.attachConfigurations.main };
      spec.networks = [network('Other', subnet('ctl_plane', 0, {}, { attachConfiguration: 'renamed' }))];
    });
    await ns.inState(
      NetConfig,
      'cloud',
      'Error',
      saying('subnet ctlplane is no longer in the spec', 'main-bridge is no longer in the spec'),
    );
    await suite.app.idle();
    expect((await ns.get(NodePolicy, ns.bridge)).metadata.generation).toBe(1);
    expect(ledgerOf(await ns.get(Net, 'ctlplane'))).toEqual({ 'web-0': '10.0.0.10' });
  });
});
