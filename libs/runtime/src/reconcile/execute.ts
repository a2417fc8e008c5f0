import type { KubeObject } from '@plinth/api-kubernetes';
import { failed, type Outcome, stalled } from '@plinth/conditions';
import pLimit from 'p-limit';
import { hasCode, messageOf } from '../client/errors';
import type { Call, Step, StepResult } from '../plan/step';
import type { Write } from '../plan/write';
import { OutdatedError, type Written } from '../write/writer';

/** Steps of one plan that write at once. More would only queue in the API server. */
const PARALLEL_STEPS = 16;

export interface Execution {
  readonly results: readonly StepResult[];
  /** What the writes threw. Steps that do not need the failed ones have run all the same. */
  readonly errors: readonly unknown[];
}

/** A request that the server refuses as it stands needs a person. Any other error may be temporary. */
export const failureOf = (error: unknown, reason: string): Outcome =>
  (hasCode(error, 400, 403, 409, 413, 422) ? stalled : failed)(reason, messageOf(error));

/** Runs a plan's steps, each once the steps that it needs are ready. */
export async function execute(
  steps: readonly Step[],
  write: (write: Write) => Promise<Written>,
  call: (call: Call) => Promise<unknown>,
): Promise<Execution> {
  const errors: unknown[] = [];
  const limit = pLimit(PARALLEL_STEPS);

  async function run(step: Step): Promise<StepResult> {
    const stored: KubeObject[] = [];
    let changed = false;
    try {
      for (const next of step.writes ?? []) {
        const written = await write(next);
        changed ||= written.changed;
        if (written.stored) stored.push(written.stored);
      }
      for (const next of step.calls ?? []) {
        await call(next);
        changed = true;
      }
      return { step, stored, changed, outcome: (changed ? step.ifChanged : undefined) ?? step.outcome };
    } catch (error) {
      errors.push(error);
      const outcome =
        error instanceof OutdatedError ? undefined : failureOf(error, step.failureReason ?? 'WriteError');
      return { step, stored, changed, outcome };
    }
  }

  const results = new Map<string, Promise<StepResult>>();
  async function runWhenDue(step: Step): Promise<StepResult> {
    for (const id of step.needs ?? [])
      if ((await results.get(id))?.outcome?.kind !== 'ready')
        return { step, stored: [], changed: false, outcome: undefined };
    return step.writes?.length || step.calls?.length
      ? limit(() => run(step))
      : { step, stored: [], changed: false, outcome: step.outcome };
  }

  checkOrder(steps);
  for (const step of steps) results.set(step.id, runWhenDue(step));
  return { results: await Promise.all(results.values()), errors };
}

function checkOrder(steps: readonly Step[]): void {
  const seen = new Set<string>();
  for (const { id, needs = [] } of steps) {
    const missing = needs.find((need) => !seen.has(need));
    if (missing !== undefined)
      throw new Error(`step "${id}" needs "${missing}", which does not come before it`);
    if (seen.has(id)) throw new Error(`two steps are called "${id}"`);
    seen.add(id);
  }
}
