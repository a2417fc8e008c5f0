import type { Random } from '@plinth/lab/random';
import type { AppProxy } from './app-proxy';
import type { Replicas } from './replicas';

/** What a fault can act on. */
export interface FaultContext {
  readonly appProxy: AppProxy;
  readonly random: Random;
  /** Counts one injection of the fault. A run without any proves nothing, and fails. */
  countInjection(): void;
  /** Kills the app, and starts it again. Resolves once it is dead. */
  crash(): Promise<void>;
  startRival(): Promise<void>;
  restartApiServer(): Promise<void>;
}

export interface Fault {
  readonly summary: string;
  /** Called before the lifecycle begins. */
  readonly setUp?: (context: FaultContext) => void | Promise<void>;
  /** In place of `setUp`: the app runs as two replicas that share their Leases, and this disturbs them. */
  readonly setUpReplicas?: (context: FaultContext, replicas: Replicas) => void;
  /** What is done to the objects between the lifecycle's phases. */
  readonly between?: 'edits' | 'damage';
  /** It would disturb every other app's run too. */
  readonly isExclusive?: boolean;
  /** How long the app may do nothing before it counts as stuck, where the usual time is too short. */
  readonly stuckAfterMs?: number;
}
