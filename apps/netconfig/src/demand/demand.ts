import { clientRole, Net } from '@plinth/api-director';
import { groupBy, nameOf } from '@plinth/api-kubernetes';
import { listSome, type Outcome, waiting } from '@plinth/conditions';
import type { Reader } from '@plinth/runtime';
import { type Claim, claimsOf, type Host, readConsumers } from './claims';
import { roleKey, settlePrecedence } from './precedence';

export interface Request extends Host {
  readonly claim: Claim;
}

/** A ledger entry, as far as demand cares. */
export interface Recorded {
  readonly role: string;
  readonly hostname: string;
  readonly deleted: boolean;
}

/** What a namespace's consumers ask for, with their clashes settled. */
export interface Demand {
  /** In the order in which they are served. */
  readonly claims: readonly Claim[];
  /** In the order of their precedence. */
  readonly ranked: readonly Claim[];
  /** The hosts to serve, by hostname, in the order in which they get addresses. */
  readonly requests: ReadonlyMap<string, Request>;
  /** Claims that get nothing new, and why. They lose nothing either. */
  readonly refusals: ReadonlyMap<Claim, Outcome>;
  /** The claim for whose sake an entry must stay as it is: one that was refused, or has yet to name its hosts. */
  keeperOf(entry: Pick<Recorded, 'role' | 'hostname'>, wants: Wants): Claim | undefined;
  /** The claim of a host that a status shows and no ledger records. It may be one that has yet to name its hosts. */
  claimantOf(hostname: string, wants: Wants): Claim | undefined;
}

/** Which ledger is meant: a subnet's, or the MAC ledger. */
export type Wants = (claim: Claim) => boolean;
export const wantsSubnet =
  (subnet: string): Wants =>
  (claim) =>
    claim.subnets.has(subnet);
export const wantsMacs: Wants = (claim) => claim.wantsMacs;

export async function readDemand(read: Reader, namespace: string | undefined): Promise<Demand> {
  const [consumers, nets] = await Promise.all([
    readConsumers(read, namespace),
    read.list(Net, { namespace }),
  ]);
  return resolveDemand(claimsOf(consumers), nets);
}

export function resolveDemand(
  claims: readonly Claim[],
  nets: readonly Net[],
  alsoRefused: ReadonlyMap<Claim, Outcome> = new Map(),
): Demand {
  const { ranked, clashes } = settlePrecedence(claims, nets);
  const refusals = new Map([...alsoRefused, ...clashes]);
  const requests = new Map<string, Request>();
  const refusedHosts = new Map<string, Claim>();
  for (const claim of claims) {
    for (const host of claim.hosts ?? []) {
      if (refusals.has(claim)) refusedHosts.set(host.hostname, claim);
      else requests.set(host.hostname, { ...host, claim });
    }
  }
  const undecided = groupBy(
    ranked
      .filter(({ hosts }) => !hosts)
      .flatMap((claim) => [claim.role, ...(claim.possibleRoles ?? [])].map((role) => ({ role, claim }))),
    ({ role }) => roleKey(role),
  );
  const served = new Map(
    claims
      .filter((claim) => claim.hosts && !refusals.has(claim))
      .map((claim) => [roleKey(claim.role), claim]),
  );

  function keeperOf(
    { role, hostname }: Pick<Recorded, 'role' | 'hostname'>,
    wants: Wants,
  ): Claim | undefined {
    const refused = refusedHosts.get(hostname);
    const request = requests.get(hostname);
    if (refused && (!request || (wants(refused) && !wants(request.claim)))) return refused;
    const owner = served.get(roleKey(role));
    // Where a rival has the role, only the ledgers that the rival has no use for are kept.
    return undecided.get(roleKey(role))?.find(({ claim }) => !owner || (wants(claim) && !wants(owner)))
      ?.claim;
  }

  function claimantOf(hostname: string, wants: Wants): Claim | undefined {
    const known = [requests.get(hostname)?.claim, refusedHosts.get(hostname)].flatMap((claim) => claim ?? []);
    if (known.length > 0) return known.find(wants);
    // Hosts are named after their role, and a client's after the client.
    const stem = hostname.replace(/-\d+$/, '');
    return [hostname, stem, clientRole(stem)].flatMap((role) => keeperOf({ role, hostname }, wants) ?? [])[0];
  }

  return { claims, ranked, requests, refusals, keeperOf, claimantOf };
}

/** Gives a function that narrows the demand to the claims which ask for a subnet, or show an address on it. */
export function demandBySubnet(demand: Demand): (subnet: string) => Demand {
  const touches = demand.claims.flatMap((claim) => {
    const subnets = new Set(claim.subnets);
    for (const { shown, held } of claim.hosts ?? [])
      for (const subnet of [...Object.keys(shown), ...Object.keys(held)]) subnets.add(subnet);
    return [...subnets].map((subnet) => ({ subnet, claim }));
  });
  const bySubnet = groupBy(touches, ({ subnet }) => subnet);
  const requestsOf = groupBy(demand.requests, ([, { claim }]) => claim);
  return (subnet) => {
    const claims = bySubnet.get(subnet)?.map(({ claim }) => claim) ?? [];
    return { ...demand, claims, requests: new Map(claims.flatMap((claim) => requestsOf.get(claim) ?? [])) };
  };
}

/** The claim that a live entry still serves, if any does. */
export function holderOf(demand: Demand, entry: Recorded, wants: Wants): Claim | undefined {
  if (entry.deleted) return undefined;
  const claim = demand.requests.get(entry.hostname)?.claim;
  return claim && wants(claim) ? claim : demand.keeperOf(entry, wants);
}

/** The names of the consumers that a ledger's live entries serve. */
export function holdersOf(
  demand: Demand,
  entries: readonly Recorded[],
  wants: Wants,
  counts: Wants = () => true,
): string[] {
  const claims = new Set(entries.flatMap((entry) => holderOf(demand, entry, wants) ?? []));
  return [...claims].filter(counts).map(({ consumer }) => nameOf(consumer));
}

export const waitingForHolders = (holders: readonly string[]): Outcome =>
  waiting(
    'AddressesInUse',
    `deletion waits for the hosts of ${listSome(holders)}, which still have addresses here`,
    { remedy: 'delete those, or take their hosts off' },
  );
