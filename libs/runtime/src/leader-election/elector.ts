import { backoffMs, pause } from '../backoff';
import { hasCode, messageOf } from '../client/errors';
import { type Action, actionFor } from './assignment';
import { Leadership } from './leadership';
import type { Leases } from './leases';

/** How long running reconciles get before a shard is given up. It leaves time to hand the Lease over within a pod's 30 s. */
const DRAIN_MS = 10_000;
const CONFLICTS_WORTH_REPORTING = 8;

export interface ElectorOptions {
  /** Starts the work on a shard. What it returns takes no more work, and resolves once what is running has finished. */
  readonly work: (index: number, leadership: Leadership) => () => Promise<unknown>;
  /** A replica that cannot do its work should take none from one that can. */
  readonly mayAsk: () => boolean;
}

/** Competes for one shard's Lease, and hands it over when another replica asks or this one stops. */
export class LeaderElector {
  /** Why the Lease cannot be written, if so. */
  problem: string | undefined;
  private leading: { leadership: Leadership; drain: () => Promise<unknown>; isLeaving: boolean } | undefined;
  private sleeping = new AbortController();
  /** When the next renewal, or the next try after a failure, is due. */
  private dueAt = 0;
  private failures = 0;
  private stopping = false;
  private running = Promise.resolve();

  constructor(
    private readonly leases: Leases,
    private readonly index: number,
    private readonly options: ElectorOptions,
  ) {}

  start(): void {
    this.running = this.run();
  }

  /** Call it when any of the app's Leases has changed. */
  notice(changed: number): void {
    if (changed === this.index && !this.holds()) this.leading?.leadership.end();
    this.sleeping.abort();
  }

  /** Finishes the work and gives the Lease up, so that another replica need not wait for it to expire. */
  async stop(): Promise<void> {
    this.stopping = true;
    this.sleeping.abort();
    await this.running;
  }

  private holds(): boolean {
    const { states, me } = this.leases.view();
    return states.get(this.index)?.holder === me;
  }

  private get isWorking(): boolean {
    return this.leading !== undefined && !this.leading.leadership.isOver;
  }

  private async run(): Promise<void> {
    while (!this.stopping || this.isWorking) {
      const { signal } = (this.sleeping = new AbortController());
      const action = actionFor(this.index, this.leases.view());
      if (this.stopping || action === 'yield') this.leave();
      await this.make(action);
      await pause(this.msUntilNextAction(), signal);
    }
    // It is tried twice, because another replica's write may conflict with ours.
    for (let tries = 0; tries < 2; tries++) await this.withdraw();
  }

  /** Leaves neither a hold nor a request behind, either of which would make the others wait. */
  private async withdraw(): Promise<void> {
    const { states, me } = this.leases.view();
    if (this.holds()) await this.attempt(() => this.leases.giveUp(this.index));
    else if (states.get(this.index)?.wantedBy === me)
      await this.attempt(() => this.leases.ask(this.index, false));
  }

  private async make(action: Action): Promise<void> {
    const isRenewal = action === 'hold' || (action === 'yield' && this.isWorking);
    if (action === 'wait') await this.wait();
    else if ((isRenewal || this.failures > 0) && performance.now() < this.dueAt) return;
    else if (isRenewal || action === 'claim') await this.claim();
    else if (action === 'yield') await this.attempt(() => this.leases.giveUp(this.index));
    else if (this.options.mayAsk()) await this.attempt(() => this.leases.ask(this.index));
  }

  private async wait(): Promise<void> {
    [this.problem, this.failures] = [undefined, 0];
    // If the read fails, the Lease is claimed once it seems to have expired, and that reports the cause.
    await this.leases.readIfOverdue(this.index).catch(() => undefined);
  }

  private msUntilNextAction(): number {
    const { states, now } = this.leases.view();
    const moments = [this.dueAt, ...[...states.values()].map(({ freeAt }) => freeAt)];
    return Math.min(
      this.leases.timing.renewMs,
      ...moments.filter((moment) => moment > now).map((moment) => moment - now),
    );
  }

  private async claim(): Promise<void> {
    const { renewDeadlineMs, renewMs } = this.leases.timing;
    const began = performance.now();
    if (!(await this.attempt(() => this.leases.claim(this.index)))) return;
    this.dueAt = began + renewMs;
    if (!this.holds()) return;
    if (this.isWorking) this.leading?.leadership.extendTo(began + renewDeadlineMs);
    else if (!this.stopping && actionFor(this.index, this.leases.view()) === 'hold')
      this.begin(new Leadership(began + renewDeadlineMs));
  }

  private begin(leadership: Leadership): void {
    leadership.signal.addEventListener('abort', () => this.sleeping.abort());
    this.leading = { leadership, drain: this.options.work(this.index, leadership), isLeaving: false };
  }

  /** The Lease is renewed meanwhile, so what is running may still write. */
  private leave(): void {
    const { leading } = this;
    if (!leading || leading.isLeaving) return;
    leading.isLeaving = true;
    void Promise.race([leading.drain(), pause(DRAIN_MS, leading.leadership.signal)]).then(() =>
      leading.leadership.end(),
    );
  }

  private async attempt(write: () => Promise<void>): Promise<boolean> {
    try {
      await write();
      [this.problem, this.failures] = [undefined, 0];
      return true;
    } catch (error) {
      this.failures++;
      this.dueAt = performance.now() + backoffMs(this.failures, 20, this.leases.timing.renewMs);
      if (!hasCode(error, 404, 409) || this.failures >= CONFLICTS_WORTH_REPORTING) this.report(error);
      return false;
    }
  }

  private report(error: unknown): void {
    const { namespace, log } = this.leases.options;
    const problem = `cannot write Lease ${namespace}/${this.leases.nameOf(this.index)}: ${messageOf(error)}`;
    if (problem !== this.problem) log.warn(problem);
    this.problem = problem;
  }
}
