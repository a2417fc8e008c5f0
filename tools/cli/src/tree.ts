import { controllerOf, groupBy, type KubeObject } from '@plinth/api-kubernetes';
import { type Health, healthOf } from './health';
import { keyOf } from './kinds';

export interface Branch extends Health {
  readonly object: KubeObject;
  readonly children: readonly Branch[];
}

/** The objects under their controllers. Owners go by name, as the apps recognise them, since a restore changes UIDs. */
export function treeOf(objects: readonly KubeObject[]): Branch[] {
  const keys = new Set(objects.map(keyOf));
  const byParent = groupBy(objects, (object) => {
    const owner = controllerOf(object);
    const key =
      owner && keyOf({ ...owner, metadata: { namespace: object.metadata.namespace, name: owner.name } });
    return key && keys.has(key) && key !== keyOf(object) ? key : undefined;
  });
  const below = (key: string | undefined): Branch[] =>
    (byParent.get(key) ?? []).map((object) => ({
      object,
      ...healthOf(object),
      children: below(keyOf(object)),
    }));
  return below(undefined);
}

export const flatten = (branches: readonly Branch[]): Branch[] =>
  branches.flatMap((branch) => [branch, ...flatten(branch.children)]);

export const isHealthy = (branch: Branch): boolean =>
  flatten([branch]).every(({ state }) => state === 'Ready');

/** Whether its message only repeats that of another object, which is then nearer the cause. */
export const quotesAnother = ({ message, object }: Branch, all: readonly Branch[]): Branch | undefined =>
  all.find(
    (other) =>
      other.object.metadata.namespace === object.metadata.namespace &&
      other.message.length > 0 &&
      other.message.length < message.length &&
      message.endsWith(other.message),
  );
