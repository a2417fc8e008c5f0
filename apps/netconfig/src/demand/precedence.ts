import type { Net } from '@plinth/api-director';
import { byAge, groupBy, nameOf } from '@plinth/api-kubernetes';
import type { Claim, Host } from './claims';

export const roleKey = (role: string): string => role.toLowerCase();

const isShown = (host: Host) => Object.keys(host.shown).length > 0;

/** The live hosts that the ledgers record under a claim's role, on the subnets that it asks for. */
function recordedHosts(nets: readonly Net[]): (claim: Claim) => Set<string> {
  const roles = nets.flatMap(({ spec }) =>
    Object.entries(spec.roleReservations ?? {}).map(([role, { reservations }]) => ({
      role,
      subnet: spec.nameLower,
      reservations,
    })),
  );
  const byRole = groupBy(roles, ({ role }) => roleKey(role));
  return (claim) => {
    const ours = byRole.get(roleKey(claim.role))?.filter(({ subnet }) => claim.subnets.has(subnet)) ?? [];
    return new Set(
      ours.flatMap(({ reservations }) =>
        reservations.filter(({ deleted }) => !deleted).map(({ hostname }) => hostname),
      ),
    );
  };
}

function standingOf({ hosts, isOrphaned }: Claim, isRecorded: boolean): number {
  // Orphans run with their addresses, though no status shows them.
  const isUsed = hosts?.some(isShown) === true || (isOrphaned === true && isRecorded);
  return (isUsed ? 4 : 0) + (isRecorded ? 2 : 0) + (hosts ? 1 : 0);
}

export interface Precedence {
  /** The strongest first. */
  readonly ranked: readonly Claim[];
  /** The claims that ask for a role or a host which a stronger one has, and why. */
  readonly clashes: ReadonlyMap<Claim, string>;
}

/**
 * A role or a hostname belongs to whoever already has addresses under it, and otherwise to the oldest. Age alone
 * would not do: it has whole seconds, and a restore resets it. Each verdict rests on one pair of claims, so an IPSet
 * reaches the same one from its rivals alone.
 */
export function settlePrecedence(claims: readonly Claim[], nets: readonly Net[]): Precedence {
  const recordedFor = recordedHosts(nets);
  const weighed = claims.map((claim) => {
    const recorded = recordedFor(claim);
    const standing = standingOf(claim, recorded.size > 0);
    return { claim, recorded, standing };
  });
  weighed.sort((a, b) => b.standing - a.standing || byAge(a.claim.consumer, b.claim.consumer));

  // Weakest first, so that the strongest is entered into each map last, and stays.
  const rising = weighed.toReversed();
  const roleOwners = new Map(rising.map(({ claim }) => [roleKey(claim.role), claim]));
  const asked = rising.flatMap(({ claim }) =>
    (claim.hosts ?? []).map(({ hostname }) => [hostname, claim] as const),
  );
  const had = rising.flatMap(({ claim, recorded }) => {
    const presumed = roleOwners.get(roleKey(claim.role)) === claim ? [...recorded] : [];
    const hostnames = claim.hosts
      ?.filter((host) => isShown(host) || recorded.has(host.hostname))
      .map(({ hostname }) => hostname);
    return (hostnames ?? presumed).map((hostname) => [hostname, claim] as const);
  });
  const hostOwners = new Map([...asked, ...had]);

  const clashes = new Map<Claim, string>();
  const check = (claim: Claim, owner: Claim | undefined, what: string) => {
    if (!owner || owner === claim || clashes.has(claim)) return;
    const remedy = owner.isOrphaned ? ', or delete that once the orphaned hosts are gone' : '';
    clashes.set(
      claim,
      `${nameOf(claim.consumer)} asks for ${what}, which ${nameOf(owner.consumer)} has; use another role name${remedy}`,
    );
  };
  for (const claim of claims) check(claim, roleOwners.get(roleKey(claim.role)), `role ${claim.role}`);
  for (const [hostname, claim] of asked) check(claim, hostOwners.get(hostname), `host ${hostname}`);
  return { ranked: weighed.map(({ claim }) => claim), clashes };
}
