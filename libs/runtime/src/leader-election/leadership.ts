import { setMaxListeners } from 'node:events';
import type { RequestGuard } from '../client/transport';

/** The time for which this replica leads a shard. It ends at the renew deadline, unless a renewal extends it. */
export class Leadership implements RequestGuard {
  private readonly ending = new AbortController();
  readonly signal = this.ending.signal;
  private timer: NodeJS.Timeout | undefined;
  private endsAt = 0;

  constructor(endsAt: number) {
    // Each request in flight adds a listener to this signal, so there is no limit on them.
    setMaxListeners(0, this.signal);
    this.extendTo(endsAt);
  }

  /** `endsAt` is on the clock of `performance.now()`. */
  extendTo(endsAt: number): void {
    this.endsAt = endsAt;
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.end(), endsAt - performance.now());
  }

  /** Reads the clock, since a process that was suspended may reach a write before its timer fires. */
  get isOver(): boolean {
    if (performance.now() >= this.endsAt) this.end();
    return this.signal.aborted;
  }

  check(): void {
    if (this.isOver) this.signal.throwIfAborted();
  }

  end(): void {
    clearTimeout(this.timer);
    this.ending.abort(new Error('this replica no longer holds the Lease'));
  }
}
