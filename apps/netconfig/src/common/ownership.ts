import { labelledOwner, NetConfig, ownerLabels, ownerSelector } from '@plinth/api-director';
import {
  controllerOf,
  controllerReference,
  hasLabels,
  isLabelValue,
  type KubeObject,
  type Labels,
  nameOf,
  type ObjectMeta,
} from '@plinth/api-kubernetes';
import { type Outcome, stalled } from '@plinth/conditions';
import { CONTROLLERS } from './names';

/** Whether `child`'s controller reference names `owner`. The UID does not count: a restore changes it. */
export function refersTo(child: KubeObject, owner: KubeObject): boolean {
  const reference = controllerOf(child);
  return reference?.kind === owner.kind && reference.name === owner.metadata.name;
}

/** The controller reference decides. Without one, as across namespaces or after a restore, the owner labels do. */
export const isOwnedBy = (child: KubeObject, owner: KubeObject, controller: string): boolean =>
  controllerOf(child) ? refersTo(child, owner) : hasLabels(child, ownerSelector(owner, controller));

export const belongsTo = (child: KubeObject, config: NetConfig): boolean =>
  isOwnedBy(child, config, CONTROLLERS.netConfig);

/** The name of the NetConfig that a Net or an attachment belongs to. */
export function netConfigOf(child: KubeObject): string | undefined {
  const reference = controllerOf(child);
  if (reference) return reference.kind === NetConfig.kind ? reference.name : undefined;
  return labelledOwner(child)?.name;
}

/** The metadata of a child in its owner's namespace. */
export function childMetadata(
  owner: KubeObject,
  child: { name: string; controller: string; finalizer: string; labels?: Labels },
): ObjectMeta {
  return {
    name: child.name,
    namespace: owner.metadata.namespace,
    labels: { ...ownerLabels(owner, child.controller), ...child.labels },
    ownerReferences: [controllerReference(owner)],
    finalizers: [child.finalizer],
  };
}

/** `object` has the name that we need, and is not ours to change. */
export function inTheWay(reason: string, object: KubeObject, otherwise: string): Outcome {
  const [reference, labelled] = [controllerOf(object), labelledOwner(object)];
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
