import { byAge, nameOf } from '@plinth/api-kubernetes';
import { listSome, type Outcome, waiting } from '@plinth/conditions';
import type { Reader } from '@plinth/runtime';
import { type Claim, claimsOf, type Host, readConsumers } from './claims';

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
  readonly claims: readonly Claim[];
  /** The hosts to serve, by hostname, in the order in which they get addresses. */
  readonly requests: ReadonlyMap<string, Request>;
  /** Claims that get nothing new, and why. They lose nothing either. */
  readonly refusals: ReadonlyMap<Claim, string>;
  /** The claim for whose sake an entry must stay as it is: one that was refused, or has yet to name its hosts. */
  keeperOf(entry: Pick<Recorded, 'role' | 'hostname'>): Claim | undefined;
}

/** Which ledger is meant: a subnet's, or the MAC ledger. */
export type Wants = (claim: Claim) => boolean;
export const wantsSubnet =
  (subnet: string): Wants =>
  (claim) =>
    claim.subnets.has(subnet);
export const wantsMacs: Wants = (claim) => claim.wantsMacs;

const roleKey = (role: string) => role.toLowerCase();
const isServed = (host: Host) => Object.keys(host.shown).length > 0;

export async function readDemand(read: Reader, namespace: string | undefined): Promise<Demand> {
  return resolveDemand(claimsOf(await readConsumers(read, namespace)));
}

export function resolveDemand(
  claims: readonly Claim[],
  alsoRefused: ReadonlyMap<Claim, string> = new Map(),
): Demand {
  const refusals = new Map([...alsoRefused, ...findClashes(claims)]);
  const requests = new Map<string, Request>();
  const keptHosts = new Map<string, Claim>();
  const keptRoles = new Map<string, Claim>();
  for (const claim of claims) {
    if (!claim.hosts)
      for (const role of [claim.role, ...(claim.possibleRoles ?? [])]) keptRoles.set(roleKey(role), claim);
    for (const host of claim.hosts ?? []) {
      if (refusals.has(claim)) keptHosts.set(host.hostname, claim);
      else requests.set(host.hostname, { ...host, claim });
    }
  }
  for (const claim of claims) if (claim.hosts && !refusals.has(claim)) keptRoles.delete(roleKey(claim.role));
  for (const hostname of requests.keys()) keptHosts.delete(hostname);
  return {
    claims,
    requests,
    refusals,
    keeperOf: ({ role, hostname }) => keptHosts.get(hostname) ?? keptRoles.get(roleKey(role)),
  };
}

/**
 * A role or a hostname belongs to whoever already has addresses under it, and otherwise to the oldest. Age alone
 * would not do: it has whole seconds, and a restore resets it.
 */
export function byPrecedence(claims: readonly Claim[]): Claim[] {
  const standing = new Map(
    claims.map((claim) => [claim, claim.hosts ? (claim.hosts.some(isServed) ? 2 : 1) : 0]),
  );
  return claims.toSorted(
    (a, b) => (standing.get(b) ?? 0) - (standing.get(a) ?? 0) || byAge(a.consumer, b.consumer),
  );
}

/** Each verdict rests on one pair of claims, so an IPSet reaches the same one from its rivals alone. */
function findClashes(claims: readonly Claim[]): Map<Claim, string> {
  // Reversed, so that the claim with precedence is entered last and stays.
  const ranked = byPrecedence(claims).reverse();
  const hosts = ranked.flatMap((claim) => (claim.hosts ?? []).map((host) => ({ claim, host })));
  const roleOwners = new Map(ranked.map((claim) => [roleKey(claim.role), claim]));
  const hostOwners = new Map(
    [...hosts, ...hosts.filter(({ host }) => isServed(host))].map(({ claim, host }) => [
      host.hostname,
      claim,
    ]),
  );

  const clashes = new Map<Claim, string>();
  const check = (claim: Claim, owner: Claim | undefined, what: string) => {
    if (!owner || owner === claim || clashes.has(claim)) return;
    clashes.set(
      claim,
      `${nameOf(claim.consumer)} asks for ${what}, which ${nameOf(owner.consumer)} has; use another role name`,
    );
  };
  for (const claim of claims) check(claim, roleOwners.get(roleKey(claim.role)), `role ${claim.role}`);
  for (const { claim, host } of hosts) check(claim, hostOwners.get(host.hostname), `host ${host.hostname}`);
  return clashes;
}

/** The claim that a live entry still serves, if any does. */
export function holderOf(demand: Demand, entry: Recorded, wants: Wants): Claim | undefined {
  if (entry.deleted) return undefined;
  const claim = demand.requests.get(entry.hostname)?.claim;
  return claim && wants(claim) ? claim : demand.keeperOf(entry);
}

/** The names of the consumers that a ledger's live entries serve. */
export function holdersOf(demand: Demand, entries: readonly Recorded[], wants: Wants): string[] {
  const claims = new Set(entries.flatMap((entry) => holderOf(demand, entry, wants) ?? []));
  return [...claims].map(({ consumer }) => nameOf(consumer));
}

export const waitingForHolders = (holders: readonly string[]): Outcome =>
  waiting(
    'AddressesInUse',
    `deletion waits for the hosts of ${listSome(holders)}, which still have addresses here; delete those, or take their hosts off`,
  );
