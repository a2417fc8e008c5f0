import type { Demand, Recorded, Request, Wants } from '../demand/demand';

export interface SortedLedger<Entry> {
  /** The hosts that this ledger is to serve, in order, each with its entry if it has one. */
  readonly wanted: readonly { readonly request: Request; readonly entry: Entry | undefined }[];
  /** The entries of all other hosts, as they are to be stored. */
  readonly others: readonly Entry[];
  /** Whether a host's entry was dropped or marked deleted. */
  readonly frees: boolean;
}

/**
 * Matches a ledger against the demand. An entry follows its hostname, also into another role. One that nobody
 * asks for any more stays as deleted if `preserve` is set, and is dropped otherwise.
 */
export function sortOut<Entry extends Recorded>(
  recorded: readonly Entry[],
  demand: Demand,
  wants: Wants,
  preserve: boolean,
): SortedLedger<Entry> {
  const requests = [...demand.requests.values()].filter(({ claim }) => wants(claim));
  const roles = new Map(requests.map(({ hostname, claim }) => [hostname, claim.role]));
  const fit = ({ hostname, role, deleted }: Entry) =>
    (deleted ? 0 : 2) + (roles.get(hostname) === role ? 1 : 0);
  const candidates = recorded.filter((entry) => roles.has(entry.hostname) && !demand.keeperOf(entry, wants));
  const matched = new Map(candidates.sort((a, b) => fit(a) - fit(b)).map((entry) => [entry.hostname, entry]));

  const rest = recorded.filter((entry) => matched.get(entry.hostname) !== entry);
  const departed = rest.filter((entry) => !demand.keeperOf(entry, wants));
  return {
    wanted: requests.map((request) => ({ request, entry: matched.get(request.hostname) })),
    others: [
      ...rest.filter((entry) => demand.keeperOf(entry, wants)),
      ...(preserve ? departed.map((entry) => ({ ...entry, deleted: true })) : []),
    ],
    frees: departed.some(({ deleted }) => !deleted || !preserve),
  };
}
