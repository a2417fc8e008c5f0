import {
  controllerOf,
  hasLabels,
  isControlledBy,
  isLabelValue,
  type KubeObject,
  labelOf,
  nameOf,
} from '@plinth/api-kubernetes';
import { awaiting, type Outcome, stalled } from '@plinth/conditions';
import { GROUP } from './common';
import { labelledOwner, ownerSelector } from './labels';
import { NetConfig } from './network/net-config';

/** The controller reference decides. Without one, as across namespaces or after a restore, the owner labels do. */
export const isOwnedBy = (child: KubeObject, owner: KubeObject, controller: string): boolean =>
  controllerOf(child) ? isControlledBy(child, owner) : hasLabels(child, ownerSelector(owner, controller));

/** Whether an earlier object of `owner`'s name made `child`, and nothing is about to collect it. */
export function namesEarlierOwner(child: KubeObject, owner: KubeObject): boolean {
  const uid = labelOf(child, `${GROUP}/uid`);
  return !controllerOf(child) && uid !== undefined && uid !== owner.metadata.uid;
}

/** The name of the NetConfig that a Net or an attachment belongs to. */
export function netConfigOf(child: KubeObject): string | undefined {
  const reference = controllerOf(child);
  if (reference) return reference.kind === NetConfig.kind ? reference.name : undefined;
  return labelledOwner(child)?.name;
}

/** `object` has the name that we need, and is not ours to change. */
export function inTheWay(reason: string, object: KubeObject, otherwise: string): Outcome {
  const reference = controllerOf(object);
  const labelled = labelledOwner(object);
  const owner = reference
    ? `${reference.kind} ${reference.name}`
    : labelled && `${labelled.namespace}/${labelled.name}`;
  return stalled(reason, `${nameOf(object)} ${owner ? `belongs to ${owner}` : 'was made by someone else'}`, {
    remedy: `delete it, or ${otherwise}`,
    awaited: awaiting(object),
  });
}

/** An owner's name goes into its children's labels. */
export const nameProblems = (owner: KubeObject): Outcome[] =>
  isLabelValue(owner.metadata.name)
    ? []
    : [
        stalled('InvalidSpec', 'metadata.name is longer than the 63 characters that a label can hold', {
          field: 'metadata.name',
          remedy: 'use a shorter one',
        }),
      ];
