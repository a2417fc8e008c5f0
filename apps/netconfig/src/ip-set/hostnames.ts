import type { Recorded } from '../demand/demand';
import type { DefaultedIpSet } from './gather';

export const isVip = ({ spec }: DefaultedIpSet): boolean => spec.vip || spec.serviceVIP;

/** The hosts that the set has named, less those in `spec.deletedHosts`. */
export function keptHostnames({ spec, status }: DefaultedIpSet): string[] {
  const retired = new Set(spec.deletedHosts);
  return Object.keys(status?.hosts ?? {}).filter((hostname) => !retired.has(hostname));
}

/**
 * The set's hosts: those that it has, then new ones with the lowest free numbers. A set that has named none yet,
 * as after a restore, starts from what the ledgers record for its role.
 */
export function hostnamesOf(set: DefaultedIpSet, recorded: readonly Recorded[]): string[] {
  const { roleName, hostCount, deletedHosts } = set.spec;
  const retired = new Set(deletedHosts);
  const base = roleName.toLowerCase();
  const ours = set.status?.hosts
    ? []
    : recorded.filter(({ role, hostname }) => role.toLowerCase() === base && !retired.has(hostname));
  const hostnames = new Set([
    ...keptHostnames(set),
    ...ours.filter(({ deleted }) => !deleted).map(({ hostname }) => hostname),
  ]);

  // If the ledgers came back before the set did, its hosts have been marked deleted meanwhile.
  const preserved = ours
    .map(({ hostname }) => hostname)
    .sort((a, b) => a.length - b.length || (a < b ? -1 : 1));
  const target = isVip(set) ? Math.min(hostCount, 1) : hostCount;
  for (const hostname of preserved) if (hostnames.size < target) hostnames.add(hostname);

  if (isVip(set)) return hostnames.size < target && !retired.has(base) ? [base] : [...hostnames];
  for (let number = 0; hostnames.size < target; number++) {
    if (!retired.has(`${base}-${number}`)) hostnames.add(`${base}-${number}`);
  }
  return [...hostnames];
}
