import { remembered } from '@plinth/api-kubernetes';
import { pause } from '../backoff';

/** One listener serves all the requests under a signal, since adding one takes time for each that is there. */
const dependentsOf = remembered((signal: AbortSignal) => {
  const dependents = new Set<Cancellation>();
  signal.addEventListener('abort', () => {
    for (const dependent of dependents) dependent.cancel(signal.reason);
  });
  return dependents;
});

/** Ends a request at its deadline, or when `signal` aborts. */
export class Cancellation {
  /** Stops whatever the request is waiting for now. */
  interrupt: (() => void) | undefined;
  private cancelled: { readonly reason: unknown } | undefined;
  private readonly timer: NodeJS.Timeout;
  private readonly endsAt: number;

  constructor(
    deadlineMs: number,
    private readonly signal?: AbortSignal,
  ) {
    signal?.throwIfAborted();
    this.endsAt = performance.now() + deadlineMs;
    this.timer = setTimeout(
      () => this.cancel(new Error(`the API server did not answer within ${deadlineMs} ms`)),
      deadlineMs,
    );
    if (signal) dependentsOf(signal).add(this);
  }

  get remainingMs(): number {
    return this.endsAt - performance.now();
  }

  cancel(reason: unknown): void {
    this.cancelled ??= { reason };
    this.interrupt?.();
  }

  throwIfCancelled(): void {
    if (this.cancelled) throw this.cancelled.reason;
  }

  /** Ends early, without an error, once cancelled. */
  pause(ms: number): Promise<void> {
    const stop = new AbortController();
    this.interrupt = () => stop.abort();
    return pause(this.cancelled ? 0 : ms, stop.signal);
  }

  /** The request is over. */
  release(): void {
    clearTimeout(this.timer);
    if (this.signal) dependentsOf(this.signal).delete(this);
  }
}
