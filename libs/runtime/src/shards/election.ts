import { backoffMs, pause } from '../backoff';
import { hasCode, messageOf } from '../client/errors';
import type { Board } from './board';
import { type Move, moveFor } from './share';
import { Term } from './term';

/** How long running reconciles get before a shard is given up. It leaves time to release the Lease within a pod's 30 s. */
const DRAIN_MS = 10_000;
const CONFLICTS_WORTH_REPORTING = 8;

export interface ElectionOptions {
  /** Starts the work on a shard. What it returns takes no more work, and resolves once what is running has finished. */
  readonly work: (index: number, term: Term) => () => Promise<unknown>;
  /** A replica that cannot do its work should take none from one that can. */
  readonly mayAsk: () => boolean;
}

/** Competes for one shard's Lease, and hands it over when another replica asks or this one stops. */
export class Election {
  /** Why the Lease cannot be written, if so. */
  problem: string | undefined;
  private tenure: { term: Term; drain: () => Promise<unknown>; isLeaving: boolean } | undefined;
  private sleeping = new AbortController();
  /** When the next renewal, or the next try after a failure, is due. */
  private dueAt = 0;
  private failures = 0;
  private stopping = false;
  private running = Promise.resolve();

  constructor(
    private readonly board: Board,
    private readonly index: number,
    private readonly options: ElectionOptions,
  ) {}

  start(): void {
    this.running = this.run();
  }

  /** Call it when any of the app's Leases has changed. */
  notice(changed: number): void {
    if (changed === this.index && !this.holds()) this.tenure?.term.end();
    this.sleeping.abort();
  }

  /** Finishes the work and gives the Lease up, so that another replica need not wait for it to expire. */
  async stop(): Promise<void> {
    this.stopping = true;
    this.sleeping.abort();
    await this.running;
  }

  private holds(): boolean {
    const { seats, me } = this.board.view();
    return seats.get(this.index)?.holder === me;
  }

  private get isWorking(): boolean {
    return this.tenure !== undefined && !this.tenure.term.isOver;
  }

  private async run(): Promise<void> {
    while (!this.stopping || this.isWorking) {
      const { signal } = (this.sleeping = new AbortController());
      const move = moveFor(this.index, this.board.view());
      if (this.stopping || move === 'yield') this.leave();
      await this.make(move);
      await pause(this.msUntilNextMove(), signal);
    }
    // Twice, since another replica's write may cross ours.
    for (let tries = 0; tries < 2; tries++) await this.withdraw();
  }

  /** Leaves neither a hold nor a request behind, either of which would make the others wait. */
  private async withdraw(): Promise<void> {
    const { seats, me } = this.board.view();
    if (this.holds()) await this.attempt(() => this.board.release(this.index));
    else if (seats.get(this.index)?.wantedBy === me)
      await this.attempt(() => this.board.ask(this.index, false));
  }

  private async make(move: Move): Promise<void> {
    const isRenewal = move === 'hold' || (move === 'yield' && this.isWorking);
    if (move === 'wait') [this.problem, this.failures] = [undefined, 0];
    else if ((isRenewal || this.failures > 0) && performance.now() < this.dueAt) return;
    else if (isRenewal || move === 'claim') await this.claim();
    else if (move === 'yield') await this.attempt(() => this.board.release(this.index));
    else if (this.options.mayAsk()) await this.attempt(() => this.board.ask(this.index));
  }

  private msUntilNextMove(): number {
    const { seats, now } = this.board.view();
    const moments = [this.dueAt, ...[...seats.values()].map(({ freeAt }) => freeAt)];
    return Math.min(
      this.board.timing.renewMs,
      ...moments.filter((moment) => moment > now).map((moment) => moment - now),
    );
  }

  private async claim(): Promise<void> {
    const { termMs, renewMs } = this.board.timing;
    const began = performance.now();
    if (!(await this.attempt(() => this.board.claim(this.index)))) return;
    this.dueAt = began + renewMs;
    if (!this.holds()) return;
    if (this.isWorking) this.tenure?.term.extendTo(began + termMs);
    else if (!this.stopping && moveFor(this.index, this.board.view()) === 'hold')
      this.begin(new Term(began + termMs));
  }

  private begin(term: Term): void {
    term.signal.addEventListener('abort', () => this.sleeping.abort());
    this.tenure = { term, drain: this.options.work(this.index, term), isLeaving: false };
  }

  /** The Lease is renewed meanwhile, so what is running may still write. */
  private leave(): void {
    const { tenure } = this;
    if (!tenure || tenure.isLeaving) return;
    tenure.isLeaving = true;
    void Promise.race([tenure.drain(), pause(DRAIN_MS, tenure.term.signal)]).then(() => tenure.term.end());
  }

  private async attempt(write: () => Promise<void>): Promise<boolean> {
    try {
      await write();
      [this.problem, this.failures] = [undefined, 0];
      return true;
    } catch (error) {
      this.failures++;
      this.dueAt = performance.now() + backoffMs(this.failures, 20, this.board.timing.renewMs);
      if (!hasCode(error, 404, 409) || this.failures >= CONFLICTS_WORTH_REPORTING) this.report(error);
      return false;
    }
  }

  private report(error: unknown): void {
    const { namespace, log } = this.board.options;
    const problem = `cannot write Lease ${namespace}/${this.board.nameOf(this.index)}: ${messageOf(error)}`;
    if (problem !== this.problem) log.warn(problem);
    this.problem = problem;
  }
}
