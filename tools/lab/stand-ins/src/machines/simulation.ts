import {
  finalizersOf,
  isTerminating,
  type Kind,
  type KubeObject,
  type ObjectRef,
} from '@plinth/api-kubernetes';
import type { ApiClient } from '@plinth/runtime';

export const keyOf = ({ namespace = '', name }: ObjectRef): string => `${namespace}/${name}`;

/** Keeps `finalizer` on an object until it is deleted and `mayGo`. False if there was nothing to do. */
export async function guard(
  client: ApiClient,
  kind: Kind,
  object: KubeObject,
  finalizer: string,
  mayGo: boolean,
): Promise<boolean> {
  const isGuarded = finalizersOf(object).includes(finalizer);
  if (isTerminating(object) ? !(isGuarded && mayGo) : isGuarded) return false;
  const others = finalizersOf(object).filter((name) => name !== finalizer);
  const { resourceVersion } = object.metadata;
  await client.mergePatch(kind, object.metadata, {
    metadata: { resourceVersion, finalizers: isGuarded ? others : [...others, finalizer] },
  });
  return true;
}
