import { type Condition, isTrue, type Observation } from './condition';
import type { Outcome } from './outcome';
import { standardCondition } from './standard';

export const READINESS_TYPES: readonly string[] = ['Ready', 'Reconciling', 'Stalled'];

/** `Ready`, and while it is false one of `Reconciling` and `Stalled`: what `kubectl wait`, Flux and Argo CD read. */
export function readinessConditions(
  previous: readonly Condition[] | undefined,
  { kind, reason, message }: Outcome,
  observation: Observation,
): Condition[] {
  const condition = (type: string, status: string) =>
    standardCondition(previous, { type, status, reason, message }, observation);
  if (kind === 'ready') return [condition('Ready', 'True')];
  return [condition('Ready', 'False'), condition(kind === 'stalled' ? 'Stalled' : 'Reconciling', 'True')];
}

export interface Reported {
  readonly metadata: { readonly generation?: number };
  readonly status?: { readonly observedGeneration?: number; readonly conditions?: readonly Condition[] };
}

/** Whether the status describes the spec as it is now. */
export const isCurrent = ({ metadata, status }: Reported): boolean =>
  status?.observedGeneration !== undefined && status.observedGeneration === metadata.generation;

export const isReady = (object: Reported): boolean =>
  isCurrent(object) && isTrue(object.status?.conditions, 'Ready');
