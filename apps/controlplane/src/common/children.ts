import { ownerLabels } from '@plinth/api-director';
import type { Kind, KubeObject, Labels, ObjectMeta } from '@plinth/api-kubernetes';
import { childMetadata, type Reader } from '@plinth/runtime';

/** The metadata of a child, with the originals' owner labels. */
export const labelledChild = (
  owner: KubeObject,
  controller: string,
  name: string,
  labels?: Labels,
): ObjectMeta => childMetadata(owner, name, { ...ownerLabels(owner, controller), ...labels });

/** `metadata` without its owners of one kind, for an object that must outlive them. */
export function disowned(metadata: ObjectMeta, kind: Kind): ObjectMeta {
  const owners = metadata.ownerReferences?.filter((owner) => owner.kind !== kind.kind);
  return { ...metadata, ownerReferences: owners?.length ? owners : undefined };
}

/** By name: the objects that have `labels`, and those whose names start with a prefix, whoever owns them. */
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
