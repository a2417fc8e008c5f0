import {
  controllerOf,
  hasLabels,
  isLabelValue,
  type KubeObject,
  labelOf,
  nameOf,
} from '@plinth/api-kubernetes';
import { type Outcome, stalled } from '@plinth/conditions';
import { GROUP } from './common';
import { labelledOwner, ownerSelector } from './labels';
import { NetConfig } from './network/net-config';

/** Whether `child`'s controller reference names `owner`. The UID does not count: a restore changes it. */
export function refersTo(child: KubeObject, owner: KubeObject): boolean {
  const reference = controllerOf(child);
  return reference?.kind === owner.kind && reference.name === owner.metadata.name;
}

/** The controller reference decides. Without one, as across namespaces or after a restore, the owner labels do. */
export const isOwnedBy = (child: KubeObject, owner: KubeObject, controller: string): boolean =>
  controllerOf(child) ? refersTo(child, owner) : hasLabels(child, ownerSelector(owner, controller));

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
  return stalled(
    reason,
    `${nameOf(object)} ${owner ? `belongs to ${owner}` : 'was made by someone else'}; delete it, or ${otherwise}`,
  );
}

/** An owner's name goes into its children's labels. */
export const nameProblems = (owner: KubeObject): string[] =>
  isLabelValue(owner.metadata.name)
    ? []
    : ['metadata.name is longer than the 63 characters that a label can hold; use a shorter one'];
