import { textOf } from '@plinth/conditions';
import { leftOf, planBridge, planBridgeRemoval } from './bridge';

const link = (name, fields = {}) => ({
  name,
  isBridge: false,
  isUp: true,
  mtu: 1500,
  addresses: [],
  ...fields,
});
const bridge = (fields = {}) => link('br', { isBridge: true, ...fields });
const spec = (fields = {}) => ({ name: 'br', addresses: ['10.0.0.1/24'], dhcp: [], ...fields });
const lines = (commands) => commands.map((command) => command.join(' '));

test('a new bridge gets its MAC, uplink and address, and a second pass changes nothing', () => {
  const wanted = spec({ mac: '02:00:00:00:00:01', uplink: 'e1' });
  const { make, state } = planBridge(wanted, undefined, [link('e1')], 'n').value;
  expect(lines(make)).toEqual([
    'link add name br address 02:00:00:00:00:01 type bridge',
    'link set dev e1 master br up',
    'link set dev br mtu 1500 up',
    'address add 10.0.0.1/24 dev br',
  ]);
  const links = [link('e1', { master: 'br' }), bridge({ addresses: ['10.0.0.1/24'] })];
  expect(planBridge(wanted, state, links, 'n').value).toEqual({ undo: [], make: [], state });
  expect(lines(planBridgeRemoval(state, links))).toEqual(['link delete dev br']);
});

test.each([
  [[link('e1', { hasDefaultRoute: true })], 'e1 has the default route of node n'],
  [[link('e1', { addresses: ['192.0.2.1/24'] })], 'e1 has the address 192.0.2.1/24 of node n'],
  [[link('e1', { master: 'bond0' })], 'e1 is a part of bond0'],
  [[], 'e1 does not exist'],
  [[link('e1'), link('br')], 'br on node n is not a bridge'],
  [[link('e1'), link('e0', { addresses: ['10.0.9.9/16'] })], 'e0 on node n has 10.0.9.9/16'],
])('the links %j are left alone', (links, cause) => {
  expect(textOf(planBridge(spec({ uplink: 'e1' }), undefined, links, 'n').problem)).toContain(cause);
});

test("someone else's bridge loses only what the agent added", () => {
  const wanted = spec({ addresses: ['10.0.0.1/24', '10.1.0.1/24'], uplink: 'e1', mtu: 9000 });
  const port = link('e1', { master: 'br' });
  const { make, state } = planBridge(
    wanted,
    undefined,
    [port, bridge({ addresses: ['10.0.0.1/24'] })],
    'n',
  ).value;
  expect(lines(make)).toEqual(['address add 10.1.0.1/24 dev br']);
  expect(lines(planBridgeRemoval(state, [port, bridge({ addresses: wanted.addresses })]))).toEqual([
    'address delete 10.1.0.1/24 dev br',
  ]);
});

test('a bridge that something else has joined stays, without its address', () => {
  const { state } = planBridge(spec(), undefined, [], 'n').value;
  const links = [bridge({ addresses: ['10.0.0.1/24'] }), link('veth', { master: 'br' })];
  expect(lines(planBridgeRemoval(state, links))).toEqual(['address delete 10.0.0.1/24 dev br']);
});

test('a bridge that is left with VMs on it gives up only what its successor is to have', () => {
  const old = spec({ addresses: ['10.0.0.1/24', '10.1.0.1/24'], uplink: 'e1' });
  expect(leftOf(old, [spec({ name: 'new', uplink: 'e1' })])).toEqual(spec({ addresses: ['10.1.0.1/24'] }));
  expect(leftOf(old, [])).toEqual(old);
});

test('a first-generation bridge is waited for', () => {
  expect(planBridge(spec({ existing: true }), undefined, [], 'n').problem).toMatchObject({ kind: 'waiting' });
});
