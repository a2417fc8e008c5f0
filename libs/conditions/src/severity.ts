import type { Cause } from './cause';
import { clip, type Condition, findCondition, timestamp } from './condition';
import { type Outcome, reportedCauses, textOf } from './outcome';
import { READINESS_TYPES } from './readiness';

/** The dialect of the Keystone and Placement kinds: one condition per step, and `Ready` copies the worst. */
export interface SeverityCondition extends Condition {
  /** Only when the status is false. */
  severity?: string;
}

/** A step that has not run yet. */
export const notStarted = (type: string, message: string): SeverityCondition => ({
  type,
  status: 'Unknown',
  reason: 'Init',
  message,
});

export function stepCondition(type: string, outcome: Outcome, message = textOf(outcome)): SeverityCondition {
  const { kind, reason } = outcome;
  if (kind === 'ready') return { type, status: 'True', reason, message };
  if (kind === 'waiting') return { type, status: 'False', reason: 'Requested', severity: 'Info', message };
  return { type, status: 'False', reason: 'Error', severity: 'Warning', message };
}

/** The outcome behind each condition whose step has run. Severities cannot express its reason, nor that it needs a person. */
export type StepOutcomes = ReadonlyMap<string, Outcome>;

/** The condition that `Ready` copies. One that needs a person outranks all others. */
const decisive = (steps: readonly SeverityCondition[], outcomes: StepOutcomes) =>
  worstOf(steps.filter(({ type }) => outcomes.get(type)?.kind === 'stalled')) ?? worstOf(steps);

/** The whole list for `steps`: `Ready` first, since printer columns read index 0, and the rest by type. */
export function severityConditions(
  previous: readonly SeverityCondition[] | undefined,
  steps: readonly SeverityCondition[],
  { now, outcomes }: { now: Date; outcomes: StepOutcomes },
): SeverityCondition[] {
  const stamped = steps
    .filter(({ type }) => !READINESS_TYPES.includes(type))
    .map((step) => stamp(previous, step, now));
  const worst = decisive(stamped, outcomes);
  if (!worst) {
    const complete = { type: 'Ready', status: 'True', reason: 'Ready', message: 'Setup complete' };
    return [stamp(previous, complete, now), ...byType(stamped)];
  }
  const summary =
    worst.status === 'False'
      ? { ...worst, type: 'Ready' }
      : stamp(previous, notStarted('Ready', 'Setup started'), now);
  const outcome = outcomes.get(worst.type);
  const progress = {
    type: outcome?.kind === 'stalled' ? 'Stalled' : 'Reconciling',
    status: 'True',
    reason: outcome?.reason ?? summary.reason,
    message: summary.message,
  };
  return [summary, ...byType([...stamped, stamp(previous, progress, now)])];
}

/** `status.causes` for the list that `severityConditions` gave: those of the condition that `Ready` copies. */
export function severityCauses(
  conditions: readonly SeverityCondition[],
  outcomes: StepOutcomes,
): Cause[] | undefined {
  const worst = decisive(
    conditions.filter(({ type }) => outcomes.has(type)),
    outcomes,
  );
  const outcome = worst && outcomes.get(worst.type);
  // A step that only waits may leave the words to its condition.
  return outcome && reportedCauses({ ...outcome, cause: outcome.cause || (worst.message ?? '') });
}

/** The gravest condition that is not true. The latest transition wins a tie. */
export function worstOf(conditions: readonly SeverityCondition[]): SeverityCondition | undefined {
  const rank = ({ status, severity = '' }: SeverityCondition) =>
    status === 'False' ? ['Info', 'Warning', 'Error'].indexOf(severity) + 2 : 0;
  const time = ({ lastTransitionTime }: SeverityCondition) => Date.parse(lastTransitionTime ?? '') || 0;
  return conditions
    .filter(({ status }) => status !== 'True')
    .sort((a, b) => rank(b) - rank(a) || time(b) - time(a))[0];
}

/** `Ready` first, and the rest by type. */
export const inSeverityOrder = (conditions: readonly SeverityCondition[]): SeverityCondition[] => [
  ...conditions.filter(({ type }) => type === 'Ready'),
  ...byType(conditions.filter(({ type }) => type !== 'Ready')),
];

const byType = (conditions: readonly SeverityCondition[]) =>
  conditions.toSorted((a, b) => (a.type < b.type ? -1 : 1));

/** The condition with its time, which moves only when something else in it does. */
export function stamp(
  previous: readonly SeverityCondition[] | undefined,
  condition: SeverityCondition,
  now: Date,
): SeverityCondition {
  const next = { ...condition, message: clip(condition.message ?? '') };
  const old = findCondition(previous, next.type);
  const unchanged = (['status', 'reason', 'severity', 'message'] as const).every(
    (field) => (old?.[field] ?? '') === (next[field] ?? ''),
  );
  return { ...next, lastTransitionTime: (unchanged ? old?.lastTransitionTime : undefined) ?? timestamp(now) };
}
