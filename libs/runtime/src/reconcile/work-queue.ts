import { backoffMs } from '../backoff';

export interface QueueObserver {
  added(): void;
  retried(): void;
  started(waitedMs: number): void;
  finished(workedMs: number): void;
}

/** What to do with a key after working on it. */
export interface Next {
  readonly retry?: boolean;
  /** Some of the work was done, so earlier failures no longer lengthen the wait. */
  readonly hasProgressed?: boolean;
  readonly wakeInMs?: number;
  /** However soon the key is added again, it waits this long. */
  readonly restMs?: number;
}

export interface QueueOptions {
  readonly concurrency: number;
  readonly observer?: QueueObserver;
  readonly work: (key: string) => Promise<Next>;
  /** `work` has thrown. The key is retried. */
  readonly onError?: (key: string, error: unknown) => void;
}

const RETRY_BASE_MS = 20;
const RETRY_MAX_MS = 60_000;
/** A longer delay overflows setTimeout, which then fires at once. */
const MAX_TIMER_MS = 2 ** 31 - 1;

/**
 * Runs `work` on keys in the order of their arrival, never twice at once for one key. However often a key is added
 * it waits once, and a key that is added while it is being worked on runs again afterwards.
 */
export class WorkQueue {
  /** When each key began to wait, in that order. */
  private readonly waiting = new Map<string, number>();
  private readonly running = new Map<string, { since: number; finished: Promise<void> }>();
  private readonly timers = new Map<string, NodeJS.Timeout>();
  private readonly resting = new Map<string, NodeJS.Timeout>();
  private readonly failures = new Map<string, number>();
  private dispatching = false;
  private stopped = false;

  constructor(private readonly options: QueueOptions) {}

  get depth(): number {
    return this.waiting.size;
  }

  /** How long each running key has run, in milliseconds. */
  get runningTimes(): number[] {
    return [...this.running.values()].map(({ since }) => performance.now() - since);
  }

  add(key: string): void {
    if (this.stopped || this.waiting.has(key)) return;
    this.waiting.set(key, performance.now());
    this.options.observer?.added();
    this.dispatchSoon();
  }

  /** Takes no more keys, and resolves when the running ones have finished. */
  async stop(): Promise<void> {
    this.stopped = true;
    this.waiting.clear();
    for (const timer of [...this.timers.values(), ...this.resting.values()]) clearTimeout(timer);
    await Promise.all([...this.running.values()].map(({ finished }) => finished));
  }

  private dispatchSoon(): void {
    if (this.dispatching) return;
    this.dispatching = true;
    setImmediate(() => this.dispatch());
  }

  // One key in each turn of the event loop, so that a long queue does not delay probes and Lease renewals.
  private dispatch(): void {
    this.dispatching = false;
    if (this.running.size >= this.options.concurrency) return;
    for (const [key, since] of this.waiting) {
      if (this.running.has(key) || this.resting.has(key)) continue;
      this.begin(key, since);
      this.dispatchSoon();
      return;
    }
  }

  private begin(key: string, waitingSince: number): void {
    const since = performance.now();
    this.waiting.delete(key);
    clearTimeout(this.timers.get(key));
    this.timers.delete(key);
    this.options.observer?.started(since - waitingSince);
    const finished = Promise.resolve(key)
      .then(this.options.work)
      .catch((error: unknown): Next => {
        this.options.onError?.(key, error);
        return { retry: true };
      })
      .then((next) => {
        this.running.delete(key);
        this.options.observer?.finished(performance.now() - since);
        this.schedule(key, next);
        if (next.restMs && !this.stopped) this.rest(key, next.restMs);
        this.dispatchSoon();
      });
    this.running.set(key, { since, finished });
  }

  private rest(key: string, ms: number): void {
    const end = () => {
      this.resting.delete(key);
      this.dispatchSoon();
    };
    this.resting.set(key, setTimeout(end, ms));
  }

  private schedule(key: string, { retry, hasProgressed, wakeInMs = Infinity }: Next): void {
    if (hasProgressed) this.failures.delete(key);
    const failures = retry ? (this.failures.get(key) ?? 0) + 1 : 0;
    if (retry) {
      this.failures.set(key, failures);
      this.options.observer?.retried();
    } else {
      this.failures.delete(key);
    }
    const delayMs = Math.min(wakeInMs, retry ? backoffMs(failures, RETRY_BASE_MS, RETRY_MAX_MS) : Infinity);
    if (this.stopped || delayMs === Infinity) return;
    this.timers.set(
      key,
      setTimeout(() => this.add(key), Math.min(Math.max(delayMs, 0), MAX_TIMER_MS)),
    );
  }
}
