import type { Net } from '@plinth/api-director';
import { groupBy, remembered } from '@plinth/api-kubernetes';
import { byHostname, ipEntriesOf } from './ip-ledger';

/** A Net's entries by what a set looks them up by, so that a set's pass does not grow with the other sets. */
export const ledgerIndexOf = remembered((net: Net) => {
  const entries = ipEntriesOf(net);
  const hosts = byHostname(entries);
  return {
    hosts,
    ips: new Set([...hosts.values()].map(({ ip }) => ip)),
    /** By the role in lower case. */
    roles: groupBy(entries, ({ role }) => role.toLowerCase()),
    /** Unlike `hosts`, with every entry of a host that an old ledger has under two roles. */
    allOfHost: groupBy(entries, ({ hostname }) => hostname),
  };
});
