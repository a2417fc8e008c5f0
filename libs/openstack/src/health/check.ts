// When a check is made, and what its condition says meanwhile.
import { type Labels, own } from '@plinth/api-kubernetes';
import { done, failed, findCondition, type Outcome, ready, stalled, waiting } from '@plinth/conditions';
import type { Step, StepResult } from '@plinth/runtime';
import { verbatim } from '../outcomes';
import type { Owner } from '../service/subject';
import type { Findings, Probe } from './probe';

/** The reason of a condition that is true although no request has shown it. */
export const NOT_CHECKED = 'NotChecked';
export const LOGIN_REFUSED = 'LoginRefused';

/** Something that is tried again and again, as it cannot be watched. */
export interface Check {
  readonly condition: string;
  /** Its key in `status.hash`, which has the revision that last passed. */
  readonly key: string;
  readonly probe: Probe;
  /** `wasReached` says that an earlier check by this process got an answer. */
  readonly judge: (findings: Findings, wasReached: boolean) => Outcome;
  /** What is being checked. Undefined while it changes. */
  readonly revision: string | undefined;
  /** A login that was refused is not tried again until this changes. */
  readonly login?: { readonly version: string; readonly refusal: Outcome };
  /** It can find a fault, but not show that there is none. */
  readonly isPartial?: boolean;
}

/** A check that is not made: with an outcome, it is not needed; without, its turn has not come. */
export interface Skipped extends Pick<Check, 'condition' | 'key'> {
  readonly outcome?: Outcome;
}

export interface Result {
  readonly outcome: Outcome;
  /** When the check began, in milliseconds. */
  readonly at: number;
  readonly revision: string | undefined;
  readonly loginVersion: string | undefined;
  /** How many have failed in a row, and when the first of them began. */
  readonly failures: number;
  readonly failingSince: number;
}

export interface Checking {
  /** The last result of each check, by condition. */
  readonly results: ReadonlyMap<string, Result | undefined>;
  /** The hosts and ports that `--resolve` names. */
  readonly resolved: readonly string[];
  /** Undefined in a dry run, which checks nothing. */
  readonly intervalMs: number | undefined;
}

export interface CheckPlan {
  readonly check: Check | Skipped;
  readonly step: Step;
  /** The condition shows as not started, so that it does not hide the cause that is being waited for. */
  readonly isUnproved?: boolean;
  readonly wakeAt?: Date;
  /** For `status.hash`. */
  readonly hashes: Readonly<Record<string, string | undefined>>;
}

/** A failure counts once there have been this many, which takes a third of the interval. */
const FAILURES = 3;

/** New pods may be ready a moment before their Service knows them. */
const FIRST_RETRY_MS = 1000;

const isConfirmed = ({ outcome, failures, at, failingSince }: Result, intervalMs: number) =>
  outcome.kind === 'ready' || (failures >= FAILURES && at - failingSince >= intervalMs / 3);

/** What the status says, if that is the result of a check. So a new process writes nothing until it knows better. */
function storedOutcome({ status }: Owner, type: string): Outcome | undefined {
  const condition = findCondition(status?.conditions, type);
  const { reason = '', message = '', severity } = condition ?? {};
  if (condition?.status === 'True') return verbatim(ready(reason, message));
  if (severity !== 'Warning') return undefined;
  const says = (other: string) => findCondition(status?.conditions, other)?.message === message;
  const [cause] = says('Ready') ? (status?.causes ?? []) : [];
  const outcomeOf = says('Stalled') ? stalled : failed;
  return cause ? outcomeOf(cause.reason, cause.cause, cause) : verbatim(failed('CheckFailed', message));
}

export function planCheck(check: Check | Skipped, owner: Owner, checking: Checking, now: Date): CheckPlan {
  const { condition: id, key } = check;
  const refusedKey = `${key}Refused`;
  const [passed, refused] = [key, refusedKey].map((name) => own(owner.status?.hash, name));
  const stored = storedOutcome(owner, id);
  const { intervalMs } = checking;
  if (!('probe' in check))
    return {
      check,
      step: { id, outcome: check.outcome ?? done },
      isUnproved: !check.outcome,
      hashes: { [key]: undefined, [refusedKey]: refused },
    };
  if (intervalMs === undefined)
    return { check, step: { id, outcome: stored ?? done }, hashes: { [key]: passed, [refusedKey]: refused } };

  const { revision, login } = check;
  const latest = checking.results.get(id);
  const last = latest?.loginVersion === login?.version ? latest : undefined;
  if (login && (refused === login.version || last?.outcome.reason === LOGIN_REFUSED))
    return {
      check,
      step: { id, outcome: login.refusal },
      hashes: { [key]: passed, [refusedKey]: login.version },
    };

  const result = revision === undefined || last?.revision === revision ? last : undefined;
  const hasFailed = stored !== undefined && stored.kind !== 'ready';
  const hasPassed = stored?.kind === 'ready' && passed !== undefined && passed === (revision ?? passed);
  const isPassing = result?.outcome.kind === 'ready';
  const known = result && (hasFailed || isConfirmed(result, intervalMs)) ? result.outcome : undefined;
  const outcome = known ?? (hasFailed || hasPassed ? stored : undefined);
  const retryMs = outcome ? intervalMs / 6 : Math.min(FIRST_RETRY_MS, intervalMs / 6);
  const dueAt = result ? result.at + (isPassing ? intervalMs : retryMs) : now.getTime();
  const isDue = dueAt <= now.getTime();
  const calls = isDue ? [{ description: `check ${id}`, method: 'GET', path: id, isBackground: true }] : [];
  const isUnproved = check.isPartial && !hasPassed && (outcome ?? done).kind === 'ready';
  const pending = waiting('Checking', result?.outcome.cause ?? '', { remedy: result?.outcome.remedy });
  return {
    check,
    step: { id, calls, outcome: outcome ?? pending },
    // A check whose result is news wakes the next pass itself.
    wakeAt: new Date(isDue ? now.getTime() + intervalMs : dueAt),
    hashes: {
      [key]: isPassing && !check.isPartial ? (revision ?? passed) : passed,
      [refusedKey]: login ? undefined : refused,
    },
    isUnproved,
  };
}

/** The results of a plan's steps, as if those of the checks whose turn has not come had not run. */
export const withoutUnproved = (results: readonly StepResult[], checks: readonly CheckPlan[]): StepResult[] =>
  results.map((result) =>
    checks.some(({ step, isUnproved }) => isUnproved && step.id === result.step.id)
      ? { ...result, outcome: undefined }
      : result,
  );

/** `status.hash`, with what the checks keep in it. */
export function withChecks(hash: Labels | undefined, checks: readonly CheckPlan[]): Labels {
  const merged = checks.reduce<CheckPlan['hashes']>((all, { hashes }) => ({ ...all, ...hashes }), hash ?? {});
  return Object.fromEntries(
    Object.entries(merged).flatMap(([key, value]) => (value === undefined ? [] : [[key, value]])),
  );
}
