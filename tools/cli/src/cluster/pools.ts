import { IpPool, Vino } from '@plinth/api-vino';
import type { Cluster } from './connect';

/** The IPPools in the namespace, and those that its Vinos draw on, which are in vino-bmh's runtime namespace. */
export async function poolsOf(cluster: Cluster, hasOrphans = false): Promise<IpPool[]> {
  const { scope } = cluster;
  if (scope === undefined || (!hasOrphans && (await cluster.list(Vino, scope)).length === 0))
    return cluster.list(IpPool, scope);
  // An entry that the original made names no owner, but starts with its Vino's namespace.
  const isOurs = ({ owner, allocatedTo }: IpPool['spec']['allocatedIPs'][number]) =>
    owner ? owner.startsWith(`${scope}/`) : allocatedTo.startsWith(`${scope}-`);
  return (await cluster.list(IpPool, undefined)).filter(
    ({ metadata, spec }) => metadata.namespace === scope || spec.allocatedIPs.some(isOurs),
  );
}
