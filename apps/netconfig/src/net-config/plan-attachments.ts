import { bridgeNameOf, inTheWay, LABELS, NetAttachment, netConfigOf } from '@plinth/api-director';
import { isTerminating, labelOf, nameOf } from '@plinth/api-kubernetes';
import { awaiting, listSome, stalled, waiting } from '@plinth/conditions';
import { apply, remove } from '@plinth/runtime';
import { belongsTo } from '../common/ownership';
import { holdersOfNet } from '../ledger/ip-ledger';
import { childOutcome, type Part, STEP, waitingFor, waitingForRemoval } from './children';
import type { Inputs } from './gather';
import type { Attachment, Layout } from './layout';
import { renderAttachment } from './render';

const REASONS = { waiting: 'OpenStackNetAttachCreated', error: 'OpenStackNetAttachCreateError' };

export function planAttachments(inputs: Inputs, layout: Layout): Part[] {
  const wanted = new Set(layout.attachments.map(({ name }) => name));
  const leftovers = inputs.attachments.filter(
    (live) => belongsTo(live, inputs.config) && !wanted.has(live.metadata.name),
  );
  return [
    ...layout.attachments.map((attachment) => planAttachment(inputs, attachment, leftovers)),
    ...leftovers.map((leftover) => planLeftover(inputs, layout, leftover)),
  ];
}

/** Whether both cannot exist at once: Nets find an attachment by its key, and a bridge has one policy. */
function displaces({ key, type, configuration }: Attachment, old: NetAttachment): boolean {
  const sameBridge =
    type === 'bridge' && bridgeNameOf(configuration) === bridgeNameOf(old.spec.attachConfiguration);
  return labelOf(old, LABELS.attachKey) === key || sameBridge;
}

function planAttachment(
  { config, attachments }: Inputs,
  attachment: Attachment,
  leftovers: readonly NetAttachment[],
): Part {
  const id = STEP.attachment + attachment.name;
  const live = attachments.find(({ metadata }) => metadata.name === attachment.name);
  if (live && !belongsTo(live, config))
    return { id, outcome: inTheWay(REASONS.error, live, `rename the key ${attachment.key}`) };
  if (live && isTerminating(live)) return { id, outcome: childOutcome(live, REASONS) };
  const predecessor = live ? undefined : leftovers.find((old) => displaces(attachment, old));
  if (predecessor) return { id, outcome: waitingForRemoval(predecessor, REASONS) };
  const pending = waitingFor({ kind: NetAttachment.kind, name: attachment.name }, REASONS);
  return {
    id,
    writes: [apply(NetAttachment, renderAttachment(config, attachment), live)],
    outcome: live ? childOutcome(live, REASONS) : pending,
    ifChanged: pending,
    failureReason: REASONS.error,
  };
}

function planLeftover({ config, nets, demand }: Inputs, layout: Layout, leftover: NetAttachment): Part {
  const id = `leftover ${nameOf(leftover)}`;
  if (isTerminating(leftover)) return { id, outcome: childOutcome(leftover, REASONS) };
  const key = labelOf(leftover, LABELS.attachKey);
  const successor = layout.attachments.find((attachment) => displaces(attachment, leftover));
  const users = nets
    .filter((net) => belongsTo(net, config) || netConfigOf(net) === undefined)
    .filter(({ spec }) => spec.attachConfiguration === key || spec.attachConfiguration === successor?.key);
  const blockers = users.flatMap((net) =>
    belongsTo(net, config) ? (successor ? holdersOfNet(demand, net) : []) : [nameOf(net)],
  );
  if (blockers.length > 0) {
    const cause = `${nameOf(leftover)} is no longer in the spec, but is kept for ${listSome(blockers)}`;
    const remedy = `restore spec.attachConfigurations[${key ?? ''}], or move those off it`;
    return { id, outcome: stalled(REASONS.error, cause, { remedy, field: 'spec.attachConfigurations' }) };
  }
  const [user] = users;
  if (!successor && user) {
    const cause = `${nameOf(leftover)} goes after ${listSome(users.map(nameOf))}`;
    return { id, outcome: waiting(REASONS.waiting, cause, { awaited: awaiting(user) }) };
  }
  return {
    id,
    writes: [remove(NetAttachment, leftover)],
    outcome: waitingForRemoval(leftover, REASONS),
    failureReason: REASONS.error,
    irreversible: true,
  };
}
