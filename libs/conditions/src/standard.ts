import { clip, type Condition, findCondition, type Observation, timestamp } from './condition';

/** Kubernetes' own dialect, `metav1.Condition`: the time moves only when the status does. */
export function standardCondition(
  previous: readonly Condition[] | undefined,
  next: { type: string; status: string; reason: string; message: string },
  { generation, now }: Observation,
): Condition {
  const old = findCondition(previous, next.type);
  const since = old?.status === next.status ? old.lastTransitionTime : undefined;
  return {
    ...next,
    message: clip(next.message),
    observedGeneration: generation,
    lastTransitionTime: since ?? timestamp(now),
  };
}

/** Replaces conditions in place and appends new ones. Those of other writers are left as they are. */
export function mergeConditions<C extends Condition>(
  previous: readonly C[] | undefined,
  updates: readonly C[],
): C[] {
  return [
    ...new Map([...(previous ?? []), ...updates].map((condition) => [condition.type, condition])).values(),
  ];
}
