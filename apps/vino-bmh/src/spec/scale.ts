// A Vino's size is limited, because every pass works through all its hosts.
import type { Vino } from '@plinth/api-vino';
import { type Outcome, stalled } from '@plinth/conditions';

const MAX_HOSTS = 2000;
const MAX_VALUES = 1_000_000;

/** Roughly how many fields and items there are. A long string counts for several. */
function valuesIn(value: object): number {
  const json = JSON.stringify(value);
  return json.split(/[,[{]/).length + Math.floor(json.length / 256);
}

export function scaleProblem(
  { spec: { networks = [], nodes: sets = [] } }: Vino,
  nodeCount: number,
): Outcome | undefined {
  const vms = sets.reduce((sum, { count = 0 }) => sum + count, 0);
  const hosts = nodeCount * vms;
  if (hosts > MAX_HOSTS)
    return stalled('TooLarge', `there would be ${hosts} hosts, and the limit is ${MAX_HOSTS}`, {
      remedy: 'split the Vino',
      field: 'spec.nodes',
    });

  // Each host's template gets its own copy of the networks and its set, which the budget of rendering steps does not count.
  const ofSets = sets.reduce((sum, set) => sum + (set.count ?? 0) * valuesIn(set), 0);
  const values = nodeCount * (Math.max(vms, 1) * valuesIn(networks) + ofSets);
  if (values <= MAX_VALUES) return undefined;
  const cause = `the networks and sets come to ${values} values over all ${hosts} hosts, and the limit is ${MAX_VALUES}`;
  return stalled('TooLarge', cause, { remedy: 'shorten their lists, or split the Vino' });
}
