import { type Cause, type Details, sentenceOf } from './cause';
import { clip } from './condition';
import { listSome } from './list-some';

/**
 * How a piece of work stands. Waiting is a value, not an error.
 *
 * - `waiting`: something that is watched has yet to happen.
 * - `failed`: a request failed and is retried.
 * - `stalled`: a person has to act.
 */
export type OutcomeKind = 'ready' | 'waiting' | 'failed' | 'stalled';

export interface Outcome extends Cause {
  readonly kind: OutcomeKind;
  /** Further causes that are as grave, or remarks on work that is ready. */
  readonly also?: readonly Cause[];
  /** The condition type in the state dialect, where it is not the usual one for `kind`. */
  readonly state?: string;
}

const outcomeOf =
  (kind: OutcomeKind) =>
  (reason: string, cause: string, details: Details = {}): Outcome => ({ kind, reason, cause, ...details });

export const ready = outcomeOf('ready');
export const waiting = outcomeOf('waiting');
export const failed = outcomeOf('failed');
export const stalled = outcomeOf('stalled');

/** Ready, with nothing to say. */
export const done: Outcome = ready('Ready', '');

/** A fault in one of the reporter's fields, whose cause reads `<field>: <fault>`. */
export const invalidField = (field: string, fault: string, remedy?: string): Outcome =>
  stalled('InvalidSpec', `${field}: ${fault}`, { field, remedy });

/** `outcome` with `reason` for all its causes. */
export const withReason = (reason: string, outcome: Outcome): Outcome => ({
  ...outcome,
  reason,
  also: outcome.also?.map((cause) => ({ ...cause, reason })),
});

/** `outcome` with `words` before its first cause. */
export const introducedBy = (words: string, outcome: Outcome): Outcome => ({
  ...outcome,
  cause: words + outcome.cause,
});

/** Each distinct cause, the outcome's own first. */
export function causesOf(outcome: Outcome): Cause[] {
  const causes = [outcome, ...(outcome.also ?? [])]
    .filter(({ cause }) => cause !== '')
    .map(({ reason, cause, remedy, field, awaited, line }) => ({
      reason,
      cause,
      remedy,
      field,
      awaited,
      line,
    }));
  return [...new Map(causes.map((cause) => [sentenceOf(cause), cause])).values()];
}

/** The text for a condition, an Event or a log. */
export const textOf = (outcome: Outcome): string => listSome(causesOf(outcome).map(sentenceOf), 5, '; ');

/** `outcome`, followed by more causes. */
export const withCauses = (outcome: Outcome, causes: readonly Cause[]): Outcome => ({
  ...outcome,
  also: [...(outcome.also ?? []), ...causes],
});

/** The first of the gravest outcomes, with the causes of all that are as grave; `whenReady` if all are ready. */
export function summarize(outcomes: readonly Outcome[], whenReady: Outcome = done): Outcome {
  for (const kind of ['stalled', 'failed', 'waiting']) {
    const [first, ...others] = outcomes.filter((outcome) => outcome.kind === kind);
    if (first) return others.length > 0 ? withCauses(first, others.flatMap(causesOf)) : first;
  }
  return whenReady;
}

const MAX_REPORTED_CAUSES = 20;

/** The value of `status.causes`. */
export function reportedCauses(outcome: Outcome): Cause[] | undefined {
  if (outcome.kind === 'ready') return undefined;
  return causesOf(outcome)
    .slice(0, MAX_REPORTED_CAUSES)
    .map((each) => ({
      ...each,
      cause: clip(each.cause),
      remedy: each.remedy && clip(each.remedy),
      field: each.field && clip(each.field),
    }));
}
