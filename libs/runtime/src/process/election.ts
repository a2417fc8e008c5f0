import { complete, Lease, type ObjectRef } from '@plinth/api-kubernetes';
import type { Logger } from 'pino';
import { pause } from '../backoff';
import { Informer } from '../cache/informer';
import type { ApiClient } from '../client/api-client';
import { hasCode, messageOf } from '../client/errors';
import { Term } from './term';

export interface LeaseTiming {
  /** How long others wait after the last renewal that they saw. */
  readonly durationSeconds: number;
  /** How long the holder works after it began its last good renewal. The gap to the duration covers writes in flight. */
  readonly termMs: number;
  readonly renewMs: number;
}

const DEFAULT_TIMING: LeaseTiming = { durationSeconds: 15, termMs: 10_000, renewMs: 2000 };

export interface ElectionOptions {
  readonly client: ApiClient;
  readonly log: Logger;
  readonly lease: ObjectRef;
  readonly identity: string;
  readonly timing?: Partial<LeaseTiming>;
  readonly onElected: (term: Term) => void;
}

const microTime = () => new Date().toISOString().replace('Z', '000Z');

/**
 * Competes for a Lease. Expiry is judged by our own clock from when we saw the Lease change, so clocks need not
 * agree. The Lease is watched, so a handover is noticed at once.
 */
export class Election {
  /** Why the Lease cannot be read or written, if so. */
  problem: string | undefined;
  private readonly timing: LeaseTiming;
  private readonly informer: Informer<Lease>;
  private term: Term | undefined;
  private changedAt = performance.now();
  /** The last version seen. If someone deletes the Lease, its holder may still be working. */
  private lastSeen: Lease | undefined;
  private sleeping = new AbortController();
  private stopped = false;
  private running = Promise.resolve();

  constructor(private readonly options: ElectionOptions) {
    this.timing = { ...DEFAULT_TIMING, ...options.timing };
    const { client, log, lease } = options;
    this.informer = new Informer(Lease, {
      client,
      log,
      selection: lease,
      onChange: (before, after) => this.observe(after ?? before),
    });
  }

  start(): void {
    this.running = this.informer.start().then(() => this.run());
  }

  /** Call it once work has stopped. It gives the Lease up, so that another replica need not wait for it to expire. */
  async stop(): Promise<void> {
    this.stopped = true;
    this.sleeping.abort();
    await this.informer.stop();
    await this.running;
    this.term?.end();
    const lease = this.informer.store.get(this.options.lease);
    if (lease?.spec?.holderIdentity !== this.options.identity) return;
    await this.store({ ...lease, spec: { ...lease.spec, holderIdentity: '', renewTime: microTime() } }).then(
      () => this.options.log.info('released the Lease'),
      (error: unknown) =>
        this.options.log.warn({ problem: messageOf(error) }, 'cannot release the Lease; it will expire'),
    );
  }

  private observe(lease: Lease | undefined): void {
    this.lastSeen = lease;
    this.changedAt = performance.now();
    if (lease?.spec?.holderIdentity === this.options.identity) return;
    this.term?.end();
    this.sleeping.abort();
  }

  private async run(): Promise<void> {
    while (!this.stopped) {
      const { signal } = (this.sleeping = new AbortController());
      const waitMs = this.msUntilAvailable();
      if (waitMs > 0) this.problem = undefined;
      else await this.claim();
      await pause(waitMs > 0 ? waitMs : this.timing.renewMs, signal);
    }
  }

  private msUntilAvailable(): number {
    const { holderIdentity, leaseDurationSeconds = this.timing.durationSeconds } = this.lastSeen?.spec ?? {};
    if (!holderIdentity || holderIdentity === this.options.identity) return 0;
    return this.changedAt + leaseDurationSeconds * 1000 - performance.now();
  }

  private async claim(): Promise<void> {
    const { lease: ref, log, onElected } = this.options;
    const held = this.informer.store.get(ref);
    const endsAt = performance.now() + this.timing.termMs;
    try {
      await this.store({ ...complete(Lease, { metadata: held?.metadata ?? ref }), spec: this.claimOn(held) });
      this.problem = undefined;
    } catch (error) {
      if (hasCode(error, 409) || (held && hasCode(error, 404))) {
        this.informer.relist();
        return;
      }
      const problem = `cannot write Lease ${ref.namespace ?? ''}/${ref.name}: ${messageOf(error)}`;
      if (problem !== this.problem) log.warn(problem);
      this.problem = problem;
      return;
    }
    if (this.stopped || this.lastSeen?.spec?.holderIdentity !== this.options.identity) return;
    if (this.term && !this.term.isOver) this.term.extendTo(endsAt);
    else onElected((this.term = new Term(endsAt)));
  }

  private claimOn(held: Lease | undefined): Lease['spec'] {
    const [spec, now] = [held?.spec, microTime()];
    const renewal = {
      holderIdentity: this.options.identity,
      leaseDurationSeconds: this.timing.durationSeconds,
      renewTime: now,
    };
    if (spec?.holderIdentity === this.options.identity) return { ...spec, ...renewal };
    return { ...renewal, acquireTime: now, leaseTransitions: (spec?.leaseTransitions ?? -1) + 1 };
  }

  private async store(lease: Lease): Promise<void> {
    // A renewal that hangs must leave time for another before the term ends.
    const client = this.options.client.under({
      signal: AbortSignal.timeout(Math.round(this.timing.termMs / 3)),
    });
    const stored = await (lease.metadata.resourceVersion
      ? client.replace(Lease, lease)
      : client.create(Lease, lease));
    this.informer.store.learn(stored);
  }
}
