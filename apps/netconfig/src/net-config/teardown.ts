import { MacAddress, Net, NetAttachment, ownerLabels, type Reporting } from '@plinth/api-director';
import { hasLabels, isControlledBy, type Kind, nameOf } from '@plinth/api-kubernetes';
import {
  awaiting,
  findCondition,
  isCurrent,
  type Outcome,
  quoting,
  summarize,
  waiting,
} from '@plinth/conditions';
import { inOrder, type Plan, remove, type Step } from '@plinth/runtime';
import { CONTROLLERS } from '../common/names';
import { belongsTo } from '../common/ownership';
import { waitingForHolders } from '../demand/demand';
import { holdersOfNet } from '../ledger/ip-ledger';
import { holdersOfMacs } from '../ledger/mac-ledger';
import type { Inputs } from './gather';

const inWaitingState = (outcome: Outcome): Outcome => ({ ...outcome, state: 'Waiting' });

/** Nets go first and bridges after them. A MAC ledger left to the garbage collector could go under a successor's hosts. */
export function planTeardown({
  config,
  nets,
  attachments,
  macLedgers,
  demand,
  namespaceIsGoing,
}: Inputs): Plan {
  // A child with our labels and no reference was orphaned if the labels have our UID, and restored if not.
  const isRestored = (child: Reporting) =>
    belongsTo(child, config) && !hasLabels(child, ownerLabels(config, CONTROLLERS.netConfig));
  const ours = <T extends Reporting>(objects: readonly T[]) =>
    objects.filter((child) => isControlledBy(child, config) || isRestored(child));

  const holders = [
    ...ours(nets).flatMap((net) => holdersOfNet(demand, net)),
    ...holdersOfMacs(demand, ours(macLedgers)[0], nets),
  ];
  if (holders.length > 0 && !namespaceIsGoing)
    return { steps: [{ id: 'holders', outcome: inWaitingState(waitingForHolders(holders)) }] };
  return {
    steps: inOrder([
      removeAll(Net, ours(nets)),
      removeAll(NetAttachment, ours(attachments)),
      removeAll(MacAddress, ours(macLedgers)),
    ]),
    irreversible: true,
  };
}

function removeAll(kind: Kind, children: readonly Reporting[]): Step {
  const waits = children.map((child) => {
    const cause = `deletion waits for ${nameOf(child)}`;
    const hasCauses =
      isCurrent(child) && findCondition(child.status?.conditions, 'Ready')?.status === 'False';
    return inWaitingState(
      hasCauses
        ? quoting(waiting, 'Deleting', child, `${cause}: `)
        : waiting('Deleting', cause, { awaited: awaiting(child) }),
    );
  });
  return {
    id: kind.plural,
    writes: children.map((child) => remove(kind, child)),
    outcome: summarize(waits),
    failureReason: 'RemoveFinalizerError',
  };
}
