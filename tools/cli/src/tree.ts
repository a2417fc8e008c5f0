import { controllerOf, groupBy, type KubeObject } from '@plinth/api-kubernetes';
import type { Cause } from '@plinth/conditions';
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

/** Whether `cause`, which `reporter` gives, awaits `object`. */
export const awaits = ({ awaited }: Cause, reporter: KubeObject, { kind, metadata }: KubeObject): boolean =>
  awaited?.kind === kind &&
  awaited.name === metadata.name &&
  (awaited.namespace ?? reporter.metadata.namespace) === metadata.namespace;

/** The object whose trouble `cause` only repeats: it is awaited and not ready, and the cause adds no remedy to its own. */
function sourceOf(cause: Cause, branch: Branch, all: readonly Branch[]): Branch | undefined {
  const source = all.find((other) => other !== branch && awaits(cause, branch.object, other.object));
  if (!source || source.state === 'Ready') return undefined;
  const addsRemedy =
    cause.remedy !== undefined && !source.causes.some(({ remedy }) => remedy === cause.remedy);
  return addsRemedy ? undefined : source;
}

/** A branch's causes, without those that only repeat another object's. */
export const ownCauses = (branch: Branch, all: readonly Branch[]): Cause[] =>
  branch.causes.filter((cause) => !sourceOf(cause, branch, all));

/** The objects whose trouble it repeats. */
export const sourcesOf = (branch: Branch, all: readonly Branch[]): Branch[] =>
  branch.causes.flatMap((cause) => sourceOf(cause, branch, all) ?? []);
