import { textOf } from '@plinth/conditions';
import { baremetalSet, demandOf, vmSet } from '../../test/fixtures';
import { allocateMacs } from './allocate-macs';

const mac = (last, prefix = 'fa:16:3a') => `${prefix}:00:00:0${last}`;
const entry = (hostname, macs, more = {}) => ({
  role: 'Web',
  hostname,
  deleted: false,
  macs: new Map(Object.entries(macs)),
  ...more,
});
const pin = (hostname, address, physnet = 'dc') => ({ hostname, physnet, mac: address });

/** `draws` are the last bytes that the random source yields; it repeats the final one for ever. */
function allocate({ consumers, draws = [1, 2, 3, 4, 5, 6], ...input }) {
  const queue = [...draws];
  const randomBytes = () => Uint8Array.of(0, 0, queue.length > 1 ? queue.shift() : queue[0]);
  const defaults = {
    physnets: [{ name: 'dc', prefix: 'fa:16:3a' }],
    pins: [],
    recorded: [],
    preserve: true,
    published: new Map(),
    elsewhere: [],
  };
  const result = allocateMacs({ ...defaults, demand: demandOf(...consumers), randomBytes, ...input });
  const hosts = Object.fromEntries(
    result.entries.map(({ hostname, macs, deleted }) => [
      hostname,
      [...macs.values(), ...(deleted ? ['deleted'] : [])].join(' '),
    ]),
  );
  return { ...result, hosts };
}

test('two hosts that draw the same address in one pass get different ones', () => {
  expect(allocate({ consumers: [vmSet('Web', ['a', 'b'])], draws: [1, 1, 1, 2] }).hosts).toEqual({
    a: mac(1),
    b: mac(2),
  });
});

test("a draw avoids the ledger in any letter case, deleted hosts, pins, and the namespace's other ledgers", () => {
  const { hosts } = allocate({
    consumers: [vmSet('Web', ['old', 'new'])],
    recorded: [entry('old', { dc: mac(1).toUpperCase() }), entry('gone', { dc: mac(2) }, { deleted: true })],
    pins: [pin('absent', mac(3))],
    elsewhere: [pin('other', mac(4))],
  });
  expect(hosts).toEqual({ old: mac(1).toUpperCase(), gone: `${mac(2)} deleted`, new: mac(5) });
});

test("a pin on one physical network does not hide the host's drawn address on another", () => {
  const { hosts } = allocate({
    consumers: [vmSet('Web', ['a', 'b'])],
    physnets: ['dc', 'dc2'].map((name) => ({ name, prefix: 'fa:16:3a' })),
    recorded: [entry('a', { dc: mac(9), dc2: mac(1) })],
    pins: [pin('a', mac(9))],
  });
  expect(hosts).toEqual({ a: `${mac(9)} ${mac(1)}`, b: `${mac(2)} ${mac(3)}` });
});

test('a source that only repeats itself ends in an error, not in a loop or a duplicate', () => {
  expect(allocate({ consumers: [vmSet('Web', ['a', 'b'])], draws: [1] })).toMatchObject({
    hosts: { a: mac(1) },
    unserved: ['b on dc'],
  });
});

test('a new physical network serves live hosts, a removed one leaves listed hosts, and a new prefix moves nothing', () => {
  const { hosts } = allocate({
    consumers: [baremetalSet('Web', ['a', 'marked!', 'unborn!'], [])],
    physnets: [
      { name: 'dc', prefix: '02:00:00' },
      { name: 'added', prefix: '02:00:00' },
    ],
    recorded: ['a', 'marked', 'gone'].map((hostname, n) =>
      entry(hostname, { dc: mac(n), removed: mac(n, 'fa:16:3b') }),
    ),
  });
  expect(hosts).toEqual({
    a: `${mac(0)} ${mac(1, '02:00:00')}`,
    marked: `${mac(1)} deleted`,
    gone: `${mac(2)} ${mac(2, 'fa:16:3b')} deleted`,
  });
});

test('a pin moves its own host, but takes nothing from another slot', () => {
  const input = {
    consumers: [vmSet('Web', ['a', 'b'])],
    recorded: [entry('a', { dc: mac(1) }), entry('b', { dc: mac(2) })],
  };
  expect(allocate({ ...input, pins: [pin('a', mac(7))] })).toMatchObject({
    hosts: { a: mac(7), b: mac(2) },
    conflicts: [],
    irreversible: true,
  });
  expect(allocate({ ...input, pins: [pin('a', mac(2))] }).conflicts.map(textOf)).toEqual([
    expect.stringContaining('recorded for b on dc'),
  ]);
});
