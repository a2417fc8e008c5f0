import { BaremetalSet, IpSet, MacAddress, Net, NetConfig, VmSet } from '@plinth/api-director';
import { Event } from '@plinth/api-kubernetes';
import { isTrue } from '@plinth/conditions';
import { until } from '@plinth/lab';
import { saying, suite } from '@plinth/lab/testing';
import {
  baremetalSet,
  client,
  controlPlane,
  ipSet,
  ledgerOf,
  macsOf,
  netConfig,
  network,
  object,
  pins,
  shownOn,
  subnet,
  vmSet,
} from './fixtures';
import { NetconfigNamespace, useNetconfig } from './setup';

useNetconfig();

const ledger = async (ns, name = 'ctlplane') => ledgerOf(await ns.get(Net, name));
const ledgerBecomes = (ns, expected, name = 'ctlplane') =>
  ns.until(Net, name, (net) => expect(ledgerOf(net)).toEqual(expected));

describe('consumers', () => {
  test.concurrent('all five kinds are served in their order, under their roles', async () => {
    const ns = await NetconfigNamespace.with(
      {},
      baremetalSet('Compute', ['compute-2', 'compute-10']),
      vmSet('Controller', ['controller-0'], ['ctlplane', 'storage']),
      vmSet('Helper', ['helper-0'], ['ctlplane'], { isTripleoRole: false }),
      controlPlane(['controlplane', 'redis'], ['ctlplane'], { additionalServiceVIPs: { Redis: 'storage' } }),
      client('admin', ['admin-0']),
      ipSet('Extra', 1),
    );
    const entry = (hostname, ip, flags = {}) => ({
      hostname,
      ip,
      vip: false,
      serviceVIP: false,
      deleted: false,
      ...flags,
    });
    const role = (addToPredictableIPs, ...reservations) => ({ addToPredictableIPs, reservations });
    const ctlplane = await ns.get(Net, 'ctlplane');
    expect(ctlplane.spec.roleReservations).toEqual({
      OpenstackClientadmin: role(false, entry('admin-0', '10.0.0.10')),
      ControlPlane: role(true, entry('controlplane', '10.0.0.11', { vip: true })),
      Controller: role(true, entry('controller-0', '10.0.0.12')),
      Helper: role(false, entry('helper-0', '10.0.0.13')),
      Compute: role(true, entry('compute-10', '10.0.0.14'), entry('compute-2', '10.0.0.15')),
      Extra: role(true, entry('extra-0', '10.0.0.16')),
    });
    expect(ctlplane.status).toMatchObject({
      reservedIpCount: 7,
      reservations: { 'admin-0': { ip: '10.0.0.10', deleted: false } },
    });
    expect((await ns.get(Net, 'storage')).spec.roleReservations).toEqual({
      Redis: role(true, entry('redis', '10.0.1.10', { serviceVIP: true })),
      Controller: role(true, entry('controller-0', '10.0.1.11')),
    });

    const config = await ns.get(NetConfig);
    expect(config.status.hosts['controller-0']).toEqual({
      ipaddresses: { ctlplane: '10.0.0.12/24', storage: '10.0.1.11/24' },
      ovnBridgeMacAdresses: { datacentre: expect.stringMatching(/^fa:16:3a(:[0-9a-f]{2}){3}$/) },
    });
    const macs = await ns.get(MacAddress);
    expect(Object.keys(macs.status.macReservations).sort()).toEqual([
      'compute-10',
      'compute-2',
      'controller-0',
    ]);
    expect(macs.status).toMatchObject({ reservedMACCount: 3, currentState: 'Created' });
  });

  test.concurrent(
    'a role that is scaled to nothing frees its addresses when they are not preserved',
    async () => {
      const ns = await NetconfigNamespace.with(
        { preserveReservations: false },
        vmSet('Old', ['old-0', 'old-1']),
      );
      // As Go writes it: an empty map is left out.
      await ns.put({
        ...vmSet('Old', undefined, ['ctlplane'], { vmCount: 0 }),
        status: { provisioningStatus: { state: 'Empty' } },
      });
      await ledgerBecomes(ns, {});
      expect((await ns.settled()).status.hosts).toEqual({});
      expect((await ns.get(MacAddress)).spec.roleReservations).toEqual({});

      await ns.put(vmSet('New', ['new-0']));
      await ledgerBecomes(ns, { 'new-0': '10.0.0.10' });
    },
  );

  test.concurrent('a role that goes missing for a while gets the same IPs and MACs back', async () => {
    const ns = await NetconfigNamespace.with({}, baremetalSet('Compute', ['compute-0', 'compute-1']));
    const before = (await ns.get(NetConfig)).status.hosts;
    await ns.delete(BaremetalSet, 'compute');
    await ns.put(vmSet('Other', ['other-0']));
    await ledgerBecomes(ns, {
      'compute-0': '10.0.0.10 deleted',
      'compute-1': '10.0.0.11 deleted',
      'other-0': '10.0.0.12',
    });
    expect(Object.keys((await ns.settled()).status.hosts)).toEqual(['other-0']);

    await ns.put(baremetalSet('Compute', ['compute-0', 'compute-1']));
    await ns.until(NetConfig, 'cloud', ({ status }) => expect(status.hosts).toMatchObject(before));
  });

  test.concurrent(
    'a role that drops a label leaves that subnet, and its other addresses stay on show',
    async () => {
      const ns = await NetconfigNamespace.with({}, vmSet('Web', ['web-0', 'web-1'], ['ctlplane', 'storage']));
      await ns.patch(VmSet, 'web', { metadata: { labels: { 'ooo-subnetname/storage': null } } });
      await ledgerBecomes(ns, { 'web-0': '10.0.1.10 deleted', 'web-1': '10.0.1.11 deleted' }, 'storage');
      expect((await ns.settled()).status.hosts['web-0'].ipaddresses).toEqual({ ctlplane: '10.0.0.10/24' });

      await ns.editSpec((spec) => (spec.preserveReservations = false));
      await ledgerBecomes(ns, {}, 'storage');
    },
  );

  test.concurrent(
    'a dropped host leaves status.hosts, and what someone else wrote there goes too',
    async () => {
      const ns = await NetconfigNamespace.with({}, vmSet('Web', ['web-0', 'web-1']));
      await ns.put(vmSet('Web', ['web-1']));
      await ns.until(NetConfig, 'cloud', (config) =>
        expect(shownOn(config)).toEqual({ 'web-1': '10.0.0.11/24' }),
      );

      const forged = { ipaddresses: { ctlplane: '10.0.0.77/24' }, ovnBridgeMacAdresses: {} };
      await ns.retrying(NetConfig, 'cloud', (live) =>
        ns.client.replaceStatus(NetConfig, live, {
          ...live.status,
          hosts: { ghost: forged, 'web-1': forged },
        }),
      );
      expect(shownOn(await ns.settled())).toEqual({ 'web-1': '10.0.0.11/24' });
    },
  );

  test.concurrent('a host marked for deletion keeps its IP, and its MAC counts as deleted', async () => {
    const ns = await NetconfigNamespace.with({ preserveReservations: false }, vmSet('Web', ['web-0']));
    const macs = macsOf(await ns.get(NetConfig))['web-0'];
    await ns.put(vmSet('Web', ['web-0!']));
    await ns.until(MacAddress, 'cloud', ({ status }) =>
      expect(status.macReservations).toEqual({ 'web-0': { deleted: true, reservations: macs } }),
    );
    expect(await ledger(ns)).toEqual({ 'web-0': '10.0.0.10' });

    await ns.put(vmSet('Web', ['web-0']));
    await ns.until(NetConfig, 'cloud', (config) => expect(macsOf(config)['web-0']).toEqual(macs));
  });

  test.concurrent('names that mean something to JavaScript are names like any other', async () => {
    const ns = await NetconfigNamespace.with(
      {
        reservations: JSON.parse('{"__proto__": {"ipReservations": {"constructor": "10.0.0.5"}}}'),
        networks: [network('N', subnet('constructor', 0))],
      },
      { ...ipSet('__proto__', 1, { vip: true, networks: ['constructor'] }), metadata: { name: 'proto' } },
      { ...ipSet('toString', 1, { networks: ['constructor'] }) },
      vmSet('constructor', ['constructor'], ['constructor']),
    );
    expect(Object.entries(shownOn(await ns.get(NetConfig), 'constructor')).sort()).toEqual([
      ['__proto__', '10.0.0.5/24'],
      ['constructor', '10.0.0.10/24'],
      ['tostring-0', '10.0.0.11/24'],
    ]);
  });
});

describe('pools', () => {
  test.concurrent('the gateway and the broadcast address are never issued', async () => {
    const small = {
      cidr: '10.0.0.8/29',
      allocationStart: '10.0.0.8',
      allocationEnd: '10.0.0.15',
      gateway: '10.0.0.10',
    };
    const ns = await NetconfigNamespace.with(
      { networks: [network('Control', subnet('ctlplane', 0, small))] },
      ipSet('Web', 5),
    );
    expect(Object.values(await ledger(ns))).toEqual([
      '10.0.0.9',
      '10.0.0.11',
      '10.0.0.12',
      '10.0.0.13',
      '10.0.0.14',
    ]);
    await ns.put(ipSet('Web', 6));
    await ns.inState(NetConfig, 'cloud', 'Error', saying('no address left', 'web-5'));
  });

  test.concurrent(
    "a sibling subnet's gateway is not issued, and a gateway moved onto a host is an error",
    async () => {
      const sibling = subnet('twin', 0, {
        allocationStart: '10.0.0.100',
        allocationEnd: '10.0.0.110',
        gateway: '10.0.0.10',
      });
      const ns = await NetconfigNamespace.with(
        { networks: [network('Control', subnet('ctlplane', 0), sibling)] },
        ipSet('Web', 1),
      );
      await ns.editSpec((spec) => (spec.networks[0].subnets[0].ipv4.gateway = '10.0.0.11'));
      const config = await ns.inState(
        NetConfig,
        'cloud',
        'Error',
        saying('web-0 has 10.0.0.11, which is the gateway'),
      );
      expect(shownOn(config)).toEqual({ 'web-0': '10.0.0.11/24' });
    },
  );

  test.concurrent('a full pool is an error that names the hosts, and holds nothing else back', async () => {
    const networks = [
      network('Control', subnet('ctlplane', 0, { allocationEnd: '10.0.0.11' })),
      network('Storage', subnet('storage', 1)),
    ];
    const ns = await NetconfigNamespace.with({ networks }, ipSet('Web', 1));
    await ns.put(
      ipSet('Web', 4, { networks: ['ctlplane', 'storage'] }),
      ipSet('Disk', 1, { networks: ['storage'] }),
    );

    await ns.inState(IpSet, 'disk', 'Provisioned');
    const set = await ns.inState(
      IpSet,
      'web',
      'Error',
      saying('subnet ctlplane has no address left for web-2, web-3'),
    );
    const config = await ns.inState(NetConfig, 'cloud', 'Error', {
      reason: 'IPReservationError',
      ...saying('web-2, web-3', 'spec.networks[0].subnets[0].ipv4'),
    });
    expect(shownOn(config)).toEqual({ 'web-0': '10.0.0.10/24', 'web-1': '10.0.0.11/24' });
    expect(Object.keys(shownOn(config, 'storage'))).toHaveLength(5);
    expect([set.status.reserved, isTrue(config.status.conditions, 'Stalled')]).toEqual([2, true]);
    await until(async () => {
      const events = (await ns.list(Event)).filter(
        ({ involvedObject }) => involvedObject.kind === NetConfig.kind,
      );
      expect(events).toContainEqual(
        expect.objectContaining({ type: 'Warning', reason: 'IPReservationError' }),
      );
    });

    await ns.editSpec((spec) => (spec.networks[0].subnets[0].ipv4.allocationEnd = '10.0.0.20'));
    expect(shownOn(await ns.settled())).toMatchObject({
      'web-0': '10.0.0.10/24',
      'web-3': '10.0.0.13/24',
    });
  });

  test.concurrent('a host that arrives with an edit of the range is served from the new range', async () => {
    const ns = await NetconfigNamespace.with({}, ipSet('Web', 1));
    await ns.patch(NetConfig, 'cloud', {
      metadata: { annotations: { 'plinth.internal/paused': 'true' } },
    });
    await ns.editSpec((spec) => (spec.networks[0].subnets[0].ipv4.allocationStart = '10.0.0.50'));
    await until(async () => expect((await ns.list(Event)).map(({ reason }) => reason)).toContain('Paused'));
    await ns.put(ipSet('Web', 2));
    await ns.inState(IpSet, 'web', 'Waiting', saying('web-1'));
    await suite.app.idle();
    expect(await ledger(ns)).toEqual({ 'web-0': '10.0.0.10' });

    await ns.patch(NetConfig, 'cloud', { metadata: { annotations: null } });
    await ledgerBecomes(ns, { 'web-0': '10.0.0.10', 'web-1': '10.0.0.50' });
  });

  test.concurrent(
    'an edit of the CIDR that would strand a live host is an error, and the Net stays as it was',
    async () => {
      const ns = await NetconfigNamespace.with({}, ipSet('Web', 1));
      const before = await ns.get(Net, 'ctlplane');
      await ns.editSpec((spec) => (spec.networks[0].subnets[0] = subnet('ctlplane', 7)));
      const config = await ns.inState(
        NetConfig,
        'cloud',
        'Error',
        saying('web-0 has 10.0.0.10', '10.0.7.0/24'),
      );
      expect(await ns.get(Net, 'ctlplane')).toEqual(before);
      expect(shownOn(config)).toEqual({ 'web-0': '10.0.0.10/24' });

      await ns.editSpec((spec) => (spec.reservations = pins({ 'web-0': { ctlplane: '10.0.7.5' } })));
      await ns.until(IpSet, 'web', (set) => expect(shownOn(set)).toEqual({ 'web-0': '10.0.7.5/24' }));
    },
  );

  test.concurrent("each pool's size and use are metrics, for as long as the pool exists", async () => {
    const v6 = {
      name: 'v6',
      attachConfiguration: 'main',
      ipv6: { cidr: 'fd00::/64', allocationStart: 'fd00::', allocationEnd: 'fd00::ffff:ffff:ffff:ffff' },
    };
    const networks = [
      network('Control', subnet('ctlplane', 0, { gateway: '10.0.0.99' })),
      network('Six', v6),
    ];
    const ns = await NetconfigNamespace.with(
      { networks, reservations: pins({ later: { ctlplane: '10.0.0.50' } }) },
      ipSet('Web', 3),
    );
    await ns.put(ipSet('Web', 2, { deletedHosts: ['web-0'] }));
    await ns.settled();
    const pool = (name, subnet) =>
      suite.app.metric(`plinth_netconfig_pool_${name}`, { namespace: ns.namespace, subnet });
    expect(await Promise.all(['size', 'used', 'preserved'].map((name) => pool(name, 'ctlplane')))).toEqual([
      89, 4, 1,
    ]);
    expect(await pool('size', 'v6')).toBe(2 ** 56 * 255);

    await ns.editSpec((spec) => spec.networks.pop());
    await until(async () => expect(await pool('size', 'v6')).toBe(0));
  });

  test('a set that would make the NetConfig too large to store is refused, and others are still served', async () => {
    const wide = (n) => ({
      name: `a_subnet_with_quite_a_long_name_${n}`,
      attachConfiguration: 'main',
      ipv6: { cidr: `fd0${n}::/64`, allocationStart: `fd0${n}::1`, allocationEnd: `fd0${n}::ffff` },
    });
    const subnets = [1, 2, 3, 4, 5, 6].map(wide);
    const networks = subnets.map(({ name }) => name);
    const ns = await NetconfigNamespace.with({ networks: [network('Wide', ...subnets)] });
    await ns.put(ipSet('Huge', 4000, { networks }));
    await ns.inState(NetConfig, 'cloud', 'Error', saying('4000 hosts of OpenStackIPSet huge', 'too large'));
    await ns.inState(IpSet, 'huge', 'Waiting', saying('too large'));
    await ns.put(ipSet('Small', 1, { networks }));
    await ns.inState(IpSet, 'small', 'Provisioned');
    await ns.delete(IpSet, 'huge');
    expect(Object.keys((await ns.settled()).status.hosts)).toEqual(['small-0']);
  });
});

describe('static addresses', () => {
  test.concurrent(
    'a pin blocks its address at once, moves its host, and leaves it there when removed',
    async () => {
      const ns = await NetconfigNamespace.with(
        { reservations: pins({ later: { ctlplane: '10.0.0.10' } }) },
        ipSet('Web', 1),
      );
      expect(await ledger(ns)).toEqual({ 'web-0': '10.0.0.11' });
      await ns.editSpec((spec) => (spec.reservations = pins({ 'web-0': { ctlplane: '10.0.0.200' } })));
      await ns.until(IpSet, 'web', (set) => expect(shownOn(set)).toEqual({ 'web-0': '10.0.0.200/24' }));
      await ns.editSpec((spec) => (spec.reservations = {}));
      expect(shownOn(await ns.settled())).toEqual({ 'web-0': '10.0.0.200/24' });
    },
  );

  test.concurrent(
    "a pin on another host's address is an error that names both, also when that host is deleted",
    async () => {
      const ns = await NetconfigNamespace.with({}, ipSet('Web', 2));
      await ns.editSpec((spec) => (spec.reservations = pins({ 'web-1': { ctlplane: '10.0.0.10' } })));
      await ns.inState(
        NetConfig,
        'cloud',
        'Error',
        saying('spec.reservations[web-1].ipReservations[ctlplane]', '10.0.0.10 is recorded for web-0'),
      );
      expect(await ledger(ns)).toEqual({ 'web-0': '10.0.0.10', 'web-1': '10.0.0.11' });

      await ns.put(ipSet('Web', 1, { deletedHosts: ['web-0'] }));
      await ns.inState(NetConfig, 'cloud', 'Error', saying('the deleted host web-0'));
      await ns.editSpec((spec) => (spec.preserveReservations = false));
      await ledgerBecomes(ns, { 'web-1': '10.0.0.10' });
    },
  );

  test.concurrent(
    'a static MAC that another host drew is an error in any letter case, and no MAC changes',
    async () => {
      const ns = await NetconfigNamespace.with({}, vmSet('Web', ['web-0', 'web-1']));
      const before = macsOf(await ns.get(NetConfig));
      await ns.editSpec(
        (spec) =>
          (spec.reservations = {
            'web-1': { macReservations: { datacentre: before['web-0'].datacentre.toUpperCase() } },
          }),
      );
      const config = await ns.inState(NetConfig, 'cloud', 'Error', {
        reason: 'MACError',
        ...saying('spec.reservations[web-1]', 'recorded for web-0 on datacentre'),
      });
      expect(macsOf(config)).toEqual(before);
    },
  );

  test.concurrent('a pin on an unknown subnet is ignored, and named', async () => {
    const ns = await NetconfigNamespace.with({ reservations: pins({ 'web-0': { strage: '10.0.1.5' } }) });
    const config = await ns.inState(NetConfig, 'cloud', 'Configured', saying('unknown subnet strage'));
    expect(config.status.provisioningStatus.reason).toBe('OpenStackNetConfig cloud all resources configured');
  });
});

describe('IPSets', () => {
  test.concurrent('hosts are named and shown with their addresses', async () => {
    const ns = await NetconfigNamespace.with(
      {},
      ipSet('Web', 2, { networks: ['ctlplane', 'storage'] }),
      ipSet('Redis', 1, { serviceVIP: true }),
    );
    const set = await ns.inState(IpSet, 'web', 'Provisioned', {
      reason: 'OpenStackIPSetProvisioned',
      message: 'All requested IPs have been reserved',
    });
    expect(set.status).toMatchObject({ reserved: 2, networks: 2 });
    expect(set.status.hosts['web-1']).toEqual({
      hostname: 'web-1',
      hostRef: 'web-1',
      ipaddresses: (await ns.get(NetConfig)).status.hosts['web-1'].ipaddresses,
    });
    expect(Object.keys((await ns.get(IpSet, 'redis')).status.hosts)).toEqual(['redis']);
    expect(await suite.lab.kubectl(['get', 'osipset', 'web', '-n', ns.namespace])).toMatch(
      /web +2 +2 +2 +Provisioned +All requested/,
    );
    await suite.lab.kubectl([
      'wait',
      '--for=condition=Ready',
      '--timeout=5s',
      '-n',
      ns.namespace,
      'osnetconfig,osipset,osnet,osmacaddr,osnetatt',
      '--all',
    ]);
  });

  test.concurrent('lowering hostCount removes nothing and says so; deletedHosts does', async () => {
    const ns = await NetconfigNamespace.with({}, ipSet('Web', 3));
    await ns.put(ipSet('Web', 2));
    const set = await ns.inState(IpSet, 'web', 'Waiting', saying('removes none', 'spec.deletedHosts'));
    expect(Object.keys(shownOn(set))).toEqual(['web-0', 'web-1', 'web-2']);

    await ns.put(ipSet('Web', 3, { deletedHosts: ['web-1'] }));
    await ledgerBecomes(ns, {
      'web-0': '10.0.0.10',
      'web-1': '10.0.0.11 deleted',
      'web-2': '10.0.0.12',
      'web-3': '10.0.0.13',
    });
    await ns.put(ipSet('Web', 4));
    await ns.until(IpSet, 'web', (live) => expect(shownOn(live)['web-1']).toBe('10.0.0.11/24'));
  });

  test.concurrent(
    "the younger of two sets with one role is in error, and gets nothing of the older's",
    async () => {
      const ns = await NetconfigNamespace.with({}, ipSet('Web', 1));
      await ns.put(object(IpSet, 'a-twin', { roleName: 'WEB', hostCount: 2 }));
      const twin = await ns.inState(IpSet, 'a-twin', 'Error', saying('role WEB', 'OpenStackIPSet web'));
      expect(twin.status.hosts).toBeUndefined();
      await ns.inState(IpSet, 'web', 'Provisioned');
      expect(shownOn(await ns.inState(NetConfig, 'cloud', 'Configured'))).toEqual({
        'web-0': '10.0.0.10/24',
      });
    },
  );

  test.concurrent(
    "a set whose host has the name of another role's never shows that host's address",
    async () => {
      const ns = await NetconfigNamespace.with({}, ipSet('Web', 1));
      await ns.put(ipSet('web-0', 1, { vip: true }));
      expect(
        shownOn(await ns.inState(IpSet, 'web-0', 'Error', saying('host web-0', 'OpenStackIPSet web'))),
      ).toEqual({});
      expect(await ledger(ns)).toEqual({ 'web-0': '10.0.0.10' });
    },
  );

  test.concurrent('a set waits for its subnet, names it, and goes on when it appears', async () => {
    const ns = await NetconfigNamespace.create();
    await ns.put(ipSet('Web', 1, { networks: ['storage'] }));
    await ns.inState(IpSet, 'web', 'Waiting', { reason: 'OSNetNotFound', ...saying('subnet storage') });
    await ns.put(netConfig(ns.bridge));
    expect(shownOn(await ns.inState(IpSet, 'web', 'Provisioned'), 'storage')).toEqual({
      'web-0': '10.0.1.10/24',
    });
  });

  test.concurrent(
    'a set that a consumer owns repeats its hosts, and asks for no address of its own',
    async () => {
      const ns = await NetconfigNamespace.with({}, vmSet('Web', ['web-0']));
      const { apiVersion, kind, metadata } = await ns.get(VmSet, 'web');
      await ns.put(
        object(
          IpSet,
          'web',
          { roleName: 'Web', hostCount: 3 },
          { ownerReferences: [{ apiVersion, kind, name: 'web', uid: metadata.uid }] },
        ),
        ipSet('Db', 1),
      );
      await ns.inState(IpSet, 'db', 'Provisioned');
      expect(Object.keys((await ns.inState(IpSet, 'web', 'Provisioned')).status.hosts)).toEqual(['web-0']);
      expect(await ledger(ns)).toEqual({ 'web-0': '10.0.0.10', 'db-0': '10.0.0.11' });
    },
  );
});

test('one more IPSet, or one more host of a VMSet, wakes no other IPSet', async () => {
  const others = Array.from({ length: 20 }, (_, index) => ipSet(`Role${index}`, 1));
  const ns = await NetconfigNamespace.with({}, vmSet('Web', ['web-0']), ...others);
  for (const { metadata } of others) await ns.inState(IpSet, metadata.name, 'Provisioned');
  const passes = async () => {
    await suite.app.idle();
    return suite.app.metric('controller_runtime_reconcile_total', { controller: 'openstackipset' });
  };
  const before = await passes();
  await ns.put(vmSet('Web', ['web-0', 'web-1']));
  await ns.until(Net, 'ctlplane', (net) => expect(ledgerOf(net)['web-1']).toBeDefined());
  expect(await passes()).toBe(before);
  await ns.put(ipSet('Last', 1));
  await ns.inState(IpSet, 'last', 'Provisioned');
  expect((await passes()) - before).toBeLessThan(10);
});
