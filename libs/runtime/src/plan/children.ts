import {
  controllerOf,
  controllerReference,
  isControlledBy,
  isTerminating,
  type Kind,
  type KubeObject,
  type Labels,
  type Manifest,
  nameOf,
  type ObjectMeta,
  type ObjectRef,
} from '@plinth/api-kubernetes';
import { awaiting, done, type Outcome, stalled, summarize, waiting } from '@plinth/conditions';
import type { Step } from './step';
import { apply, remove } from './write';

/** A step whose place in the plan is yet to be given. */
export type Work = Omit<Step, 'id'>;

/** An object of that name in `neighbour`'s namespace. Without a name, nothing is found there. */
export const beside = (neighbour: KubeObject, name = ''): ObjectRef => ({
  namespace: neighbour.metadata.namespace,
  name,
});

/** The metadata of a child in its owner's namespace. */
export const childMetadata = (owner: KubeObject, name: string, labels?: Labels): ObjectMeta => ({
  ...beside(owner, name),
  labels,
  ownerReferences: [controllerReference(owner)],
});

/** Why `owner` cannot write `live` now, if so. An object without a controller is adopted. */
export function obstacleIn(owner: KubeObject, live: KubeObject | undefined): Outcome | undefined {
  if (!live) return undefined;
  const awaited = awaiting(live);
  if (isTerminating(live))
    return waiting('Deleting', `${nameOf(live)} is being deleted, and is made again once it is gone`, {
      awaited,
    });
  const controller = controllerOf(live);
  if (!controller || isControlledBy(live, owner)) return undefined;
  return stalled('NameTaken', `${nameOf(live)} belongs to ${controller.kind} ${controller.name}`, {
    remedy: 'delete one of them',
    awaited,
  });
}

/** Applies a child, unless its name is someone else's. */
export function ensure<T extends KubeObject>(
  owner: KubeObject,
  kind: Kind<T>,
  manifest: Manifest<T>,
  live: T | undefined,
): Work {
  const obstacle = obstacleIn(owner, live);
  return obstacle ? { outcome: obstacle } : { writes: [apply(kind, manifest, live)], outcome: done };
}

/** Deletes a child that is no longer wanted, if it is `owner`'s. */
export const discard = (owner: KubeObject, kind: Kind, live: KubeObject | undefined): Work => ({
  writes: live && isControlledBy(live, owner) ? [remove(kind, live)] : [],
  outcome: done,
});

/** All the writes of `works`, and the gravest of their outcomes. */
export const combine = (...works: readonly Work[]): Work => ({
  writes: works.flatMap(({ writes = [] }) => writes),
  outcome: summarize(works.map(({ outcome }) => outcome)),
  notice: works.find(({ notice }) => notice)?.notice,
});
