import { IpSet, MacAddress, Net, NetAttachment, NetConfig, VmSet } from '@plinth/api-director';
import { Namespace } from '@plinth/api-kubernetes';
import { NetworkAttachmentDefinition, NodePolicy } from '@plinth/api-node-network';
import { bridge, ipSet, ledgerOf, netConfig, network, shownOn, subnet, vmSet } from './fixtures';
import { saying, Stage, useLab, world } from './harness';
import { mistakeStories } from './mistakes';

useLab();

async function expectNothingLeft(stage) {
  await stage.gone(NetConfig);
  await stage.gone(MacAddress);
  for (const kind of [Net, NetAttachment, NetworkAttachmentDefinition])
    expect(await stage.names(kind)).toEqual([]);
  expect(await stage.get(NodePolicy, stage.bridge)).toBeUndefined();
  expect(world.nmstate.interfaces.has(stage.bridge)).toBe(false);
}

const kubectlDelete = (stage, ...flags) =>
  world.lab.kubectl(['delete', 'osnetconfig', 'cloud', '-n', stage.namespace, '--wait=false', ...flags]);

describe('after a mistake', mistakeStories);

describe('deleting a NetConfig', () => {
  test('it outlasts its MAC ledger, so that a successor never finds that half deleted', async () => {
    const stage = await Stage.with();
    const setFinalizers = (finalizers) =>
      world.lab.client.mergePatch(
        MacAddress,
        { namespace: stage.namespace, name: 'cloud' },
        { metadata: { finalizers } },
      );
    await setFinalizers(['example.org/slow', ...(await stage.get(MacAddress, 'cloud')).metadata.finalizers]);
    await stage.delete(NetConfig);
    await stage.inState(
      NetConfig,
      'cloud',
      'Waiting',
      saying('deletion waits for OpenStackMACAddress cloud'),
    );
    await setFinalizers(null);
    await expectNothingLeft(stage);
  });
  test('Nets go first, and the policy stays until nmstate has taken the bridge off the nodes', async () => {
    const stage = await Stage.with();
    world.nmstate.hold(stage.bridge, 'start');
    await stage.delete(NetConfig);
    await stage.inState(
      NetConfig,
      'cloud',
      'Waiting',
      saying('OpenStackNetAttachment main-bridge', 'off the nodes'),
    );
    await world.app.idle();
    expect(await stage.names(Net)).toEqual([]);
    expect(await stage.get(NodePolicy, stage.bridge)).toMatchObject({
      metadata: { deletionTimestamp: expect.any(String) },
      spec: { desiredState: { interfaces: [{ state: 'absent' }] } },
    });
    expect(world.nmstate.interfaces.has(stage.bridge)).toBe(true);
    world.nmstate.release(stage.bridge);
    await expectNothingLeft(stage);
  });

  test.each([
    ['is down', { state: 'down' }, 'Configured'],
    ['is absent already', { state: 'absent' }, 'Configured'],
    ['failed to come up', { port: 'teh1' }, 'Error'],
  ])('it finishes when the bridge %s', async (_name, options, state) => {
    const stage = await Stage.create();
    await stage.put(netConfig('', { attachConfigurations: { main: bridge(stage.bridge, options) } }));
    await stage.inState(NetConfig, 'cloud', state);
    await stage.delete(NetConfig);
    await expectNothingLeft(stage);
  });

  test('it resumes from a policy that is being deleted with its bridge still up, and skips one that is missing', async () => {
    const halfDeleted = await Stage.with();
    const missing = await Stage.with();
    await world.app.stop('SIGTERM');
    await halfDeleted.delete(NodePolicy, halfDeleted.bridge);
    await missing.destroy(NodePolicy, missing.bridge);
    for (const stage of [halfDeleted, missing])
      await Promise.all([stage.delete(NetAttachment, 'main-bridge'), stage.delete(NetConfig)]);
    world.app = await world.lab.startApp('netconfig');
    await expectNothingLeft(halfDeleted);
    await missing.gone(NetConfig);
  });

  test.each([[[]], [['--cascade=foreground']]])(
    'with flags %j it waits for live hosts, names their consumers, and keeps their bridge',
    async (flags) => {
      const stage = await Stage.with({}, ipSet('Web', 1), vmSet('Db', ['db-0'], []));
      await kubectlDelete(stage, ...flags);
      if (flags.length > 0)
        await stage.inState(
          NetAttachment,
          'main-bridge',
          'Configuring',
          saying('deletion waits for', 'OpenStackNet ctlplane'),
        );
      const config = await stage.inState(
        NetConfig,
        'cloud',
        'Waiting',
        saying('OpenStackIPSet web', 'OpenStackVMSet db'),
      );
      expect(shownOn(config)).toEqual({ 'web-0': '10.0.0.10/24' });
      expect(ledgerOf(await stage.get(Net, 'ctlplane'))).toEqual({ 'web-0': '10.0.0.10' });
      expect((await stage.get(NodePolicy, stage.bridge)).metadata.generation).toBe(1);

      await stage.delete(IpSet, 'web');
      await stage.delete(VmSet, 'db');
      await expectNothingLeft(stage);
    },
  );

  test("it finishes on nmstate's verdict even if the node's clock is behind", async () => {
    const stage = await Stage.with();
    world.nmstate.hold(stage.bridge, 'start');
    await stage.delete(NetConfig);
    const policy = await stage.until(NodePolicy, stage.bridge, ({ metadata }) =>
      expect(metadata.deletionTimestamp).toBeDefined(),
    );
    const conditions = policy.status.conditions.map((old) => ({
      ...old,
      lastTransitionTime: '2020-01-01T00:00:00Z',
    }));
    await stage.api.replaceStatus(NodePolicy, policy, { conditions });
    await stage.gone(NetConfig);
  });

  test('one that was restored and has not restamped its children still waits for their hosts', async () => {
    const stage = await Stage.with({}, ipSet('Web', 1));
    await kubectlDelete(stage, '--cascade=orphan');
    await stage.gone(NetConfig);
    const config = netConfig(stage.bridge);
    await stage.put({
      ...config,
      metadata: { name: 'cloud', annotations: { 'plinth.internal/paused': 'true' } },
    });
    await stage.until(NetConfig, 'cloud', ({ metadata }) => expect(metadata.finalizers).toHaveLength(1));
    await stage.delete(NetConfig);
    await stage.inState(NetConfig, 'cloud', 'Waiting', saying('OpenStackIPSet web'));
    await stage.delete(IpSet, 'web');
    await stage.gone(NetConfig);
    expect([await stage.names(Net), await stage.names(NetAttachment)]).toEqual([[], []]);
  });

  test('--cascade=orphan keeps the ledgers, and a new NetConfig takes them over', async () => {
    const stage = await Stage.with({}, vmSet('Web', ['web-3']));
    const { hosts } = (await stage.get(NetConfig)).status;
    const { uid } = (await stage.get(Net, 'ctlplane')).metadata;
    await kubectlDelete(stage, '--cascade=orphan');
    await stage.gone(NetConfig);
    await stage.put(netConfig(stage.bridge));
    expect((await stage.settled()).status.hosts).toEqual(hosts);
    expect((await stage.get(Net, 'ctlplane')).metadata.uid).toBe(uid);
  });
});

test('deleting a ledger waits for its hosts, and it is then made anew', async () => {
  const stage = await Stage.with({}, vmSet('Web', ['web-0']));
  await stage.delete(Net, 'ctlplane');
  await stage.delete(MacAddress);
  await stage.inState(Net, 'ctlplane', 'Waiting', saying('OpenStackVMSet web'));
  await stage.inState(MacAddress, 'cloud', 'Waiting', saying('OpenStackVMSet web'));
  await stage.inState(NetConfig, 'cloud', 'Configuring', saying('OpenStackNet ctlplane: deletion waits'));
  await stage.delete(VmSet, 'web');
  await stage.settled();
  expect(ledgerOf(await stage.get(Net, 'ctlplane'))).toEqual({});
});

test('deleting the namespace does not wait for a consumer that is stuck', async () => {
  const stage = await Stage.with({}, vmSet('Web', ['web-0']), ipSet('Db', 1));
  await stage.patch(VmSet, 'web', { metadata: { finalizers: ['example.org/stuck'] } });
  await stage.deleteNamespace();
  await expectNothingLeft(stage);
  await stage.patch(VmSet, 'web', { metadata: { finalizers: null } });
  await stage.gone(Namespace, stage.namespace);
});

describe('taking something out of the spec', () => {
  async function withSecondBridge(...consumers) {
    const stage = await Stage.create();
    const attachConfigurations = { main: bridge(stage.bridge), second: bridge(`${stage.bridge}-2`) };
    const networks = [
      network('Control', subnet('ctlplane', 0)),
      network('Storage', subnet('storage', 1, {}, { attachConfiguration: 'second' })),
    ];
    await stage.put(netConfig('', { attachConfigurations, networks }), ...consumers);
    await stage.settled();
    return stage;
  }
  const removeSecond = (spec) => {
    spec.networks.pop();
    delete spec.attachConfigurations.second;
  };

  test('a subnet and an attach key take their children with them, and do not block deletion later', async () => {
    const stage = await withSecondBridge();
    await stage.editSpec(removeSecond);
    await stage.settled();
    expect([await stage.names(Net), await stage.names(NetAttachment)]).toEqual([
      ['ctlplane'],
      ['main-bridge'],
    ]);
    expect(world.nmstate.interfaces.has(`${stage.bridge}-2`)).toBe(false);
    await stage.delete(NetConfig);
    await expectNothingLeft(stage);
  });

  test('a subnet with live hosts is kept, and so is its bridge, until they leave', async () => {
    const stage = await withSecondBridge(ipSet('Web', 1, { networks: ['ctlplane', 'storage'] }));
    await stage.editSpec(removeSecond);
    const config = await stage.inState(
      NetConfig,
      'cloud',
      'Error',
      saying('subnet storage is no longer in the spec', 'OpenStackIPSet web'),
    );
    await world.app.idle();
    expect(shownOn(config, 'storage')).toEqual({ 'web-0': '10.0.1.10/24' });
    expect((await stage.get(NetAttachment, 'second-bridge')).metadata.deletionTimestamp).toBeUndefined();

    await stage.put(ipSet('Web', 1));
    await stage.settled();
    expect([await stage.names(Net), await stage.names(NetAttachment)]).toEqual([
      ['ctlplane'],
      ['main-bridge'],
    ]);
  });

  test('an attach key that a subnet still refers to is kept', async () => {
    const stage = await withSecondBridge();
    await stage.editSpec((spec) => delete spec.attachConfigurations.second);
    await stage.inState(NetConfig, 'cloud', 'Error', saying('subnet storage refers to "second"'));
    expect((await stage.get(NetAttachment, 'second-bridge')).metadata.deletionTimestamp).toBeUndefined();
  });

  test('renaming a key or respelling a subnet takes nothing from live hosts', async () => {
    const stage = await Stage.with({}, ipSet('Web', 1));
    await stage.editSpec((spec) => {
      spec.attachConfigurations = { renamed: spec.attachConfigurations.main };
      spec.networks = [network('Other', subnet('ctl_plane', 0, {}, { attachConfiguration: 'renamed' }))];
    });
    await stage.inState(
      NetConfig,
      'cloud',
      'Error',
      saying('subnet ctlplane is no longer in the spec', 'main-bridge is no longer in the spec'),
    );
    await world.app.idle();
    expect((await stage.get(NodePolicy, stage.bridge)).metadata.generation).toBe(1);
    expect(ledgerOf(await stage.get(Net, 'ctlplane'))).toEqual({ 'web-0': '10.0.0.10' });
  });
});
