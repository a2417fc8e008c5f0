import { IpSet, MacAddress, Net, NetAttachment, NetConfig, VmSet } from '@plinth/api-director';
import { Lease } from '@plinth/api-kubernetes';
import { NetworkAttachmentDefinition, NodePolicy } from '@plinth/api-node-network';
import { FaultProxy, isWrite, SYSTEM_NAMESPACE, until } from '@plinth/lab';
import { NETWORK_KINDS } from '@plinth/lab-stand-ins';
import { saying, suite } from '@plinth/lab/testing';
import { Informer, createLogger } from '@plinth/runtime';
import fc from 'fast-check';
import { bridge, ipSet, ledgerOf, macsOf, netConfig, pins, shownOn, vmSet } from './fixtures';
import { NetconfigNamespace, RECONCILED_KINDS, useNetconfig } from './setup';

// The last test restarts the API server.
useNetconfig({ startApp: false, ownLab: { crds: ['deploy/crds'], foreignKinds: NETWORK_KINDS } });

const running = [];
async function start(ns, options = {}) {
  const app = await suite.lab.startApp('netconfig', {
    ...options,
    args: [`--namespaces=${ns.namespace}`],
  });
  running.push(app);
  return (suite.app = app);
}
const stopAll = () => Promise.all(running.splice(0).map((app) => app.stop('SIGTERM')));
afterEach(stopAll);

/** A converged namespace whose addresses are not those that a fresh start would give. */
async function withHistory(spec = {}) {
  const ns = await NetconfigNamespace.create();
  await start(ns);
  await ns.put(netConfig(ns.bridge, spec), ipSet('Web', 4, { networks: ['ctlplane', 'storage'] }));
  await ns.settled();
  await ns.put(vmSet('Db', ['db-0', 'db-1']));
  await ns.until(NetConfig, 'cloud', ({ status }) => expect(status.hosts).toHaveProperty(['db-1']));
  await ns.put(ipSet('Web', 3, { networks: ['ctlplane', 'storage'], deletedHosts: ['web-1'] }));
  await ns.settled();
  await ns.put(ipSet('Web', 3, { networks: ['ctlplane', 'storage'] }));
  return { ns, hosts: (await ns.settled()).status.hosts };
}

/** Follows every version of what a namespace shows, and notes each address that is shared or that changes. */
async function watchAddresses(ns) {
  const violations = [];
  const lastSeen = new Map();
  const onChange = (_before, object) => {
    const hosts = Object.entries(object?.status?.hosts ?? {});
    const lines = hosts.flatMap(([host, entry]) =>
      Object.entries({ ...entry.ipaddresses, ...entry.ovnBridgeMacAdresses }).map(([net, address]) => [
        `${host} on ${net}`,
        address,
      ]),
    );
    if (new Set(lines.map(([, address]) => address)).size < lines.length)
      violations.push(`shared: ${JSON.stringify(lines)}`);
    for (const [slot, address] of lines) {
      if ((lastSeen.get(slot) ?? address) !== address)
        violations.push(`${slot} moved from ${lastSeen.get(slot)} to ${address}`);
      lastSeen.set(slot, address);
    }
  };
  const options = {
    client: ns.client,
    log: createLogger('test', 'silent'),
    selection: { namespace: ns.namespace },
    onChange,
  };
  const informers = [NetConfig, IpSet].map((kind) => new Informer(kind, options));
  await Promise.all(informers.map((informer) => informer.start()));
  suite.lab.onStop(() => Promise.all(informers.map((informer) => informer.stop())));
  return { violations, lastSeen };
}

describe('two processes with no Lease between them', () => {
  test('racing through a seeded run of changes, they share and move no address', async () => {
    const ns = await NetconfigNamespace.create();
    const apps = [await start(ns), await start(ns, { leaseNamespace: 'elsewhere' })];
    const { violations, lastSeen } = await watchAddresses(ns);
    await ns.put(netConfig(ns.bridge, { preserveReservations: false }));

    // Each role is a window that slides over hostnames, so a host that has left never returns.
    const roles = ['A', 'B', 'C', 'D'].map((name) => ({ name, first: 0, end: 0 }));
    const names = ({ name }, from, to) =>
      Array.from({ length: to - from }, (_, n) => `${name.toLowerCase()}-${from + n}`);
    for (const [index, grows] of fc.sample(fc.tuple(fc.nat(3), fc.constantFrom(true, true, false)), {
      numRuns: 40,
      unbiased: true,
    })) {
      const role = roles[index];
      if (grows) role.end += 2;
      else role.first = Math.min(role.first + 1, role.end);
      const networks = ['ctlplane', 'storage'];
      const deletedHosts = names(role, 0, role.first);
      await ns.put(
        index % 2
          ? ipSet(role.name, role.end - role.first, { networks, deletedHosts })
          : vmSet(role.name, names(role, role.first, role.end), networks),
      );
      if (grows)
        await ns.until(NetConfig, 'cloud', ({ status }) =>
          expect(status?.hosts).toHaveProperty([names(role, 0, role.end).at(-1)]),
        );
    }

    const expected = roles.flatMap((role) => names(role, role.first, role.end)).sort();
    await ns.until(NetConfig, 'cloud', (config) =>
      expect(Object.keys(shownOn(config)).sort()).toEqual(expected),
    );
    await ns.settled(...apps);
    await until(() => expect(lastSeen.get(`${expected.at(-1)} on storage`)).toBeDefined());
    expect(violations).toEqual([]);
    // The race was real: both wrote, and writes collided.
    for (const app of apps)
      expect(await app.metric('rest_client_requests_total', { method: 'PUT', code: '200' })).toBeGreaterThan(
        0,
      );
    expect(
      ns.writes().filter(({ resource, code }) => resource === 'openstacknets' && code === 409).length,
    ).toBeGreaterThan(0);
  });

  test('one whose view of the consumers is stale frees nothing', async () => {
    const ns = await NetconfigNamespace.create();
    const proxy = await FaultProxy.start(suite.lab);
    const stale = await start(ns, { leaseNamespace: 'elsewhere', server: proxy.url });
    const fresh = await start(ns);
    await ns.put(vmSet('Web', ['web-0']), netConfig(ns.bridge, { preserveReservations: false }));
    await ns.settled(stale, fresh);
    const { generation } = (await ns.get(Net, 'ctlplane')).metadata;

    proxy.holdWatches(/openstackvmsets/);
    await ns.put(vmSet('Web', ['web-0', 'web-1']));
    await until(() =>
      expect(proxy.requests).toContainEqual(expect.stringMatching(/^GET .*openstackvmsets\/web$/)),
    );
    await ns.settled(stale, fresh);
    const net = await ns.get(Net, 'ctlplane');
    expect([ledgerOf(net), net.metadata.generation]).toEqual([
      { 'web-0': '10.0.0.10', 'web-1': '10.0.0.11' },
      generation + 1,
    ]);
  });
});

describe('the ledger', () => {
  test("only a Net's spec counts, whatever its status says and however late the watch is", async () => {
    const ns = await NetconfigNamespace.create();
    const proxy = await FaultProxy.start(suite.lab);
    await start(ns, { server: proxy.url });
    await ns.put(netConfig(ns.bridge), ipSet('A', 1));
    await ns.settled();
    // A paused Net's status never catches up.
    await ns.patch(Net, 'ctlplane', { metadata: { annotations: { 'plinth.internal/paused': 'true' } } });
    await ns.retrying(Net, 'ctlplane', (net) =>
      ns.client.replaceStatus(Net, net, {
        ...net.status,
        reservations: { 'b-0': { ip: '10.0.0.10', deleted: false } },
      }),
    );
    await suite.app.idle();
    proxy.holdWatches(/openstacknets\?/);

    for (const role of ['B', 'C']) {
      await ns.put(ipSet(role, 1));
      await ns.inState(IpSet, role.toLowerCase(), 'Provisioned');
    }
    expect(shownOn(await ns.get(NetConfig))).toEqual({
      'a-0': '10.0.0.10/24',
      'b-0': '10.0.0.11/24',
      'c-0': '10.0.0.12/24',
    });
  });

  test('an address shows only once it is stored, and a subnet that cannot be written holds no other back', async () => {
    const ns = await NetconfigNamespace.create();
    const proxy = await FaultProxy.start(suite.lab);
    await start(ns, { server: proxy.url });
    await ns.put(netConfig(ns.bridge));
    await ns.settled();
    proxy.intercept = ({ method, url }, response) =>
      method === 'PUT' &&
      url.includes('/openstacknets/ctlplane?') &&
      !!response.writeHead(500).end('disk full');
    await ns.put(ipSet('Web', 1, { networks: ['ctlplane', 'storage'] }));
    const config = await ns.inState(NetConfig, 'cloud', 'Error', {
      reason: 'IPReservationError',
      ...saying('OpenStackNet ctlplane', 'disk full'),
    });
    expect(config.status.hosts['web-0'].ipaddresses).toEqual({ storage: '10.0.1.10/24' });
    proxy.intercept = undefined;
    expect(shownOn(await ns.settled())).toEqual({ 'web-0': '10.0.0.10/24' });
  });

  test('one that vanished is rebuilt from the published addresses before anything new is issued', async () => {
    const { ns, hosts } = await withHistory({ preserveReservations: false });
    await stopAll();
    await ns.destroy(Net, 'ctlplane');
    await ns.destroy(MacAddress, 'cloud');
    await ns.put(vmSet('Added', ['added-0', 'added-1']));
    await start(ns);
    const config = await ns.until(NetConfig, 'cloud', ({ status }) =>
      expect(status.hosts).toHaveProperty(['added-1']),
    );
    expect(config.status.hosts).toMatchObject(hosts);
    expect(shownOn(await ns.settled())).toMatchObject({
      'added-0': '10.0.0.11/24',
      'added-1': '10.0.0.16/24',
    });
    expect((await ns.get(MacAddress)).status.macReservations['db-0'].reservations).toEqual(
      hosts['db-0'].ovnBridgeMacAdresses,
    );
  });

  test('a process that is killed after each write that bears on addresses ends in the same ones', async () => {
    const ns = await NetconfigNamespace.create();
    const proxy = await FaultProxy.start(suite.lab);
    const { violations } = await watchAddresses(ns);
    const reservations = pins({ 'web-0': { ctlplane: '10.0.0.5' } });
    await ns.put(netConfig(ns.bridge, { reservations }), vmSet('Db', ['db-0']), ipSet('Web', 2));
    const isLedger = ({ url }) => /openstack(nets|macaddresses)(\/\w+)?\?/.test(url);
    const isShown = ({ url }) => /openstack(ipsets|netconfigs)\/\w+\/status/.test(url);

    let starts = 0;
    while (Object.keys(shownOn(await ns.get(IpSet, 'web'))).length < 2) {
      // One such write is answered. The rest are never passed on.
      let answered;
      proxy.intercept = (request, response) => {
        if (request.method === 'GET' || !(isLedger(request) || isShown(request))) return false;
        if (answered) return true;
        answered = response;
        return false;
      };
      const app = await start(ns, { server: proxy.url });
      await until(() => expect(answered?.writableEnded).toBe(true));
      await app.stop('SIGKILL');
      // Spares the next process the wait for the Leases to expire.
      for (const { metadata } of (await ns.client.list(Lease, { namespace: SYSTEM_NAMESPACE })).items)
        await ns.client.delete(Lease, metadata);
      starts++;
    }
    await start(ns);
    expect(shownOn(await ns.settled())).toEqual({
      'db-0': '10.0.0.10/24',
      'web-0': '10.0.0.5/24',
      'web-1': '10.0.0.11/24',
    });
    expect([violations, starts > 4]).toEqual([[], true]);
  });
});

describe('a restore from an export without status or UIDs', () => {
  // What an object generates comes before it, or a running app would make it while kubectl does.
  const RESTORED = [NetworkAttachmentDefinition, Net, MacAddress, NetAttachment, VmSet, IpSet, NetConfig];

  async function exportAndWipe(ns) {
    await stopAll();
    const objects = (await Promise.all(RESTORED.map((kind) => ns.list(kind)))).flat();
    for (const kind of RESTORED)
      for (const name of await ns.names(kind))
        await ns.destroy(kind, name).catch(({ code }) => expect(code).toBe(404));
    return objects.map(({ apiVersion, kind, spec, metadata: { name, namespace, labels } }) => ({
      apiVersion,
      kind,
      metadata: { name, namespace, labels },
      spec,
    }));
  }

  test.each([
    ['preserved, with the app stopped', true, false],
    ['not preserved, with the app stopped', false, false],
    ['not preserved, ledgers first with the app running', false, true],
  ])('changes no address: %s', async (_name, preserveReservations, isRunning) => {
    const { ns, hosts } = await withHistory({ preserveReservations });
    const ledgers = (await ns.list(Net)).map(ledgerOf);
    const exported = await exportAndWipe(ns);
    const { violations } = await watchAddresses(ns);
    if (isRunning) await start(ns);
    await suite.lab.kubectl(['apply', '-f', '-'], isRunning ? exported : exported.toReversed());
    if (!isRunning) await start(ns);

    // The VMSet has no status yet, and no controller to give it one.
    const config = await ns.settled();
    expect(config.status.hosts).toEqual(hosts);
    expect((await ns.list(Net)).map(ledgerOf)).toEqual(ledgers);
    expect(shownOn(await ns.get(IpSet, 'web'))).toEqual({
      'web-0': '10.0.0.10/24',
      'web-2': '10.0.0.12/24',
      'web-3': '10.0.0.13/24',
    });
    expect(violations).toEqual([]);

    const attachment = await ns.get(NetAttachment, 'main-bridge');
    expect((await ns.get(Net, 'storage')).metadata.ownerReferences).toMatchObject([
      { uid: config.metadata.uid },
    ]);
    expect((await ns.get(NodePolicy, ns.bridge)).metadata).toMatchObject({
      generation: 1,
      labels: { 'osp-director.openstack.org/uid': attachment.metadata.uid },
    });
    // What kubectl put back is ours again, so a field that leaves the spec leaves the child.
    await ns.editSpec(
      (spec) => delete spec.attachConfigurations.main.nodeNetworkConfigurationPolicy.nodeSelector,
    );
    await ns.until(NodePolicy, ns.bridge, ({ spec }) => expect(spec.nodeSelector).toBeUndefined());
  });
});

test('started on what the original operator left, it keeps every address and does not touch the bridge', async () => {
  const { ns } = await withHistory();
  await stopAll();
  // As the original stores them: its own field manager, its own spelling of addresses, and no Ready.
  const original = suite.lab.connect('manager');
  await ns.edit(
    MacAddress,
    'cloud',
    ({ spec }) =>
      (spec.roleReservations.Db.reservations['db-0'].reservations.datacentre = 'FA:16:3A:AA:BB:CC'),
  );
  for (const kind of [...RECONCILED_KINDS, NetworkAttachmentDefinition, NodePolicy]) {
    for (const live of kind === NodePolicy ? [await ns.get(kind, ns.bridge)] : await ns.list(kind)) {
      const fieldsV1 = live.metadata.managedFields.find(({ operation }) => operation === 'Apply')?.fieldsV1;
      const managedFields = [
        {
          manager: 'manager',
          operation: 'Update',
          apiVersion: live.apiVersion,
          fieldsType: 'FieldsV1',
          // Whoever creates an object owns its spec as such, which an apply does only where the CRD has no schema.
          fieldsV1: { ...fieldsV1, 'f:spec': { ...fieldsV1?.['f:spec'], '.': {} } },
        },
      ];
      const patched = await original.mergePatch(kind, live.metadata, {
        metadata: fieldsV1 ? { managedFields } : {},
      });
      if (RECONCILED_KINDS.includes(kind))
        await original.replaceStatus(kind, patched, {
          ...live.status,
          observedGeneration: undefined,
          conditions: [{ type: 'Provisioned', status: 'True' }],
        });
    }
  }
  const before = (await ns.list(Net)).map(({ spec }) => spec);

  await start(ns);
  expect(macsOf(await ns.settled())['db-0']).toEqual({ datacentre: 'FA:16:3A:AA:BB:CC' });
  expect((await ns.list(Net)).map(({ spec }) => spec)).toEqual(before);
  const { metadata } = await ns.get(NodePolicy, ns.bridge);
  const others = metadata.managedFields
    .filter(({ manager, subresource }) => !subresource && manager !== 'plinth-netconfig')
    .map(({ manager, fieldsV1 }) => [manager, fieldsV1]);
  // The original keeps no field, only the mark by which it is known as the maker after a rollback.
  expect([metadata.generation, others]).toEqual([1, [['manager', { 'f:spec': {} }]]]);
  await ns.editSpec((spec) => (spec.attachConfigurations.main = bridge(ns.bridge, { port: 'eth2' })));
  await ns.settled();
});

test('a converged namespace causes no write, also from a new process, and nothing is polled', async () => {
  const { ns } = await withHistory();
  await stopAll();
  const before = suite.lab.audit().length;
  const app = await start(ns);
  const reconciles = () => app.metric('controller_runtime_reconcile_total');
  const objects = await ns.snapshot();
  await until(async () => expect(await reconciles()).toBeGreaterThanOrEqual(objects.length));

  const first = await reconciles();
  for (const kind of RECONCILED_KINDS)
    for (const name of await ns.names(kind))
      await ns.patch(kind, name, { metadata: { annotations: { poked: 'yes' } } });
  await until(async () => expect(await reconciles()).toBeGreaterThanOrEqual(first + objects.length));
  await app.idle();
  // A pass that is to come back by itself counts as another result than success.
  expect(await app.metric('controller_runtime_reconcile_total', { result: 'success' })).toBe(
    await reconciles(),
  );
  await stopAll();
  expect(suite.lab.audit().slice(before).filter(isWrite)).toEqual([]);
});

test('the app outlives a restart of the API server, and sees the next change', async () => {
  const { ns, hosts } = await withHistory();
  suite.restartedAt = suite.lab.audit().length;
  await suite.lab.controlPlane.stopApiServer();
  await until(() =>
    expect(suite.app.records()).toContainEqual(
      expect.objectContaining({ msg: 'cannot list or watch; retrying' }),
    ),
  );
  expect((await suite.app.fetch('/healthz')).status).toBe(200);
  await suite.lab.controlPlane.startApiServer();

  await ns.put(ipSet('Late', 1));
  await ns.inState(IpSet, 'late', 'Provisioned');
  expect((await ns.settled()).status.hosts).toEqual({
    ...hosts,
    'late-0': { ipaddresses: { ctlplane: '10.0.0.16/24' }, ovnBridgeMacAdresses: {} },
  });
});
