/**
 * How a piece of work stands. Waiting is a value, not an error.
 *
 * - `waiting`: something that is watched has yet to happen.
 * - `failed`: a request failed and is retried.
 * - `stalled`: a person has to act.
 */
export type OutcomeKind = 'ready' | 'waiting' | 'failed' | 'stalled';

export interface Outcome {
  readonly kind: OutcomeKind;
  /** One word in CamelCase. */
  readonly reason: string;
  /** Names the object at fault, the cause and the next step. Holds no time, or it would be rewritten for ever. */
  readonly message: string;
  /** The condition type in the state dialect, where it is not the usual one for `kind`. */
  readonly state?: string;
}

const outcomeOf =
  (kind: OutcomeKind) =>
  (reason: string, message: string): Outcome => ({ kind, reason, message });

export const ready = outcomeOf('ready');
export const waiting = outcomeOf('waiting');
export const failed = outcomeOf('failed');
export const stalled = outcomeOf('stalled');

/** Ready, with nothing to say. */
export const done: Outcome = ready('Ready', '');

/** `a, b, c and 2 more`, so that a message stays short however many things it is about. */
export function listSome(items: Iterable<string>, limit = 5, separator = ', '): string {
  const all = [...new Set(items)];
  const shown = all.slice(0, limit).join(separator);
  return all.length > limit ? `${shown} and ${all.length - limit} more` : shown;
}

/** The first of the gravest outcomes, with the messages of all that are as grave; `whenReady` if all are ready. */
export function summarize(outcomes: readonly Outcome[], whenReady: Outcome = done): Outcome {
  for (const kind of ['stalled', 'failed', 'waiting']) {
    const matching = outcomes.filter((outcome) => outcome.kind === kind);
    const messages = matching.map(({ message }) => message);
    if (matching[0]) return { ...matching[0], message: listSome(messages, 5, '; ') };
  }
  return whenReady;
}
