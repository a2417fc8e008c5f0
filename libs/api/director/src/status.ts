import { type Kind, type KubeObject, resourceName } from '@plinth/api-kubernetes';
import {
  type Cause,
  currentState,
  type Outcome,
  reportedCauses,
  type StateCondition,
  stateConditions,
  textOf,
  waiting,
} from '@plinth/conditions';

export interface Reporting extends KubeObject {
  status?: { observedGeneration?: number; conditions?: StateCondition[]; causes?: Cause[] };
}

/** A kind's names for its states. Failures are `Error` in all. */
export interface States {
  readonly ready: string;
  readonly waiting: string;
  /** The originals repeat the message as the reason when a Net or an attachment is ready. */
  readonly readyReasonIsMessage?: boolean;
}

/** The status fields that all kinds share, and the state that they stand for. */
export function describeState(object: Reporting, outcome: Outcome, states: States, now: Date) {
  const { kind } = outcome;
  const message = textOf(outcome);
  const type = outcome.state ?? (kind === 'ready' || kind === 'waiting' ? states[kind] : 'Error');
  const reason = kind === 'ready' && states.readyReasonIsMessage ? message : outcome.reason;
  const { generation } = object.metadata;
  const conditions = stateConditions(object.status?.conditions, { type, reason, message }, outcome, {
    generation,
    now,
  });
  return {
    state: type,
    fields: { observedGeneration: generation, conditions, causes: reportedCauses(outcome) },
  };
}

/** `object`'s status with a new outcome, for the kinds that name their state in `currentState`. */
export function withCurrentState<T extends Reporting>(
  object: T,
  outcome: Outcome,
  states: States,
  now: Date,
) {
  const { state, fields } = describeState(object, outcome, states, now);
  const status: T['status'] = object.status;
  return { ...status, ...fields, currentState: state };
}

export const isInState = (object: Reporting, state: string): boolean =>
  currentState(object.status?.conditions)?.type === state;

/** It clears by itself once the API appears, but someone has to install it. */
export const notInstalled = (kind: Kind, provider: string): Outcome =>
  waiting('APINotInstalled', `${resourceName(kind)} (${kind.version}) is not installed`, {
    remedy: `install ${provider}`,
  });
