import { removalState } from './removal-state';

const policy = (name, interfaces, rest = {}) => ({
  metadata: { name },
  spec: { desiredState: { interfaces, ...rest } },
});
const bond = (more) => ({
  name: 'bond0',
  type: 'bond',
  state: 'up',
  'link-aggregation': { port: ['eth1'] },
  ...more,
});
const vlan = (base, id, more) => ({
  name: `${base}.${id}`,
  type: 'vlan',
  vlan: { 'base-iface': base, id },
  ...more,
});
const bridge = (name, port, more) => ({
  name,
  type: 'linux-bridge',
  state: 'up',
  bridge: { port: [{ name: port }] },
  ...more,
});
const ADDRESS = { ipv4: { enabled: true, dhcp: true } };
const SPARE = [bond(), vlan('bond0', 20), bridge('br-spare', 'bond0.20')];
const STATIC = { ipv4: { enabled: true, address: [{ ip: '10.1.0.2', 'prefix-length': 24 }] } };
const OWN = ['bond0.20', 'br-spare'];

test.each([
  ['the bridge and its VLAN, and no bond', SPARE, [policy('other', [bridge('br-other', 'eth2')])], OWN],
  ['no VLAN that another policy declares', SPARE, [policy('other', [vlan('bond0', 20)])], ['br-spare']],
  ["no base of another policy's VLAN", SPARE, [policy('other', [vlan('bond0.20', 10)])], ['br-spare']],
  [
    "no port of another policy's bridge, nor what that rests on",
    SPARE,
    [policy('other', [bridge('br-other', 'bond0.20')])],
    ['br-spare'],
  ],
  [
    "no next hop of another policy's route",
    SPARE,
    [policy('other', [], { routes: { config: [{ 'next-hop-interface': 'br-spare' }] } })],
    [],
  ],
  [
    'no interface that a capture names',
    SPARE,
    [{ metadata: { name: 'other' }, spec: { capture: { base: 'interfaces.name=="bond0.20"' } } }],
    ['br-spare'],
  ],
  [
    'a VLAN that another policy is removing too',
    SPARE,
    [policy('other', [vlan('bond0', 20, { state: 'absent' })])],
    OWN,
  ],
  ['no NIC', [{ name: 'eth1', type: 'ethernet', state: 'up' }, bridge('br-spare', 'eth1')], [], ['br-spare']],
  ["no link under an address of the node's own", [...SPARE, vlan('bond0', 5, ADDRESS)], [], OWN],
  [
    'static addresses on and above the bridge',
    [bridge('br-spare', 'eth1', STATIC), vlan('br-spare', 5, STATIC)],
    [],
    ['br-spare', 'br-spare.5'],
  ],
  ['no bridge with a lease', [bridge('br-spare', 'eth1', ADDRESS)], [], []],
  ['no bridge under a lease', [bridge('br-spare', 'eth1'), vlan('br-spare', 5, ADDRESS)], [], []],
  [
    "no bridge with a NIC's former address",
    [bridge('br-spare', 'eth1', { ipv4: '{{ capture.nic.interfaces.0.ipv4 }}' })],
    [],
    [],
  ],
  [
    'no interface that it only ignores',
    [bond({ state: 'ignore' }), bridge('br-spare', 'bond0')],
    [],
    ['br-spare'],
  ],
])('a removal takes %s', (_what, interfaces, others, removed) => {
  const ours = policy('br-spare', interfaces, { 'dns-resolver': { config: {} } });
  const state = removalState(ours, [ours, ...others]);
  expect(state).toEqual({
    interfaces: removed.map((name) => ({ name, type: expect.any(String), state: 'absent' })),
  });
  expect(removalState({ ...ours, spec: { desiredState: state } }, others)).toEqual(state);
});

test('a removal leaves a bridge that has the default route', () => {
  const config = [{ destination: '0.0.0.0/0', 'next-hop-interface': 'br-spare' }];
  const ours = policy('br-spare', [bridge('br-spare', 'eth1', STATIC)], { routes: { config } });
  expect(removalState(ours, [ours])).toEqual({ interfaces: [] });
});
