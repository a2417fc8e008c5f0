// Every pass works through all of a Vino's hosts while other Vinos wait.
import type { Vino } from '@plinth/api-vino';
import { refuse } from '../refusal';

const MAX_HOSTS = 2000;
const MAX_VALUES = 1_000_000;

/** Roughly how many fields and items there are. A long string counts for several. */
function valuesIn(value: object): number {
  const json = JSON.stringify(value);
  return json.split(/[,[{]/).length + Math.floor(json.length / 256);
}

export function checkScale({ spec: { networks = [], nodes: sets = [] } }: Vino, nodeCount: number): void {
  const vms = sets.reduce((sum, { count = 0 }) => sum + count, 0);
  const hosts = nodeCount * vms;
  if (hosts > MAX_HOSTS)
    refuse(`there would be ${hosts} hosts, and the limit is ${MAX_HOSTS}. Split the Vino`);

  // Each host's template gets its own copy of the networks and its set, which no step pays for.
  const ofSets = sets.reduce((sum, set) => sum + (set.count ?? 0) * valuesIn(set), 0);
  const values = nodeCount * (Math.max(vms, 1) * valuesIn(networks) + ofSets);
  if (values > MAX_VALUES)
    refuse(
      `the networks and sets come to ${values} values over all ${hosts} hosts, and the limit is ${MAX_VALUES}. ` +
        'Shorten their lists, or split the Vino',
    );
}
