import { type ObjectRef, Pod } from '@plinth/api-kubernetes';
import { Vino } from '@plinth/api-vino';
import { isTrue } from '@plinth/conditions';
import { until, type UntilOptions } from '@plinth/lab';
import type { ApiClient } from '@plinth/runtime';

/** Does the manual step after a larger count or a new password: deletes each pod that the Vino names, until it is ready. */
export function restartPodsUntilReady(
  client: ApiClient,
  ref: ObjectRef,
  options?: UntilOptions,
): Promise<void> {
  return until(async () => {
    const { metadata, status } = (await client.get(Vino, ref)) ?? {};
    const isObserved = status?.observedGeneration === metadata?.generation;
    if (isObserved && isTrue(status?.conditions, 'Ready')) return;
    for (const { reason, awaited } of isObserved ? (status?.causes ?? []) : [])
      if (reason === 'PodRestartNeeded' && awaited)
        await client.delete(Pod, { namespace: awaited.namespace ?? ref.namespace, name: awaited.name });
    throw new Error(`Vino ${ref.name} is not ready: ${JSON.stringify(status?.conditions ?? [])}`);
  }, options);
}
