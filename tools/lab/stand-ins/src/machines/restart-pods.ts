import { type ObjectRef, Pod } from '@plinth/api-kubernetes';
import { NAME_LABEL, NAMESPACE_LABEL, Vino } from '@plinth/api-vino';
import { isTrue } from '@plinth/conditions';
import { until, type UntilOptions } from '@plinth/lab';
import type { ApiClient } from '@plinth/runtime';

/** Does the manual step after a larger count or a new password: deletes each pod that the Vino names, until it is ready. */
export function restartPodsUntilReady(
  client: ApiClient,
  ref: ObjectRef,
  options?: UntilOptions,
): Promise<void> {
  const labels = { [NAME_LABEL]: ref.name, [NAMESPACE_LABEL]: ref.namespace ?? '' };
  return until(async () => {
    const { metadata, status } = (await client.get(Vino, ref)) ?? {};
    const isObserved = status?.observedGeneration === metadata?.generation;
    if (isObserved && isTrue(status?.conditions, 'Ready')) return;
    const report = JSON.stringify(status?.conditions ?? []);
    for (const pod of isObserved ? (await client.list(Pod, { labels })).items : [])
      if (report.includes(`Delete Pod ${pod.metadata.namespace ?? ''}/${pod.metadata.name} `))
        await client.delete(Pod, pod.metadata);
    throw new Error(`Vino ${ref.name} is not ready: ${report}`);
  }, options);
}
