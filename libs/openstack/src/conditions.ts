import { groupBy, type KubeObject } from '@plinth/api-kubernetes';
import {
  awaiting,
  failed,
  findCondition,
  inSeverityOrder,
  isCurrent,
  isReady,
  isTrue,
  notStarted,
  type Outcome,
  READINESS_TYPES,
  ready,
  type Reported,
  severityCauses,
  type SeverityCondition,
  severityConditions,
  stalled,
  stepCondition,
  summarize,
  textOf,
  waiting,
} from '@plinth/conditions';
import type { Step, StepResult } from '@plinth/runtime';
import { MISSING, verbatim } from './outcomes';
import type { Texts } from './texts';

function messageFor(outcome: Outcome, texts: Texts | undefined): string {
  const text = textOf(outcome);
  if (!texts || 'isVerbatim' in outcome) return text;
  if (outcome.kind === 'ready') return [texts.ready, text].filter(Boolean).join('; ');
  const isWait = outcome.kind === 'waiting' || outcome.reason === MISSING;
  return isWait ? [texts.waiting, text].filter(Boolean).join(': ') : `${texts.error} ${text}`;
}

export type Reporting = Reported & { status?: { conditions?: readonly SeverityCondition[] } };

export type Ran = Pick<StepResult, 'step' | 'outcome'>;

/** The id and condition of a step that shares its condition with others. */
export const partOf = (condition: string, part: string) => ({ id: `${condition}/${part}`, condition });

const typeOf = ({ step }: Ran) => step.condition ?? step.id;

/** The conditions of a pass that had no plan. The next plan removes them. */
export const UNPLANNED = { restore: 'RestoreReady', failure: 'ReconcileReady' } as const;

/** The conditions of the steps, worded by `texts`, and the outcome behind each that has one. */
export function stepConditions(results: readonly Ran[], texts: ReadonlyMap<string, Texts>) {
  const outcomes = new Map<string, Outcome>();
  const conditions = [...groupBy(results, typeOf)].map(([type, ofType]) => {
    const ran = ofType.flatMap(({ outcome }) => outcome ?? []);
    const remarked = ran.find(({ cause }) => cause !== '');
    const outcome = summarize(ran, remarked);
    const wording = texts.get(type);
    if (outcome.kind === 'ready' && ran.length < ofType.length)
      return notStarted(type, wording?.init ?? `${type} not started`);
    outcomes.set(type, outcome);
    return stepCondition(type, outcome, messageFor(outcome, wording));
  });
  return { conditions, outcomes };
}

/** The status fields for a pass. A condition whose type has neither a step nor `texts` is someone else's, and stays. */
export function reportSteps(
  object: Reporting,
  results: readonly Ran[],
  texts: ReadonlyMap<string, Texts>,
  now: Date,
) {
  const previous = object.status?.conditions ?? [];
  const { conditions, outcomes } = stepConditions(results, texts);
  const ours = severityConditions(previous, conditions, { now, outcomes });
  const owned = [...READINESS_TYPES, ...Object.values(UNPLANNED), ...texts.keys(), ...results.map(typeOf)];
  return {
    observedGeneration: object.metadata.generation,
    conditions: inSeverityOrder([...ours, ...previous.filter(({ type }) => !owned.includes(type))]),
    causes: severityCauses(ours, outcomes),
  };
}

/** A fact holds once its step is ready. Until then, the last one that held stays. */
export const onceReady =
  (results: readonly Ran[]) =>
  <T>(step: Pick<Step, 'id'>, fact: T, before: T | undefined): T | undefined =>
    outcomeIn(results, step)?.kind === 'ready' ? fact : before;

export const outcomeIn = (results: readonly Ran[], { id }: Pick<Step, 'id'>): Outcome | undefined =>
  results.find(({ step }) => step.id === id)?.outcome;

/** Why another object is not ready, in its own words; undefined if it is. */
export const whyNotReady = (object: Reporting): string | undefined =>
  isReady(object)
    ? undefined
    : (object.status?.conditions?.find(({ type, status }) => type === 'Ready' && status !== 'True')
        ?.message ?? 'its status is not current yet');

/** Another object's `Ready` as our outcome, in its own words after `prefix`. Undefined until its status is current. */
export function mirror(object: (Reporting & KubeObject) | undefined, prefix = ''): Outcome | undefined {
  if (!object || !isCurrent(object)) return undefined;
  const conditions = object.status?.conditions;
  const { status, severity, message = '' } = findCondition(conditions, 'Ready') ?? {};
  if (status === 'True') return verbatim(ready('Ready', prefix + message));
  if (status !== 'False') return undefined;
  const isStalled = isTrue(conditions, 'Stalled');
  const reason = findCondition(conditions, isStalled ? 'Stalled' : 'Reconciling')?.reason ?? 'NotReady';
  const outcomeOf = isStalled ? stalled : severity === 'Info' ? waiting : failed;
  return verbatim(outcomeOf(reason, prefix + message, { awaited: awaiting(object) }));
}
