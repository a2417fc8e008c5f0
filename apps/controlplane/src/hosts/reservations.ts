import type { Net } from '@plinth/api-director';
import { groupBy, remembered } from '@plinth/api-kubernetes';

const byRole = remembered(({ spec }: Net) =>
  groupBy(Object.entries(spec.roleReservations ?? {}), ([role]) => role.toLowerCase()),
);

/** The live reservations that one subnet's ledger has under a role: the address of each hostname. */
export function liveReservations(net: Net, role: string): Map<string, string> {
  const reservations = (byRole(net).get(role.toLowerCase()) ?? []).flatMap(
    ([, { reservations }]) => reservations,
  );
  return new Map(reservations.filter(({ deleted }) => !deleted).map(({ hostname, ip }) => [hostname, ip]));
}
