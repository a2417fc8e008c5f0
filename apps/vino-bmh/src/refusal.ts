import { type Outcome, stalled, waiting } from '@plinth/conditions';

/** Ends the planning of one thing, such as a node, from however deep. `attempt` makes a value of it again. */
export class Refusal extends Error {
  constructor(readonly outcome: Outcome) {
    super(outcome.message);
  }
}

export const needsPerson = (message: string): Outcome => stalled('ReconciliationFailed', message);

export const waitingFor = (message: string): Outcome => waiting('Progressing', message);

export function refuse(message: string): never {
  throw new Refusal(needsPerson(message));
}

export function postpone(message: string): never {
  throw new Refusal(waitingFor(message));
}

export function attempt<T>(task: () => T): T | Refusal {
  try {
    return task();
  } catch (error) {
    if (error instanceof Refusal) return error;
    throw error;
  }
}
