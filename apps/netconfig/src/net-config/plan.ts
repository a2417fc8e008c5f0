import { IpSet } from '@plinth/api-director';
import { introducedBy, listSome, type Outcome, ready, withReason } from '@plinth/conditions';
import type { Plan } from '@plinth/runtime';
import { resolveDemand } from '../demand/demand';
import { planNewMirrors } from '../ip-set/mirror';
import { overCapacity } from './capacity';
import type { Part } from './children';
import type { Inputs } from './gather';
import { type Layout, parseLayout } from './layout';
import { planAttachments } from './plan-attachments';
import { planMacs } from './plan-macs';
import { planNets } from './plan-nets';
import { retracts } from './publish';

/** No step needs another: a bridge that is not up yet, or a full pool, holds nothing else back. */
export function plan(inputs: Inputs): Plan {
  const { value: layout, problem } = parseLayout(inputs.config);
  const steps = problem ? [refuse(problem)] : planLayout(inputs, layout);
  return { steps, irreversible: steps.some(({ irreversible }) => irreversible) || retracts(inputs) };
}

const refuse = (problem: Outcome): Part => ({
  id: 'spec',
  outcome: introducedBy('nothing changes until the spec is corrected: ', problem),
});

function planLayout(given: Inputs, layout: Layout): Part[] {
  const tooLarge = overCapacity(given.config, layout, given.demand);
  const inputs =
    tooLarge.size > 0
      ? { ...given, demand: resolveDemand(given.demand.claims, given.nets, tooLarge) }
      : given;
  // An IPSet reports its own clashes. The other consumers' statuses are not ours to write.
  const refusals = [...inputs.demand.refusals].filter(
    ([claim]) => tooLarge.has(claim) || (!IpSet.is(claim.consumer) && claim.hosts?.length),
  );
  const { unknown } = layout.pins;
  return [
    ...planNets(inputs, layout),
    planMacs(inputs, layout),
    ...planAttachments(inputs, layout),
    ...planNewMirrors(
      inputs.ipSets,
      inputs.demand.claims.filter((claim) => !inputs.demand.refusals.has(claim)),
    ),
    ...refusals.map(([, refusal], index) => ({
      id: `refusal ${index}`,
      outcome: withReason('IPReservationError', refusal),
    })),
    ...(unknown.length > 0
      ? [
          {
            id: 'pins',
            outcome: ready('PinsIgnored', `static addresses on the unknown ${listSome(unknown)} are ignored`),
          },
        ]
      : []),
  ];
}
