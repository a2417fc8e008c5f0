import { hostMap, ipSet } from '../../test/fixtures';
import { hostnamesOf } from './hostnames';

const named = (set, ...hostnames) => ({ ...set, status: { hosts: hostMap(hostnames) } });
const ledger = (...hosts) =>
  hosts.map((text) => ({ role: 'Web', hostname: text.replace('!', ''), deleted: text.endsWith('!') }));

test.each([
  [
    'new hosts take the lowest free numbers',
    named(ipSet('Web', 3), 'web-1'),
    [],
    ['web-0', 'web-1', 'web-2'],
  ],
  [
    'a deleted name is not issued again',
    named(ipSet('Web', 2, { deletedHosts: ['web-0', 'web-2'] }), 'web-0', 'web-1'),
    [],
    ['web-1', 'web-3'],
  ],
  ['a lower count removes nothing', named(ipSet('Web', 0), 'web-0'), [], ['web-0']],
  ['a virtual IP has no number', ipSet('Redis', 1, { vip: true }), [], ['redis']],
  ['a virtual IP is one host at most', ipSet('Redis', 3, { serviceVIP: true }), [], ['redis']],
  ['a deleted virtual IP stays away', ipSet('Redis', 1, { vip: true, deletedHosts: ['redis'] }), [], []],
  [
    'a set without status takes back all its live hosts',
    ipSet('Web', 1),
    ledger('web-0!', 'web-4', 'web-7'),
    ['web-4', 'web-7'],
  ],
  [
    'and then as many deleted ones as it needs, lowest first',
    ipSet('Web', 2),
    ledger('web-10!', 'web-2!', 'web-3!'),
    ['web-2', 'web-3'],
  ],
  ["but none of another role's", ipSet('Db', 1), ledger('web-4'), ['db-0']],
  ['a set that has named its hosts ignores the ledger', named(ipSet('Web', 1)), ledger('web-4'), ['web-0']],
])('%s', (_name, set, recorded, expected) => {
  expect(hostnamesOf(set, recorded).sort()).toEqual(expected);
});
