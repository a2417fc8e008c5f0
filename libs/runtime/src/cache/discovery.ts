import { pause } from '../backoff';
import type { ApiClient } from '../client/api-client';

const POLL_MS = 5000;
/** One API server of several may have announced a kind just before another served it. */
const MAX_WAIT_MS = 300_000;

/** Notices that kinds have been installed, with one request for all the informers that wait for one. */
export class Discovery {
  /** Undefined while it is unknown, which counts as a change at each poll. */
  version: string | undefined;
  private readonly waiting = new Map<AbortController, string | undefined>();
  private readonly stopping = new AbortController();
  private isPolling = false;

  constructor(
    private readonly client: ApiClient,
    private readonly pollMs = POLL_MS,
  ) {}

  /** Resolves once the server's kinds may differ from those at `version`, or `signal` aborts. */
  async changedSince(version: string | undefined, signal: AbortSignal): Promise<void> {
    const waiter = new AbortController();
    this.waiting.set(waiter, version);
    if (!this.isPolling) void this.poll();
    await pause(MAX_WAIT_MS, AbortSignal.any([signal, waiter.signal]));
    this.waiting.delete(waiter);
  }

  stop(): void {
    this.stopping.abort();
  }

  private async poll(): Promise<void> {
    const { signal } = this.stopping;
    this.isPolling = true;
    while (this.waiting.size > 0 && !signal.aborted) {
      this.version = await this.client
        .under({ signal })
        .discoveryVersion(this.version)
        .catch(() => undefined);
      for (const [waiter, seen] of this.waiting)
        if (seen === undefined || seen !== this.version) waiter.abort();
      await pause(this.pollMs, signal);
    }
    this.isPolling = false;
  }
}
