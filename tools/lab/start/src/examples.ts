import { type Kind, nameOf } from '@plinth/api-kubernetes';
import { findCondition, isCurrent, isReady, isTrue } from '@plinth/conditions';
import { type Lab, until } from '@plinth/lab';
import type { Example } from './setup';

export const EXAMPLES = 'deploy/examples';

/** Applies the examples as a user would. */
export const applyExamples = (lab: Lab): Promise<string> => lab.kubectl(['apply', '-R', '-f', EXAMPLES]);

/** Resolves once every object of these kinds is ready, and gives up as soon as one needs a person. */
export function waitForExamples(
  lab: Lab,
  kinds: readonly Kind<Example>[],
  signal: AbortSignal,
  timeoutMs = 240_000,
): Promise<void> {
  const stall = new AbortController();
  return until(
    async () => {
      const lists = await Promise.all(kinds.map((kind) => lab.client.list(kind)));
      const pending = lists.flatMap(({ items }) => items).filter((object) => !isReady(object));
      if (pending.length === 0) return;
      const causes = pending.map(
        (object) =>
          `  ${nameOf(object)}: ${findCondition(object.status?.conditions, 'Ready')?.message ?? 'no status yet'}`,
      );
      const error = new Error(`the examples did not become ready:\n${causes.join('\n')}`);
      if (pending.some((object) => isCurrent(object) && isTrue(object.status?.conditions, 'Stalled')))
        stall.abort(error);
      throw error;
    },
    { signal: AbortSignal.any([signal, stall.signal]), timeoutMs },
  );
}
