import { ownerLabels } from '@plinth/api-director';
import {
  controllerOf,
  controllerReference,
  type Kind,
  type KubeObject,
  type Labels,
  type ObjectMeta,
  type ObjectRef,
} from '@plinth/api-kubernetes';
import type { Reader, Step } from '@plinth/runtime';

/** An object of that name in `neighbour`'s namespace. Without a name, nothing is found there. */
export const beside = (neighbour: KubeObject, name = ''): ObjectRef => ({
  namespace: neighbour.metadata.namespace,
  name,
});

/** The metadata of a child in its owner's namespace. */
export const childMetadata = (
  owner: KubeObject,
  controller: string,
  name: string,
  labels?: Labels,
): ObjectMeta => ({
  ...beside(owner, name),
  labels: { ...ownerLabels(owner, controller), ...labels },
  ownerReferences: [controllerReference(owner)],
});

/**
 * Whether these steps give `owner` an object that exists. That cannot be undone: if an orphaning delete has just freed
 * the object, and the cache still shows its owner, Kubernetes would collect it.
 */
export function adoptsAny(owner: KubeObject, steps: readonly Step[]): boolean {
  const isOwners = (object: KubeObject) => controllerOf(object)?.uid === owner.metadata.uid;
  const blocked = new Set(steps.filter(({ outcome }) => outcome.kind !== 'ready').map(({ id }) => id));
  return steps
    .filter(({ needs = [] }) => !needs.some((id) => blocked.has(id)))
    .flatMap(({ writes = [] }) => writes)
    .some((write) => 'object' in write && write.live && isOwners(write.object) && !isOwners(write.live));
}

/** `metadata` without its owners of one kind, for an object that must outlive them. */
export function disowned(metadata: ObjectMeta, kind: Kind): ObjectMeta {
  const owners = metadata.ownerReferences?.filter((owner) => owner.kind !== kind.kind);
  return { ...metadata, ownerReferences: owners?.length ? owners : undefined };
}

/** By name: the objects that have `labels`, and whatever could be in the way of one, or be one that has lost them. */
export async function readChildren<T extends KubeObject>(
  read: Reader,
  kind: Kind<T>,
  {
    namespace,
    labels,
    prefixes,
  }: { namespace: string | undefined; labels: Labels; prefixes: readonly string[] },
): Promise<Map<string, T>> {
  const labelled = await read.list(kind, { namespace, labels });
  const named = await Promise.all(
    [...new Set(prefixes)].map((namePrefix) => read.list(kind, { namespace, namePrefix })),
  );
  return new Map([...labelled, ...named.flat()].map((object) => [object.metadata.name, object]));
}
