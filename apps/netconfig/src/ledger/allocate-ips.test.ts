import { textOf } from '@plinth/conditions';
import { parseAddress } from '@plinth/ipam';
import { controlPlane, demandOf, subnet, vmSet } from '../../test/fixtures';
import { parseAddressing } from './addressing';
import { allocateIps } from './allocate-ips';

const entry = (hostname, ip, more = {}) => ({
  role: 'Web',
  hostname,
  ip,
  vip: false,
  serviceVIP: false,
  addToPredictableIPs: true,
  deleted: false,
  ...more,
});

function allocate({ consumers, fields = subnet('ctlplane', 0).ipv4, pins = {}, ...input }) {
  const pinned = new Map(Object.entries(pins).map(([hostname, ip]) => [hostname, parseAddress(ip)]));
  const result = allocateIps({
    subnet: { name: 'ctlplane', pins: pinned, ...parseAddressing(fields, 'spec').value },
    recorded: [],
    preserve: true,
    published: new Map(),
    elsewhere: [],
    demand: demandOf(...consumers),
    ...input,
  });
  return {
    ...result,
    hosts: Object.fromEntries(
      result.entries.map(({ hostname, ip, deleted }) => [hostname, deleted ? `${ip} deleted` : ip]),
    ),
  };
}

const v6 = { cidr: 'fd00::/64', allocationStart: 'fd00::100', allocationEnd: 'fd00::ffff:ffff:ffff:fffe' };

test.each([
  [
    'an address that ends in a zero byte is skipped',
    { fields: v6, consumers: [vmSet('Web', ['a'])] },
    { a: 'fd00::101' },
  ],
  [
    'a recorded address keeps its spelling, and is taken in every spelling',
    {
      fields: v6,
      consumers: [vmSet('Web', ['a', 'b'])],
      recorded: [entry('b', 'FD00:0::0101')],
      pins: { b: 'fd00::101' },
    },
    { a: 'fd00::102', b: 'FD00:0::0101' },
  ],
  [
    'an address that this pass frees is not issued in it',
    { consumers: [vmSet('Web', ['new'])], recorded: [entry('old', '10.0.0.10')], preserve: false },
    { new: '10.0.0.11' },
  ],
  [
    'a host keeps an address that the range no longer covers',
    { consumers: [vmSet('Web', ['a'])], recorded: [entry('a', '10.0.0.200')] },
    { a: '10.0.0.200' },
  ],
  [
    'a host that returns after its CIDR has changed gets a new address',
    { consumers: [vmSet('Web', ['a'])], recorded: [entry('a', '10.9.9.9', { deleted: true })] },
    { a: '10.0.0.10' },
  ],
  [
    'a host that returns does not take an address that an inherited ledger gave away',
    {
      consumers: [vmSet('Web', ['a', 'b'])],
      recorded: [entry('a', '10.0.0.10', { deleted: true }), entry('b', '10.0.0.10')],
    },
    { a: '10.0.0.11', b: '10.0.0.10' },
  ],
  [
    "a consumer without status leaves its role's entries as they are",
    {
      consumers: [vmSet('Web', undefined, [])],
      recorded: [entry('a', '10.0.0.10'), entry('b', '10.0.0.11', { deleted: true })],
      preserve: false,
    },
    { a: '10.0.0.10', b: '10.0.0.11 deleted' },
  ],
  [
    'a control plane without status keeps its default service VIPs too',
    {
      consumers: [controlPlane()],
      recorded: [entry('redis', '10.0.0.10', { role: 'Redis' })],
      preserve: false,
    },
    { redis: '10.0.0.10' },
  ],
  [
    'what an overlapping subnet holds is not issued',
    { consumers: [vmSet('Web', ['a'])], elsewhere: [{ hostname: 'x', address: parseAddress('10.0.0.10') }] },
    { a: '10.0.0.11' },
  ],
  [
    'a published address that the ledger lost is taken back before any is issued',
    {
      consumers: [vmSet('Web', ['a', 'b'])],
      published: new Map([['b', '10.0.0.10/24']]),
    },
    { a: '10.0.0.11', b: '10.0.0.10' },
  ],
  [
    'also for a consumer that has no status',
    { consumers: [vmSet('Db'), vmSet('Web', ['a'])], published: new Map([['db-0', '10.0.0.10/24']]) },
    { a: '10.0.0.11', 'db-0': '10.0.0.10' },
  ],
  [
    'and for one that is refused',
    { consumers: [vmSet('Web', ['a']), vmSet('WEB', ['b'])], published: new Map([['b', '10.0.0.10/24']]) },
    { a: '10.0.0.11', b: '10.0.0.10' },
  ],
  [
    'and when an older ledger gives the address to a host that has left',
    {
      consumers: [vmSet('Web', ['a'])],
      recorded: [entry('old', '10.0.0.10')],
      published: new Map([['a', '10.0.0.10/24']]),
    },
    { a: '10.0.0.10' },
  ],
  [
    'a first status with nothing but conditions frees nothing',
    {
      consumers: [{ ...vmSet('Web'), status: { conditions: [] } }],
      recorded: [entry('a', '10.0.0.10')],
      preserve: false,
    },
    { a: '10.0.0.10' },
  ],
  [
    'a rival for the role does not free a subnet that only the consumer without status is on',
    {
      consumers: [vmSet('Web'), vmSet('WEB', ['b'], ['storage'])],
      recorded: [entry('a', '10.0.0.10')],
      preserve: false,
    },
    { a: '10.0.0.10' },
  ],
  [
    'a shared address is settled by pinning one host away',
    {
      consumers: [vmSet('Web', ['a', 'b'])],
      recorded: [entry('a', '10.0.0.10'), entry('b', '10.0.0.10')],
      pins: { b: '10.0.0.5' },
    },
    { a: '10.0.0.10', b: '10.0.0.5' },
  ],
])('%s', (_name, input, hosts) => {
  expect(allocate(input)).toEqual(expect.objectContaining({ hosts, conflicts: [], unserved: [] }));
});

test('an address that a consumer still shows is not issued to another host', () => {
  const leaving = vmSet('Old', ['old'], []);
  leaving.status.vmHosts.old.ipaddresses = { ctlplane: '10.0.0.10/24' };
  expect(allocate({ consumers: [leaving, vmSet('Web', ['a'])] }).hosts).toEqual({ a: '10.0.0.11' });
});

test('a host keeps its address when its role is renamed', () => {
  const { entries } = allocate({ consumers: [vmSet('Front', ['a'])], recorded: [entry('a', '10.0.0.42')] });
  expect(entries).toEqual([entry('a', '10.0.0.42', { role: 'Front' })]);
});

test('a ledger that gives two hosts one address is a conflict that names both', () => {
  const { conflicts } = allocate({
    consumers: [vmSet('Web', ['a', 'b'])],
    recorded: [entry('a', '10.0.0.10'), entry('b', '10.0.0.10')],
  });
  expect(conflicts.map(textOf)).toEqual([expect.stringContaining('10.0.0.10 is recorded for a and b')]);
});

test.each([
  ['adding a host', { consumers: [vmSet('Web', ['a', 'b'])] }, false],
  ['marking a host deleted', { consumers: [] }, true],
  ['moving a host', { consumers: [vmSet('Web', ['a'])], pins: { a: '10.0.0.5' } }, true],
])('only a change that cannot be undone asks for fresh reads: %s', (_name, input, irreversible) => {
  expect(allocate({ recorded: [entry('a', '10.0.0.10')], ...input }).irreversible).toBe(irreversible);
});
