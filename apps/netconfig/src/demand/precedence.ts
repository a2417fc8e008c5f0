import type { Net } from '@plinth/api-director';
import { byAge, groupBy, nameOf, remembered } from '@plinth/api-kubernetes';
import { awaiting, type Outcome, stalled } from '@plinth/conditions';
import type { Claim, Host } from './claims';

export const roleKey = (role: string): string => role.toLowerCase();

const isShown = (host: Host) => Object.keys(host.shown).length > 0;

const reservationsByRole = remembered(({ spec }: Net) =>
  groupBy(Object.entries(spec.roleReservations ?? {}), ([role]) => roleKey(role)),
);

/** The live hosts that a ledger records under a role. */
export const recordedUnder = (net: Net, role: string): string[] =>
  (reservationsByRole(net).get(roleKey(role)) ?? []).flatMap(([, { reservations }]) =>
    reservations.filter(({ deleted }) => !deleted).map(({ hostname }) => hostname),
  );

/** The same for a claim's role, on the subnets that it asks for. */
function recordedHosts(nets: readonly Net[]): (claim: Claim) => Set<string> {
  const bySubnet = groupBy(nets, ({ spec }) => spec.nameLower);
  return ({ role, subnets }) =>
    new Set(
      [...subnets].flatMap((subnet) => bySubnet.get(subnet) ?? []).flatMap((net) => recordedUnder(net, role)),
    );
}

/** A claim, and the facts that decide its precedence. */
interface Contender {
  readonly claim: Claim;
  /** The live hosts that the ledgers record under its role. */
  readonly recorded: ReadonlySet<string>;
}

// Orphans run with their addresses, though no status shows them.
const usesAddresses = ({ claim, recorded }: Contender) =>
  claim.hosts?.some(isShown) === true || (claim.isOrphaned === true && recorded.size > 0);

/** The most important first. */
const CRITERIA: readonly ((contender: Contender) => boolean)[] = [
  usesAddresses,
  ({ recorded }) => recorded.size > 0,
  ({ claim }) => claim.hosts !== undefined,
];

function byPrecedence(a: Contender, b: Contender): number {
  const deciding = CRITERIA.find((holds) => holds(a) !== holds(b));
  if (deciding) return deciding(a) ? -1 : 1;
  return byAge(a.claim.consumer, b.claim.consumer);
}

/** For each key, the first of `contenders` that has it. */
function firstByKey(
  contenders: readonly Contender[],
  keysOf: (contender: Contender) => readonly string[],
): Map<string, Claim> {
  const owners = new Map<string, Claim>();
  for (const contender of contenders)
    for (const key of keysOf(contender)) if (!owners.has(key)) owners.set(key, contender.claim);
  return owners;
}

const hostnamesOf = (hosts: readonly Host[] = []) => hosts.map(({ hostname }) => hostname);

function clash(claim: Claim, owner: Claim, what: string): Outcome {
  const otherwise = owner.isOrphaned ? ', or delete that once the orphaned hosts are gone' : '';
  const cause = `${nameOf(claim.consumer)} asks for ${what}, which ${nameOf(owner.consumer)} has`;
  return stalled('DuplicateRoleName', cause, {
    remedy: `use another role name${otherwise}`,
    awaited: awaiting(owner.consumer),
  });
}

export interface Precedence {
  /** The strongest first. */
  readonly ranked: readonly Claim[];
  /** The claims that ask for a role or a host which a stronger one has, and why. */
  readonly clashes: ReadonlyMap<Claim, Outcome>;
}

/**
 * A role or a hostname belongs to whoever already has addresses under it, and otherwise to the oldest. Age alone
 * would not do: it has whole seconds, and a restore resets it. Each verdict rests on one pair of claims, so an IPSet
 * reaches the same one from its rivals alone.
 */
export function settlePrecedence(claims: readonly Claim[], nets: readonly Net[]): Precedence {
  const recordedFor = recordedHosts(nets);
  const contenders = claims.map((claim) => ({ claim, recorded: recordedFor(claim) })).sort(byPrecedence);
  const roleOwners = firstByKey(contenders, ({ claim }) => [roleKey(claim.role)]);

  /** The hosts that have addresses. A role's owner that has yet to name its hosts has all that are recorded. */
  const hostsInUse = ({ claim, recorded }: Contender): string[] => {
    if (claim.hosts)
      return hostnamesOf(claim.hosts.filter((host) => isShown(host) || recorded.has(host.hostname)));
    return roleOwners.get(roleKey(claim.role)) === claim ? [...recorded] : [];
  };
  const users = firstByKey(contenders, hostsInUse);
  const askers = firstByKey(contenders, ({ claim }) => hostnamesOf(claim.hosts));

  const clashes = new Map<Claim, Outcome>();
  const check = (claim: Claim, owner: Claim | undefined, what: string) => {
    if (owner && owner !== claim && !clashes.has(claim)) clashes.set(claim, clash(claim, owner, what));
  };
  for (const claim of claims) check(claim, roleOwners.get(roleKey(claim.role)), `role ${claim.role}`);
  for (const { claim } of contenders)
    for (const hostname of hostnamesOf(claim.hosts))
      check(claim, users.get(hostname) ?? askers.get(hostname), `host ${hostname}`);
  return { ranked: contenders.map(({ claim }) => claim), clashes };
}
