import {
  findCondition,
  inSeverityOrder,
  isCurrent,
  isTrue,
  type Outcome,
  READINESS_TYPES,
  type SeverityCondition,
  severityConditions,
  stamp,
  stepCondition,
} from '@plinth/conditions';
import { type Reporting, UNPLANNED } from './conditions';

/** How long reads may fail before what was last seen no longer counts as known. */
const GRACE_MS = 60_000;

function conditionFor(outcome: Outcome): SeverityCondition {
  return outcome.kind === 'waiting'
    ? { ...stepCondition(UNPLANNED.restore, outcome), reason: outcome.reason }
    : stepCondition(UNPLANNED.failure, outcome);
}

/** Whether `Ready` still says more than a failure that began at `since` does. */
function keepsReadiness(object: Reporting, failure: Outcome, since: string, now: Date): boolean {
  const conditions = object.status?.conditions;
  if (failure.kind === 'waiting' || !isCurrent(object)) return false;
  const isAboutFailure =
    findCondition(conditions, 'Ready')?.message === findCondition(conditions, UNPLANNED.failure)?.message;
  if (isAboutFailure) return false;
  if (isTrue(conditions, 'Stalled')) return true;
  return failure.kind === 'failed' && now.getTime() - Date.parse(since) < GRACE_MS;
}

/** The status of an object that could not be planned at all. What the last plan found stays, beside the cause. */
export function reportFailure<T extends Reporting>(object: T, failure: Outcome, now: Date): T['status'] {
  const status: T['status'] = object.status;
  const previous = object.status?.conditions ?? [];
  const stamped = stamp(previous, conditionFor(failure), now);
  // The cause may change from try to try, which must not start the grace again.
  const since = findCondition(previous, stamped.type)?.lastTransitionTime ?? stamped.lastTransitionTime ?? '';
  const cause = { ...stamped, lastTransitionTime: since };
  const stalled = failure.kind === 'stalled' ? [cause.type] : [];
  const isReadiness = ({ type }: SeverityCondition) => READINESS_TYPES.includes(type);
  const readiness = keepsReadiness(object, failure, since, now)
    ? previous
    : severityConditions(previous, [cause], { now, stalled });
  const replaced = [cause.type, UNPLANNED.failure];
  return {
    ...status,
    observedGeneration: object.metadata.generation,
    conditions: inSeverityOrder([
      ...readiness.filter(isReadiness).map((condition) => stamp(previous, condition, now)),
      cause,
      ...previous.filter((condition) => !isReadiness(condition) && !replaced.includes(condition.type)),
    ]),
  };
}
