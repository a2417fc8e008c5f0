import { annotationOf, complete, jsonEqual, Lease, mergeMetadata } from '@plinth/api-kubernetes';
import type { Logger } from 'pino';
import { Informer } from '../cache/informer';
import type { ApiClient } from '../client/api-client';
import { hasCode } from '../client/errors';
import { conflictingLease, type LeaseState, type View } from './assignment';

export interface LeaseTiming {
  /** How long others wait after the last renewal that they saw. */
  readonly durationSeconds: number;
  /** How long the holder works after it began its last good renewal. The gap to the duration covers writes in flight. */
  readonly renewDeadlineMs: number;
  readonly renewMs: number;
  /** How long a Lease that was given up is left for the replica that asked for it. */
  readonly reserveMs: number;
}

const DEFAULT_TIMING: LeaseTiming = {
  durationSeconds: 15,
  renewDeadlineMs: 10_000,
  renewMs: 3000,
  reserveMs: 1000,
};

const APP = 'plinth.internal/app';
const SHARDS = 'plinth.internal/shards';
const WANTED_BY = 'plinth.internal/wanted-by';

export interface LeasesOptions {
  readonly client: ApiClient;
  readonly log: Logger;
  readonly namespace: string;
  /** The prefix of each Lease's name. The shard's number follows it. */
  readonly app: string;
  readonly replica: string;
  readonly shards: number;
  readonly timing?: Partial<LeaseTiming>;
}

const microTime = () => new Date().toISOString().replace('Z', '000Z');

/**
 * An app's Leases, watched so that a handover is noticed at once. Expiry is judged by our own clock from when we saw a
 * renewal, so clocks need not agree.
 */
export class Leases {
  readonly timing: LeaseTiming;
  onChange: (index: number) => void = () => undefined;
  private readonly informer: Informer<Lease>;
  /** A Lease stays here when someone deletes it, since its holder may still be working. */
  private readonly seen = new Map<number, { lease: Lease; renewedAt: number }>();

  constructor(readonly options: LeasesOptions) {
    const { client, log, namespace, app, timing } = options;
    this.timing = { ...DEFAULT_TIMING, ...timing };
    this.informer = new Informer(Lease, {
      client,
      log,
      selection: { namespace, labels: { [APP]: app } },
      onChange: (before, after) => this.observe(after ?? before),
    });
  }

  start(): Promise<void> {
    return this.informer.start();
  }

  stop(): Promise<void> {
    return this.informer.stop();
  }

  nameOf(index: number): string {
    return `${this.options.app}-${index}`;
  }

  view(): View {
    const { replica: me, shards } = this.options;
    const states = new Map(
      [...this.seen].map(([index, { lease, renewedAt }]) => [index, this.stateOf(lease, renewedAt)]),
    );
    return { states, me, shards, now: performance.now() };
  }

  /** Why this replica refuses to work, if it does. */
  disagreement(): string | undefined {
    const [index, state] = conflictingLease(this.view()) ?? [];
    if (index === undefined || !state) return undefined;
    return `--shards is ${this.options.shards}, but ${state.holder} holds Lease ${this.nameOf(index)} as one of ${state.shards}; use that number, or stop all replicas to change it`;
  }

  /** Reads a Lease whose holder seems to have missed two renewals, since it may be our watch that is silent. */
  async readIfOverdue(index: number): Promise<void> {
    const { lease, renewedAt = 0 } = this.seen.get(index) ?? {};
    if (!lease?.spec?.holderIdentity || performance.now() - renewedAt < 2 * this.timing.renewMs) return;
    await this.inTime((client) => this.read(client, index, this.informer.store.get(lease.metadata)));
  }

  /** Takes or renews a Lease. */
  claim(index: number): Promise<void> {
    const { replica, shards } = this.options;
    return this.change(index, ({ metadata, spec }) => {
      const renewal = {
        holderIdentity: replica,
        leaseDurationSeconds: this.timing.durationSeconds,
        renewTime: microTime(),
      };
      if (spec?.holderIdentity === replica) return { metadata, spec: { ...spec, ...renewal } };
      return {
        metadata: mergeMetadata(metadata, {
          ...metadata,
          annotations: { [SHARDS]: String(shards), [WANTED_BY]: '' },
        }),
        spec: {
          ...renewal,
          acquireTime: renewal.renewTime,
          leaseTransitions: (spec?.leaseTransitions ?? -1) + 1,
        },
      };
    });
  }

  giveUp(index: number): Promise<void> {
    return this.change(index, ({ metadata, spec }) => ({
      metadata,
      spec: { ...spec, holderIdentity: '', renewTime: microTime() },
    }));
  }

  /** Asks the holder for a Lease, or takes the request back. */
  ask(index: number, isWanted = true): Promise<void> {
    return this.change(index, ({ metadata, spec }) => ({
      metadata: mergeMetadata(metadata, {
        ...metadata,
        annotations: { [WANTED_BY]: isWanted ? this.options.replica : '' },
      }),
      spec,
    }));
  }

  /** Writes against the version that was seen. A Lease that someone deleted is made again as it was. */
  private async change(
    index: number,
    edit: (lease: Pick<Lease, 'metadata' | 'spec'>) => Pick<Lease, 'metadata' | 'spec'>,
  ): Promise<void> {
    const { app } = this.options;
    const ref = this.refOf(index);
    const live = this.informer.store.get(ref);
    const last = this.seen.get(index)?.lease;
    const metadata = { ...ref, labels: { [APP]: app }, annotations: last?.metadata.annotations };
    const lease = complete(Lease, edit(live ?? { metadata, spec: last?.spec }));
    await this.inTime(async (client) => {
      try {
        this.informer.store.upsert(await (live ? client.replace(Lease, lease) : client.create(Lease, lease)));
      } catch (error) {
        if (hasCode(error, 404, 409)) await this.read(client, index, live);
        throw error;
      }
    });
  }

  /** Only one Lease is read. Lists for several shards would cut each other short, and none might ever end. */
  private async read(client: ApiClient, index: number, known: Lease | undefined): Promise<void> {
    const current = await client.get(Lease, this.refOf(index));
    if (current) this.informer.store.upsert(current);
    else if (known) this.informer.store.markDeleted(known);
  }

  /** A request that hangs must leave time for another before the leadership ends. */
  private async inTime(requests: (client: ApiClient) => Promise<void>): Promise<void> {
    const attempt = new AbortController();
    const limit = setTimeout(
      () => attempt.abort(new Error('the API server did not answer in time')),
      this.timing.renewDeadlineMs / 3,
    );
    try {
      await requests(this.options.client.under(attempt));
    } finally {
      clearTimeout(limit);
    }
  }

  private refOf(index: number): { namespace: string; name: string } {
    return { namespace: this.options.namespace, name: this.nameOf(index) };
  }

  private observe(lease: Lease | undefined): void {
    const index = Number(lease?.metadata.name.slice(this.options.app.length + 1));
    if (lease?.metadata.name !== this.nameOf(index)) return;
    const last = this.seen.get(index);
    // A request for a Lease changes the object, but is not a renewal by its holder.
    const isRenewed = last?.lease.spec?.renewTime !== lease.spec?.renewTime;
    this.seen.set(index, { lease, renewedAt: !last || isRenewed ? performance.now() : last.renewedAt });
    const terms = ({ metadata, spec }: Lease) => [metadata.annotations, { ...spec, renewTime: undefined }];
    // A plain renewal changes no decision, and the electors look at the clock by themselves.
    if (!last || !isRenewed || !jsonEqual(terms(last.lease), terms(lease))) this.onChange(index);
  }

  private stateOf(lease: Lease, renewedAt: number): LeaseState {
    const { holderIdentity: holder = '', leaseDurationSeconds = this.timing.durationSeconds } =
      lease.spec ?? {};
    const wantedBy = annotationOf(lease, WANTED_BY) ?? '';
    const reserveMs = wantedBy && wantedBy !== this.options.replica ? this.timing.reserveMs : 0;
    const shards = Number(annotationOf(lease, SHARDS) ?? 1);
    return {
      holder,
      wantedBy,
      shards,
      freeAt: renewedAt + (holder ? leaseDurationSeconds * 1000 : reserveMs),
    };
  }
}
