import { awaiting, type Cause } from './cause';
import { type Condition, findCondition, isTrue, type Observation } from './condition';
import { type Outcome, summarize, textOf, type waiting } from './outcome';
import { standardCondition } from './standard';

export const READINESS_TYPES: readonly string[] = ['Ready', 'Reconciling', 'Stalled'];

/** `Ready`, and while it is false one of `Reconciling` and `Stalled`: what `kubectl wait`, Flux and Argo CD read. */
export function readinessConditions(
  previous: readonly Condition[] | undefined,
  outcome: Outcome,
  observation: Observation,
): Condition[] {
  const { kind, reason } = outcome;
  const message = textOf(outcome);
  const condition = (type: string, status: string) =>
    standardCondition(previous, { type, status, reason, message }, observation);
  if (kind === 'ready') return [condition('Ready', 'True')];
  return [condition('Ready', 'False'), condition(kind === 'stalled' ? 'Stalled' : 'Reconciling', 'True')];
}

export interface Reported {
  readonly metadata: { readonly generation?: number };
  readonly status?: {
    readonly observedGeneration?: number;
    readonly conditions?: readonly Condition[];
    readonly causes?: readonly Cause[];
  };
}

/** Whether the status describes the spec as it is now. Under a CRD that stores no generation, any `Ready` has to do. */
export function isCurrent({ metadata, status }: Reported): boolean {
  const ready = findCondition(status?.conditions, 'Ready');
  const observed = status?.observedGeneration ?? ready?.observedGeneration;
  return observed === undefined ? ready !== undefined : observed === metadata.generation;
}

export const isReady = (object: Reported): boolean =>
  isCurrent(object) && isTrue(object.status?.conditions, 'Ready');

/**
 * An outcome that repeats the causes of `object`, each after `introduction` and with `object` as the awaited one.
 * Under a CRD without `status.causes`, the `Ready` message is the only cause.
 */
export function quoting(
  outcomeOf: typeof waiting,
  reason: string,
  object: Reported & Parameters<typeof awaiting>[0],
  introduction = `${object.kind} ${object.metadata.name}: `,
): Outcome {
  const { causes = [], conditions } = object.status ?? {};
  const message = findCondition(conditions, 'Ready')?.message ?? '';
  const quoted = causes.length > 0 ? causes : [{ cause: message, remedy: undefined }];
  const awaited = awaiting(object);
  return summarize(
    quoted.map(({ cause, remedy }) => outcomeOf(reason, introduction + cause, { remedy, awaited })),
  );
}
