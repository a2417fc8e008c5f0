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
const ALL = ['bond0', 'bond0.20', 'br-spare'];
const OWN = ['bond0.20', 'br-spare'];

test.each([
  ['all that nobody else needs', SPARE, [policy('other', [bridge('br-other', 'eth2')])], ALL],
  ['no bond that another policy declares', SPARE, [policy('other', [bond()])], OWN],
  ["no base of another policy's VLAN", SPARE, [policy('other', [vlan('bond0', 10)])], OWN],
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
    [{ metadata: { name: 'other' }, spec: { capture: { base: 'interfaces.name=="bond0"' } } }],
    OWN,
  ],
  ['a bond that another policy is removing too', SPARE, [policy('other', [bond({ state: 'absent' })])], ALL],
  ['no NIC', [{ name: 'eth1', type: 'ethernet', state: 'up' }, bridge('br-spare', 'eth1')], [], ['br-spare']],
  ["no link under an address of the node's own", [...SPARE, vlan('bond0', 5, ADDRESS)], [], OWN],
  [
    'addresses on and above the bridge',
    [bridge('br-spare', 'eth1', ADDRESS), vlan('br-spare', 5, ADDRESS)],
    [],
    ['br-spare', 'br-spare.5'],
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
