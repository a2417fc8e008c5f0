import { controllerOf, type KubeObject } from '@plinth/api-kubernetes';
import type { Step } from './step';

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
