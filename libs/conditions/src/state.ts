import { clip, type Condition, type Observation, timestamp } from './condition';
import type { Outcome } from './outcome';
import { READINESS_TYPES, readinessConditions } from './readiness';
import { mergeConditions } from './standard';

/** The dialect of `osp-director.openstack.org`: each type is a state, and exactly one is true. */
export interface StateCondition extends Condition {
  /** Spelt as in the originals' schema. */
  lastHearbeatTime?: string;
}

export interface State {
  readonly type: string;
  readonly reason: string;
  readonly message: string;
}

const INITIAL: State = { type: 'Empty', reason: 'CommonInit', message: 'Initializing' };

const statesIn = (conditions: readonly StateCondition[] = []) =>
  conditions.filter(({ type }) => !READINESS_TYPES.includes(type));

export const currentState = (conditions: readonly StateCondition[] | undefined): StateCondition | undefined =>
  statesIn(conditions).find(({ status }) => status === 'True');

/**
 * Makes `state` the true one, keeps earlier states as false, and puts the readiness conditions last, since printer
 * columns show the first true condition. The same arguments at a later time give the same list.
 */
export function stateConditions(
  previous: readonly StateCondition[] | undefined,
  state: State,
  outcome: Outcome,
  observation: Observation,
): StateCondition[] {
  const time = timestamp(observation.now);
  const known = statesIn(previous);
  const states = enter(known.length > 0 ? known : enter([], INITIAL, time), state, time);
  return [...states, ...readinessConditions(previous, outcome, observation)];
}

function enter(states: readonly StateCondition[], next: State, time: string): StateCondition[] {
  const type = next.type;
  const reason = clip(next.reason);
  const message = clip(next.message);
  const current = states.find((state) => state.type === type && state.status === 'True');
  const entered =
    current?.reason === reason && current.message === message
      ? current
      : {
          type,
          status: 'True',
          reason,
          message,
          lastHearbeatTime: time,
          lastTransitionTime: current?.lastTransitionTime ?? time,
        };
  const left = states.map((state) =>
    state.status === 'True' ? { ...state, status: 'False', lastTransitionTime: time } : state,
  );
  return mergeConditions(left, [entered]);
}
