import { backoffMs } from '@plinth/runtime';

const RETRY_BASE_MS = 1000;
const RETRY_MAX_MS = 30_000;

/** Runs one pass at a time. Any number of calls to `wake` during a pass cause one more. */
export class Passes {
  private running: Promise<void> | undefined;
  private isDue = false;
  private isStopped = false;
  private failures = 0;
  private retry: NodeJS.Timeout | undefined;

  /** `pass` never throws. It resolves to false if it is to be tried again. */
  constructor(private readonly pass: () => Promise<boolean>) {}

  wake(): void {
    this.isDue = true;
    this.running ??= this.run();
  }

  async stop(): Promise<void> {
    this.isStopped = true;
    await this.running;
    clearTimeout(this.retry);
  }

  private async run(): Promise<void> {
    while (this.isDue && !this.isStopped) {
      this.isDue = false;
      clearTimeout(this.retry);
      this.failures = (await this.pass()) ? 0 : this.failures + 1;
      if (this.failures > 0)
        this.retry = setTimeout(() => this.wake(), backoffMs(this.failures, RETRY_BASE_MS, RETRY_MAX_MS));
    }
    this.running = undefined;
  }
}
