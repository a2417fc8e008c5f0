import {
  backupPause,
  type BackupRequest,
  describeState,
  isInState,
  type Reporting,
} from '@plinth/api-director';
import { type KubeObject, nameOf } from '@plinth/api-kubernetes';
import { awaiting, type Outcome, summarize, textOf, waiting } from '@plinth/conditions';
import { outcomesOf, type Plan, type Step, type StepResult } from '@plinth/runtime';
import type { HostMap } from '../hosts/entries';

const STATES = { ready: 'Provisioned', waiting: 'Waiting' };

/** The plan of an object that has hosts. */
export interface HostPlan extends Plan {
  /** Undefined while the object cannot say which hosts are its own. netconfig then keeps all that its role has. */
  readonly hosts: HostMap | undefined;
  /** What to report if no step has a problem. */
  readonly progress: Outcome;
}

export const inState = (state: string, outcome: Outcome): Outcome => ({ ...outcome, state });

/** Steps that only put problems into the status. */
export const reporting = (problems: readonly Outcome[]): Step[] =>
  problems.map((outcome, index) => ({ id: `problem ${index}`, outcome }));

export const outcomeOf = (results: readonly StepResult[], { progress }: HostPlan): Outcome =>
  summarize(outcomesOf(results), progress);

/** The status fields that all four kinds have, and the start of a `provisioningStatus`. */
export function describe(object: Reporting, outcome: Outcome, now: Date) {
  const { state, fields } = describeState(object, outcome, STATES, now);
  return { fields, provisioning: { state, reason: textOf(outcome) } };
}

/** `object`'s status with a new outcome, for the kinds that have a `provisioningStatus`. */
export function withOutcome<T extends Reporting & { status?: { provisioningStatus?: object } }>(
  object: T,
  outcome: Outcome,
  now: Date,
  counts?: object,
) {
  const { fields, provisioning } = describe(object, outcome, now);
  const status: T['status'] = object.status;
  return {
    ...status,
    ...fields,
    provisioningStatus: { ...status?.provisioningStatus, ...provisioning, ...counts },
  };
}

export const pauseOf = (object: Reporting, backups: readonly BackupRequest[]): string | undefined =>
  backupPause(backups, isInState(object, STATES.ready) || isInState(object, 'Empty'));

/** `field` names an object that is not there. Its arrival wakes the plan. */
export const missing = (reason: string, kind: string, name: string, field: string): Outcome =>
  waiting(reason, `${kind} ${name} does not exist`, {
    remedy: `create it, or change ${field}`,
    field: `spec.${field}`,
    awaited: { kind, name },
  });

export const beingDeleted = (reason: string, object: KubeObject): Outcome =>
  waiting(reason, `${nameOf(object)} is being deleted`, { awaited: awaiting(object) });
