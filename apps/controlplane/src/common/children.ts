import { ownerLabels } from '@plinth/api-director';
import {
  controllerReference,
  type Kind,
  type KubeObject,
  type Labels,
  type ObjectMeta,
  type ObjectRef,
} from '@plinth/api-kubernetes';
import type { Reader } from '@plinth/runtime';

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
