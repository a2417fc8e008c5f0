import fc from 'fast-check';
import { network, oldNetwork, pool, port, set, vino } from '../../test/fixtures';
import {
  built,
  byName,
  edited,
  given,
  ledgerOf,
  networkDataOf,
  node,
  problemsOf,
  recorded,
  valuesOn,
  without,
  written,
} from '../../test/plans';
import { plan } from '../plan';

const HOST = 'ns-v-a-worker-0';
const two = [node('a'), node('b')];
const sized = (stop, count) => ({
  networks: [network(0, { staticAllocationStop: stop })],
  nodes: [set({ count })],
});
const entry = (allocatedTo, ip, mac?) => ({ allocatedTo, ip, mac });

describe('issuing', () => {
  test('each node in turn gets a bridge, a slice and then its VMs, from a pool named for the canonical subnet', () => {
    const inputs = recorded(
      given(
        { networks: [network(0, { subnet: '10.0.2.0/16' })], nodes: [set({ count: 2 })] },
        { nodes: two },
      ),
    );
    const [{ metadata, spec }] = inputs.pools;
    expect(metadata.name).toBe('ippool-10-0-0-0-16');
    expect(spec.allocatedIPs.map(({ allocatedTo, ip, mac }) => `${allocatedTo} ${ip} ${mac}`)).toEqual([
      'a 10.0.0.10 52:54:00:00:00:00',
      'ns-v-a-worker-0/net 10.0.0.11 52:54:00:00:00:01',
      'ns-v-a-worker-1/net 10.0.0.12 52:54:00:00:00:02',
      'b 10.0.0.13 52:54:00:00:00:03',
      'ns-v-b-worker-0/net 10.0.0.14 52:54:00:00:00:04',
      'ns-v-b-worker-1/net 10.0.0.15 52:54:00:00:00:05',
    ]);
    expect(spec).toMatchObject({
      nextMAC: '52:54:00:00:00:06',
      ranges: [{ start: '10.0.0.10', stop: '10.0.0.250' }],
    });
    expect(spec.allocatedRanges).toHaveLength(16);
    expect(spec.allocatedRanges.slice(1, 3)).toMatchObject([
      { start: '10.0.4.16', stop: '10.0.4.31', allocatedTo: 'b' },
      { start: '10.0.4.32', allocatedTo: '' },
    ]);
  });

  test('nothing shows an address until a later pass has found it stored, and has had that confirmed', () => {
    const inputs = given();
    expect(['Node', 'BareMetalHost'].flatMap((kind) => written(inputs, kind))).toEqual([]);
    expect(plan(recorded(inputs)).irreversible).toBe(true);
    expect(plan(built(inputs)).irreversible).toBe(false);
  });

  test("a first-generation range has no bridge, and skips the subnet's ends and its gateway", () => {
    const routes = [{ gateway: '10.0.0.1' }];
    const inputs = recorded(given({ networks: [oldNetwork(0, { allocationStart: '10.0.0.0', routes })] }));
    expect(inputs.pools[0].spec).toMatchObject({
      allocatedIPs: [entry(`${HOST}/net`, '10.0.0.2', '02:00:00:00:00:00')],
    });
    expect(inputs.pools[0].spec.allocatedRanges).toBeUndefined();
  });

  test('two interfaces on one network get two addresses, and keep them whatever happens to the others', () => {
    const withPorts = (...names) => ({
      nodes: [set({ networkInterfaces: names.map((name) => port(name)) })],
    });
    const first = built(
      given(withPorts('x', 'y'), {
        text: '{{ .Generated.IPAddresses }}{{ range .Interfaces }} {{ .Name }}={{ .IPAddress }}{{ end }}',
      }),
    );
    expect(ledgerOf(first)).toEqual({
      a: '10.0.0.10',
      [`${HOST}/net`]: '10.0.0.11',
      [`${HOST}/net/y`]: '10.0.0.12',
    });
    expect(new Set(Object.values(ledgerOf(first, 'mac'))).size).toBe(3);
    expect(networkDataOf(first)).toBe('map[net:10.0.0.11] x=10.0.0.11 y=10.0.0.12');
    expect(networkDataOf(built(edited(first, withPorts('w', 'y', 'x'))))).toContain(
      ' w=10.0.0.13 y=10.0.0.12 x=10.0.0.11',
    );
    expect(networkDataOf(built(edited(first, withPorts('y'))))).toContain(' y=10.0.0.12');
  });

  test('networks without a prefix share no MAC, not even one that another pool has freed', () => {
    const spent = pool('spent', {
      subnet: '10.9.0.0/16',
      macPrefix: '02:00:00:00:00:00',
      nextMAC: '02:00:00:00:00:07',
    });
    const networks = [oldNetwork(0), oldNetwork(1, { name: 'other' })];
    const nodes = [set({ count: 2, networkInterfaces: [port(), port('eth1', 'other')] })];
    const macs = Object.values(ledgerOf(recorded(given({ networks, nodes }, { pools: [spent] })), 'mac'));
    expect(macs.sort()).toEqual(['07', '08', '09', '0a'].map((last) => `02:00:00:00:00:${last}`));
  });

  test('IPv6 has all its bits, a mask in address form, and a pool with a name in lower case', () => {
    const networks = [
      { name: 'net', subnet: 'FD00::/64', allocationStart: 'fd00::10', allocationStop: 'FD00::20' },
    ];
    const text = '{{ range .Interfaces }}{{ .IPAddress }}/{{ .NetMask }}{{ end }}';
    const inputs = built(given({ networks, nodes: [set({ count: 2 })] }, { text }));
    expect(inputs.pools[0].metadata.name).toBe('ippool-fd00---64');
    expect(networkDataOf(inputs, 'ns-v-a-worker-1')).toBe('fd00::11/ffff:ffff:ffff:ffff::');

    const pools = [pool('old', { subnet: 'fd00::/64', allocatedIPs: [entry(`${HOST}/net`, 'fd00::')] })];
    expect(ledgerOf(recorded(given({ networks }, { pools })))).toEqual({ [`${HOST}/net`]: 'fd00::' });
  });

  test('a node that does not fit gets nothing, and the one after it may still fit', () => {
    const pools = [
      pool('p', {
        subnet: '10.0.0.0/16',
        allocatedIPs: [entry('b', '10.0.0.10'), entry('ns-v-b-worker-0/net', '10.0.0.11')],
      }),
    ];
    const inputs = built(given(sized('10.0.0.13', 2), { nodes: two, pools }));
    expect([...inputs.hosts.keys()]).toEqual(['ns-v-b-worker-0', 'ns-v-b-worker-1']);
    expect(ledgerOf(inputs)).toEqual({
      b: '10.0.0.10',
      'ns-v-b-worker-0/net': '10.0.0.11',
      'ns-v-b-worker-1/net': '10.0.0.12',
    });
    expect(inputs.pools[0].spec.nextMAC).toBe('52:54:00:00:00:03');
    expect(problemsOf(inputs)).toEqual([
      expect.stringMatching(/10.0.0.10-10.0.0.13 is exhausted, so ns-v-a-worker-0\/net/),
    ]);
  });

  test('a partial last slice is dropped, and slices are never cut again', () => {
    const networks = (instanceSubnetBitStep) => ({
      networks: [network(0, { dhcpAllocationStop: '10.0.4.100', instanceSubnetBitStep })],
    });
    const inputs = built(given(networks(6), { nodes: two }));
    expect(inputs.pools[0].spec.allocatedRanges).toMatchObject([
      { start: '10.0.4.0', stop: '10.0.4.63', allocatedTo: 'a' },
    ]);
    expect(problemsOf(edited(inputs, networks(2)))).toEqual([
      expect.stringMatching(/slices .* are exhausted, so node b/),
    ]);
  });
});

describe('pools that exist', () => {
  test('one from the first generation, under any name, is updated in place and gets its MACs', () => {
    const allocatedIPs = [entry('someone', '10.0.0.10'), entry(`${HOST}/net`, '10.0.0.77')];
    const inputs = recorded(given({}, { pools: [pool('by-hand', { subnet: '10.0.2.0/16', allocatedIPs })] }));
    expect(inputs.pools.map(({ metadata, spec }) => [metadata.name, spec.subnet])).toEqual([
      ['by-hand', '10.0.2.0/16'],
    ]);
    expect(inputs.pools[0].spec.allocatedIPs).toMatchObject([
      entry('someone', '10.0.0.10', '52:54:00:00:00:00'),
      entry(`${HOST}/net`, '10.0.0.77', '52:54:00:00:00:01'),
      entry('a', '10.0.0.11', '52:54:00:00:00:02'),
    ]);
  });

  test('two for one subnet count as one', () => {
    const pools = [
      pool('one', { subnet: '10.0.0.0/16', allocatedIPs: [entry('someone', '10.0.0.10')] }),
      pool('two', { subnet: '10.0.2.0/16', allocatedIPs: [entry(`${HOST}/net`, '10.0.0.11')] }),
    ];
    expect(ledgerOf(recorded(given({}, { pools })))).toEqual({
      someone: '10.0.0.10',
      [`${HOST}/net`]: '10.0.0.11',
      a: '10.0.0.12',
    });
  });

  test('a lost one is rebuilt from the nodes, and a new node takes none of its addresses', () => {
    const before = built(given({}, { nodes: [node('b')] }));
    const after = recorded({
      ...before,
      pools: [],
      nodes: [node('a'), ...before.nodes],
      pods: given({}, { nodes: two }).pods,
    });
    for (const field of ['ip', 'mac']) expect(ledgerOf(after, field)).toMatchObject(ledgerOf(before, field));
    expect(ledgerOf(after)).toMatchObject({ a: '10.0.0.12', [`${HOST}/net`]: '10.0.0.13' });
    expect(ledgerOf(after, 'mac').a).toBe('52:54:00:00:00:02');
    expect(after.pools[0].spec.allocatedRanges.slice(0, 2).map(({ allocatedTo }) => allocatedTo)).toEqual([
      'b',
      'a',
    ]);
  });

  test('an address that one node passes over, because another still shows it, is free for that other', () => {
    const before = built(given({}, { nodes: [node('b')] }));
    const after = recorded({
      ...edited(before, { nodes: [set({ name: 'other' })] }),
      pools: [],
      nodes: [node('a'), ...before.nodes],
      pods: given({}, { nodes: two }).pods,
    });
    expect(ledgerOf(after)).toMatchObject({ a: '10.0.0.12', 'ns-v-b-other-0/net': '10.0.0.11' });
  });

  test('of two Vinos that stored one MAC in two pools at once, neither shows it, and they do not meet again', () => {
    const racers = [0, 1].map((octet) =>
      recorded(
        given(
          {},
          { nodes: [node(`n${octet}`)], vino: vino('ns', `v${octet}`, { networks: [oldNetwork(octet)] }) },
        ),
      ),
    );
    const clashing = racers.map((inputs) => ({ ...inputs, pools: racers.flatMap(({ pools }) => pools) }));
    expect(Object.values(ledgerOf(clashing[0], 'mac'))).toEqual(['02:00:00:00:00:00', '02:00:00:00:00:00']);
    expect(clashing.flatMap((inputs) => written(inputs, 'Node'))).toEqual([]);
    // A stale node may hide that the address is shown already.
    expect(clashing.map((inputs) => plan(inputs).irreversible)).toEqual([true, true]);
    const redrawn = Object.values(
      ledgerOf({ pools: clashing.flatMap((inputs) => written(inputs, 'IPPool')) }, 'mac'),
    );
    expect(new Set(redrawn).size).toBe(2);
  });

  test.each([
    [
      'a new interface of an existing host',
      () => recorded(edited(built(given()), { nodes: [set({ networkInterfaces: [port(), port('eth1')] })] })),
    ],
    [
      'a first-generation host that has just been given one',
      () =>
        recorded(
          given(
            { networks: [oldNetwork()] },
            {
              pools: [
                pool('p', { subnet: '10.0.0.0/16', allocatedIPs: [entry(`${HOST}/net`, '10.0.0.77')] }),
              ],
              hosts: byName([{ metadata: { name: HOST }, spec: { online: true } }]),
            },
          ),
        ),
    ],
  ])('%s draws again if its MAC has met another, and keeps its IP', (_, inputsOf) => {
    const inputs = inputsOf();
    const { allocatedTo, ip, mac } = inputs.pools[0].spec.allocatedIPs.at(-1);
    const other = pool('z', { subnet: '10.9.0.0/16', allocatedIPs: [entry('x', '10.9.0.1', mac)] });
    const after = recorded({ ...inputs, pools: [...inputs.pools, other] });
    expect(ledgerOf(after)[allocatedTo]).toBe(ip);
    expect(Object.values(ledgerOf(after, 'mac')).filter((each) => each === mac)).toHaveLength(1);
  });

  test('a MAC that is in use stays, even if another pool has it too', () => {
    const inputs = built(given());
    const other = pool('other', {
      subnet: '10.9.0.0/16',
      allocatedIPs: [entry('x', '10.9.0.1', '52:54:00:00:00:01')],
    });
    const pools = [...inputs.pools, other];
    expect(written({ ...inputs, pools }, 'IPPool')).toEqual([]);
    expect(written({ ...inputs, pools, nodes: [node('a')] }, 'IPPool')).toEqual([]);
  });

  test('a surplus host that is wanted again keeps its addresses, even if another pool has them too', () => {
    const full = built(given({ nodes: [set({ count: 2 })] }));
    const twin = pool('z', {
      subnet: '10.0.2.0/16',
      allocatedIPs: [entry('x', '10.0.0.12', '52:54:00:00:00:02')],
    });
    const lowered = built(edited({ ...full, pools: [...full.pools, twin] }, { nodes: [set()] }));
    const raised = built(edited(lowered, { nodes: [set({ count: 2 })] }));
    expect(networkDataOf(built(raised), 'ns-v-a-worker-1')).toBe('10.0.0.12 52:54:00:00:00:02;');
  });

  test('one whose macPrefix is no MAC address gets one, so that its sequence never goes back', () => {
    const pools = [pool('p', { subnet: '10.0.0.0/16', macPrefix: '52:54:00' })];
    expect(recorded(recorded(given({}, { pools }))).pools[0].spec).toMatchObject({
      macPrefix: '52:54:00:00:00:00',
      nextMAC: '52:54:00:00:00:02',
    });
  });
});

describe('freeing', () => {
  const SURPLUS = 'ns-v-a-worker-1';

  test("a surplus host's address waits for the host and then for its Secrets, and its MAC is never issued again", () => {
    const full = built(given({ nodes: [set({ count: 2 })] }));
    const lowered = built(edited(full, { nodes: [set()] }));
    expect(ledgerOf(lowered)).toEqual(ledgerOf(full));
    const hostGone = { ...lowered, hosts: without(lowered.hosts, SURPLUS) };
    expect(written(hostGone, 'IPPool')).toEqual([]);
    const allGone = { ...hostGone, secrets: without(lowered.secrets, SURPLUS) };
    expect(plan(allGone).irreversible).toBe(true);
    expect(Object.keys(ledgerOf(recorded(allGone)))).toEqual(['a', `${HOST}/net`]);
    expect(networkDataOf(built(edited(recorded(allGone), { nodes: [set({ count: 2 })] })), SURPLUS)).toBe(
      '10.0.0.12 52:54:00:00:00:03;',
    );
  });

  test.each([
    ['a free host gives it up', 'eth0', {}, false],
    ['a host with a consumer keeps it', 'eth0', { consumerRef: { name: 'user' } }, true],
    ['a host that boots from it keeps it', 'eth1', {}, true],
  ])('a dropped interface: %s', (_, bootInterfaceName, claim, isKept) => {
    const inputs = built(
      given({ nodes: [set({ bootInterfaceName, networkInterfaces: [port(), port('eth1')] })] }),
    );
    Object.assign(inputs.hosts.get(HOST).spec, claim);
    expect(`${HOST}/net/eth1` in ledgerOf(recorded(edited(inputs, { nodes: [set()] })))).toBe(isKept);
  });

  test('a set can be renamed in a range with no address to spare', () => {
    const renamed = edited(built(given(sized('10.0.0.11', 1))), { nodes: [set({ name: 'other' })] });
    expect(problemsOf(renamed)).toEqual([expect.stringContaining('exhausted')]);
    const cleared = recorded({ ...renamed, hosts: new Map(), secrets: new Map() });
    expect(ledgerOf(built(cleared))).toEqual({ a: '10.0.0.10', 'ns-v-a-other-0/net': '10.0.0.11' });
  });

  test("another Vino's entries stay, though its hosts' names start like ours", () => {
    const allocatedIPs = [
      { ...entry('ns-v-2-b-worker-0/net', '10.0.0.10'), owner: 'ns/v-2' },
      entry('ns-v-3-b-worker-0/net', '10.0.0.11'),
    ];
    expect(
      Object.keys(
        ledgerOf(recorded(given({}, { pools: [pool('p', { subnet: '10.0.0.0/16', allocatedIPs })] }))),
      ),
    ).toHaveLength(4);
  });
});

test('through any edits, no address is held twice and none moves', () => {
  const edit = fc.record({
    count: fc.nat(3),
    ports: fc.shuffledSubarray(['x', 'y', 'z']),
    nodes: fc.subarray(['a', 'b', 'c']),
    metal3Finishes: fc.boolean(),
  });
  fc.assert(
    fc.property(fc.array(edit, { maxLength: 6 }), (edits) => {
      let inputs = given(
        { networks: [network(0, { staticAllocationStop: '10.0.0.24' })] },
        { nodes: ['a', 'b', 'c'].map((name) => node(name)) },
      );
      const shown = () =>
        new Map(
          inputs.nodes
            .filter(({ metadata }) => Object.keys(metadata.annotations).length > 0)
            .flatMap((each) =>
              (valuesOn(each).domains ?? []).flatMap(({ name, interfaces = [] }) =>
                interfaces.map((shownPort) => [
                  `${each.metadata.name}-${name}/${shownPort.name}`,
                  shownPort.ipAddress,
                ]),
              ),
            ),
        );
      for (const { count, ports, nodes, metal3Finishes } of edits) {
        const before = shown();
        const next = edited(inputs, {
          nodes: [set({ count, networkInterfaces: ports.map((name) => port(name)) })],
        });
        const surplus = metal3Finishes
          ? [...next.hosts.keys()].filter((name) => Number(name.at(-1)) >= count)
          : [];
        const pods = given({}, { nodes: nodes.map((name) => node(name)) }).pods;
        inputs = built({
          ...next,
          pods,
          hosts: without(next.hosts, ...surplus),
          secrets: without(next.secrets, ...surplus),
        });

        const entries = inputs.pools.flatMap(({ spec }) => spec.allocatedIPs);
        expect(new Set(entries.flatMap(({ ip, mac }) => [ip, mac])).size).toBe(2 * entries.length);
        expect(new Set(shown().values()).size).toBe(shown().size);
        for (const [key, ip] of shown()) expect(ip).toBe(before.get(key) ?? ip);
      }
    }),
    { numRuns: 30 },
  );
});
