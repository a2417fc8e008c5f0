// One thread serves every namespace, the probes and the Leases. So a long pass pauses, and its object then rests.
import { setImmediate } from 'node:timers/promises';

const SLICE_MS = 20;
/** An object that keeps changing then gets at most a quarter of the thread. */
const REST_FACTOR = 3;
const LONG_PASS_MS = 10;
/** A process that was suspended seems to have been busy all that time. */
const MAX_REST_MS = 3000;

/** The time for which one pass has had the thread. */
export class Pacer {
  private busyMs = 0;
  private sliceMs = 0;
  private pausing: Promise<void> | undefined;

  /** How long the object should wait before its next pass. */
  get restMs(): number {
    return this.busyMs > LONG_PASS_MS ? Math.min(this.busyMs * REST_FACTOR, MAX_REST_MS) : 0;
  }

  /** Runs `work`, after everyone else has had a turn if the pass has used up its slice. Only its first, synchronous part counts. */
  async run<T>(work: () => T): Promise<Awaited<T>> {
    while (this.sliceMs > SLICE_MS) {
      this.pausing ??= setImmediate().then(() => {
        [this.sliceMs, this.pausing] = [0, undefined];
      });
      await this.pausing;
    }
    const began = performance.now();
    const result = work();
    const ms = performance.now() - began;
    this.busyMs += ms;
    this.sliceMs += ms;
    return await result;
  }
}
