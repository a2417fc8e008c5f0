// The part of a namespace's demand that bears on one set, read so that no other consumer's progress wakes it.
import {
  consumerOwnerOf,
  type IpSet,
  isConsumersIpSet,
  labelledOwner,
  namesRoles,
  Net,
} from '@plinth/api-director';
import { ConfigMap, own } from '@plinth/api-kubernetes';
import { isOwnerless, type Reader } from '@plinth/runtime';
import { BY_CLAIM, type Claim, CLAIM_KEY, claimsOf, readConsumers } from '../demand/claims';
import { type Demand, resolveDemand } from '../demand/demand';
import { recordedUnder } from '../demand/precedence';
import { ledgerIndexOf } from '../ledger/ledger-index';

const namesOrphans = (marker: ConfigMap) => namesRoles(marker) && isOwnerless(marker);

/** The claims that have one of `keys`, and those of orphans. */
async function readClaims(
  read: Reader,
  namespace: string | undefined,
  keys: readonly string[],
): Promise<Claim[]> {
  // A marker stands for orphans only while its consumer is absent.
  const markers = await read.list(ConfigMap, { namespace, where: namesOrphans });
  const marked = markers.flatMap(({ data }) => [
    CLAIM_KEY.name(own(data, 'name') ?? ''),
    CLAIM_KEY.controlPlane,
  ]);
  return claimsOf(
    await readConsumers(read, namespace, { by: BY_CLAIM, keys: [...keys, ...marked] }, namesOrphans),
  );
}

/** For a set that repeats a consumer's request, that consumer's claims. For any other, its own and its rivals'. */
export async function readRivalry(set: IpSet, read: Reader): Promise<Pick<Demand, 'claims' | 'refusals'>> {
  const { namespace } = set.metadata;
  if (isConsumersIpSet(set)) {
    const { name = '' } = consumerOwnerOf(set) ?? labelledOwner(set) ?? {};
    return { claims: await readClaims(read, namespace, [CLAIM_KEY.name(name)]), refusals: new Map() };
  }
  const hostnames = Object.keys(set.status?.hosts ?? {});
  const role = set.spec.roleName.toLowerCase();
  // A consumer that has yet to name its hosts has those that the ledgers record under its role.
  const otherRolesIn = (net: Net) => {
    const entries = hostnames.flatMap((hostname) => ledgerIndexOf(net).allOfHost.get(hostname) ?? []);
    return [...new Set(entries.map((entry) => entry.role.toLowerCase()))].filter((other) => other !== role);
  };
  const contested = await read.list(Net, {
    namespace,
    where: (net) => otherRolesIn(net).length > 0,
    aspect: otherRolesIn,
  });
  const claims = await readClaims(read, namespace, [
    ...[role, ...contested.flatMap(otherRolesIn)].map(CLAIM_KEY.role),
    ...hostnames.map(CLAIM_KEY.host),
  ]);
  if (claims.length < 2) return { claims, refusals: new Map() };
  const nets = await read.list(Net, {
    namespace,
    where: ({ spec }) => claims.some(({ subnets }) => subnets.has(spec.nameLower)),
    aspect: (net) => [net.spec.nameLower, claims.map((claim) => recordedUnder(net, claim.role))],
  });
  return resolveDemand(claims, nets);
}
