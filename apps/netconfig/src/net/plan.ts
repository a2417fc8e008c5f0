import {
  inTheWay,
  isOwnedBy,
  LABELS,
  nameProblems,
  NetAttachment,
  netConfigOf,
  notInstalled,
  ownerLabels,
} from '@plinth/api-director';
import { controllerOf, finalizersOf, hasLabels, isTerminating, nameOf } from '@plinth/api-kubernetes';
import { NetworkAttachmentDefinition } from '@plinth/api-node-network';
import {
  awaiting,
  done,
  listSome,
  type Outcome,
  problemsIn,
  stalled,
  summarize,
  waiting,
  withReason,
} from '@plinth/conditions';
import { apply, changeFinalizers, type Plan, remove, type Step } from '@plinth/runtime';
import { CONTROLLERS, FINALIZERS } from '../common/names';
import { waitingForHolders } from '../demand/demand';
import { parseAddressing } from '../ledger/addressing';
import { ipEntriesOf, sharedIpProblems } from '../ledger/ip-ledger';
import type { Definition, Inputs } from './gather';
import { renderDefinition } from './render';

const ERROR = 'OSNetError';
const WAITING = 'OSNetWaiting';

const only = (outcome: Outcome): Plan => ({ steps: [{ id: 'net', outcome }] });
const removeFinalizer = (live: NetworkAttachmentDefinition) =>
  changeFinalizers(NetworkAttachmentDefinition, live, { remove: [FINALIZERS.net] });

export function plan(inputs: Inputs): Plan {
  const { net, attachments, definitions, hasMultus } = inputs;
  const problems = [
    ...nameProblems(net),
    ...problemsIn(parseAddressing(net.spec, 'spec')),
    ...sharedIpProblems(ipEntriesOf(net)),
  ];
  if (problems.length > 0) return only(withReason(ERROR, summarize(problems)));

  const label = `${LABELS.attachKey}=${net.spec.attachConfiguration}`;
  // Two NetConfigs may use the same key.
  const siblings = attachments.filter((candidate) => netConfigOf(candidate) === netConfigOf(net));
  const [attachment, ...others] = (siblings.length > 0 ? siblings : attachments).filter(
    (candidate) => !isTerminating(candidate),
  );
  if (!attachment)
    return only(
      waiting(WAITING, `waiting for an ${NetAttachment.kind} with the label ${label}`, {
        field: 'spec.attachConfiguration',
      }),
    );
  if (others.length > 0)
    return only(
      stalled(ERROR, `${listSome([attachment, ...others].map(nameOf))} all have the label ${label}`, {
        remedy: 'keep it on one',
      }),
    );

  // The SR-IOV operator makes that network's definition itself.
  if (attachment.status?.attachType === 'sriov') return { steps: removeDefinitions(inputs) };
  const bridge = attachment.status?.bridgeName;
  if (!bridge)
    return only(
      waiting(WAITING, `waiting for ${nameOf(attachment)} to name its bridge`, {
        awaited: awaiting(attachment),
      }),
    );
  if (!hasMultus) return only(notInstalled(NetworkAttachmentDefinition, 'Multus'));
  return { steps: definitions.map((definition) => planDefinition(inputs, definition, bridge)) };
}

function planDefinition({ net }: Inputs, definition: Definition, bridge: string): Step {
  const { name: id, live } = definition;
  if (live && !isOwnedBy(live, net, CONTROLLERS.net))
    return { id, outcome: inTheWay(ERROR, live, 'rename the subnet') };
  if (live && isTerminating(live)) {
    return {
      id,
      writes: [removeFinalizer(live)],
      outcome: waiting(WAITING, `${nameOf(live)} was deleted, and is made again once it is gone`, {
        awaited: awaiting(live),
      }),
      failureReason: ERROR,
    };
  }
  return {
    id,
    writes: [apply(NetworkAttachmentDefinition, renderDefinition(net, definition, bridge), live)],
    outcome: done,
    failureReason: ERROR,
  };
}

function removeDefinitions({ net, definitions }: Inputs): Step[] {
  // The definitions serve as the Net's markers: an orphaning delete takes their owner off, and leaves its UID label.
  const isOrphaned = (live: NetworkAttachmentDefinition) =>
    finalizersOf(net).includes('orphan') ||
    (!controllerOf(live) && hasLabels(live, ownerLabels(net, CONTROLLERS.net)));
  return definitions.flatMap(({ name, live }) =>
    live && isOwnedBy(live, net, CONTROLLERS.net)
      ? {
          id: name,
          writes: [
            removeFinalizer(live),
            ...(isOrphaned(live) ? [] : [remove(NetworkAttachmentDefinition, live)]),
          ],
          outcome: done,
          failureReason: 'RemoveFinalizerError',
        }
      : [],
  );
}

export const planTeardown = (inputs: Inputs): Plan =>
  inputs.holders.length > 0
    ? only(waitingForHolders(inputs.holders))
    : { steps: removeDefinitions(inputs), irreversible: true };
