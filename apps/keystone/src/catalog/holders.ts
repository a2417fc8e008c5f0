import { finalizersOf, type Kind, type KubeObject, nameOf } from '@plinth/api-kubernetes';
import { done, listSome, waiting } from '@plinth/conditions';
import { finalizersOfKind, removeFinalizers } from '@plinth/openstack';
import type { Step } from '@plinth/runtime';
import { finalizersOfDependant } from './connect';

/** The objects that may have a finalizer on another, and their kinds. */
export interface Dependants {
  readonly kinds: readonly Kind[];
  readonly objects: readonly KubeObject[];
}

/** The first step of a deletion: it waits for the dependants that hold `object`, and for nobody else. */
export function awaitHolders(kind: Kind, object: KubeObject, { kinds, objects }: Dependants): Step {
  const finalizers = finalizersOf(object);
  const holders = objects.filter((holder) =>
    finalizersOfDependant(holder).some((name) => finalizers.includes(name)),
  );
  const prefixes = kinds.flatMap(finalizersOfKind);
  const held = holders.flatMap(finalizersOfDependant);
  // A dependant that was deleted by force has left its finalizer here, and nobody else would remove it.
  const abandoned = finalizers.filter(
    (name) => prefixes.some((prefix) => name.startsWith(`${prefix}-`)) && !held.includes(name),
  );
  const pending = waiting('Deleting', `deletion waits for ${listSome(holders.map(nameOf))}`, {
    remedy: 'delete those too',
  });
  return {
    id: 'DeletionReady',
    writes: removeFinalizers(kind, [object], abandoned),
    outcome: holders.length > 0 ? pending : done,
  };
}
