import type { KubeObject } from '@plinth/api-kubernetes';
import type { Outcome } from '@plinth/conditions';
import type { Write } from './write';

/** A request that changes something outside Kubernetes. The controller's `send` makes it, while this replica leads. */
export interface Call {
  /** Completes "cannot …" in an error. */
  readonly description: string;
  readonly method: string;
  readonly path: string;
  readonly body?: unknown;
  /** Marks a call that `send` treats specially. */
  readonly purpose?: string;
  /** The controller's `start` begins it without waiting, and wakes the next pass itself if the result calls for one. */
  readonly isBackground?: boolean;
}

export interface Step {
  /** Unique in its plan. */
  readonly id: string;
  /** The condition that reports on it, where steps have conditions and that is not its id. */
  readonly condition?: string;
  /** Earlier steps that must end ready for this one to run. Steps that do not need each other run at once. */
  readonly needs?: readonly string[];
  /** Made in order. The first that fails ends the step. */
  readonly writes?: readonly Write[];
  /** Made in order, after the writes. Another pass follows soon, to see what they did. */
  readonly calls?: readonly Call[];
  readonly outcome: Outcome;
  /** The outcome instead, if a write changed something: the status that the plan read is then out of date. */
  readonly ifChanged?: Outcome;
  /** The reason to report if a write fails. */
  readonly failureReason?: string;
  /** An Event to record if a write changed something. */
  readonly notice?: { readonly reason: string; readonly message: string; readonly type?: 'Warning' };
}

export interface Plan {
  readonly steps: readonly Step[];
  /**
   * The plan does something that a later pass cannot undo, such as freeing an address, because of objects other
   * than the one that it writes. It runs only once the API server has confirmed that everything read is current.
   */
  readonly irreversible?: boolean;
  /**
   * An irreversible plan may also run though something that it read has changed, if a second plan from the current
   * state makes the same writes. For plans that read objects which are always changing, and whose `gather` is cheap.
   */
  readonly confirmedByReplanning?: boolean;
  /** When to plan again, for what cannot be watched. */
  readonly wakeAt?: Date;
}

export interface StepResult {
  readonly step: Step;
  /** Undefined if the step did not run. */
  readonly outcome: Outcome | undefined;
  /** What the API server stored, for each write that changed something. */
  readonly stored: readonly KubeObject[];
  readonly changed: boolean;
}

/** Makes each step need the one before it, and the first need the steps in `after`. */
export const inOrder = (steps: readonly Step[], after: readonly string[] = []): Step[] =>
  steps.map((step, index) => {
    const before = steps[index - 1];
    return { ...step, needs: [...(step.needs ?? []), ...(before ? [before.id] : after)] };
  });

export const outcomesOf = (results: readonly StepResult[]): Outcome[] =>
  results.flatMap(({ outcome }) => outcome ?? []);
