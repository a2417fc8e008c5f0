import {
  findCondition,
  inSeverityOrder,
  isCurrent,
  isTrue,
  type Outcome,
  READINESS_TYPES,
  reportedCauses,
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

/** Whether `Ready` stays as it is. A stall does, and so does any state for the first minute of a failure that may pass. */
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
  const isReadiness = ({ type }: SeverityCondition) => READINESS_TYPES.includes(type);
  const isKept = keepsReadiness(object, failure, since, now);
  const outcomes = new Map([[cause.type, failure]]);
  const readiness = isKept ? previous : severityConditions(previous, [cause], { now, outcomes });
  const replaced = [cause.type, UNPLANNED.failure];
  return {
    ...status,
    ...(!isKept && { causes: reportedCauses(failure) }),
    observedGeneration: object.metadata.generation,
    conditions: inSeverityOrder([
      ...readiness.filter(isReadiness).map((condition) => stamp(previous, condition, now)),
      cause,
      ...previous.filter((condition) => !isReadiness(condition) && !replaced.includes(condition.type)),
    ]),
  };
}
