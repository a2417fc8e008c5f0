import { type Kind, type KubeObject, resourceName } from '@plinth/api-kubernetes';
import type { Logger } from 'pino';
import { backoffMs, pause } from '../backoff';
import type { ApiClient, ListOptions } from '../client/api-client';
import { ApiError, hasCode, ifFound, messageOf } from '../client/errors';
import type { Discovery } from './discovery';
import { type ChangeListener, Store } from './store';

export interface WatchTiming {
  /** Each watch asks the server to end it after one to two times this long, which bounds a silent stall. */
  readonly timeoutSeconds: number;
  /** The same over HTTP/2, where pings find a dead connection sooner. */
  readonly multiplexedTimeoutSeconds: number;
  readonly graceMs: number;
  readonly retryBaseMs: number;
  /** Also how often an API that is not installed is looked for. */
  readonly retryMaxMs: number;
  /** How long a watch may keep failing before that is reported as a fault. */
  readonly patienceMs: number;
}

const DEFAULT_TIMING: WatchTiming = {
  timeoutSeconds: 30,
  multiplexedTimeoutSeconds: 300,
  graceMs: 5000,
  retryBaseMs: 100,
  retryMaxMs: 5000,
  patienceMs: 30_000,
};

const LIST_GRACE_MS = 1000;

/** Picks namespaces. A scope is fixed. To pick others, give the informer a new scope and list again. */
export type Scope = (namespace: string) => boolean;

export const EVERYWHERE: Scope = () => true;

export interface InformerOptions<T> {
  readonly client: ApiClient;
  readonly log: Logger;
  readonly selection?: ListOptions;
  readonly timing?: Partial<WatchTiming>;
  /** Reduces an object to what is worth holding. */
  readonly keep?: (object: T) => T;
  /** Given each changed object in full, before `keep`, even if lists have metadata alone. */
  readonly onWhole?: (object: T) => void;
  /** Asked as each list begins. Until the next, objects of other namespaces are dropped as they arrive. */
  readonly scope?: () => Scope;
  readonly onChange: ChangeListener<T>;
  /** The kind has been found served or absent, or a store that was stale is current again. */
  readonly onAvailability?: () => void;
  /** A watch has opened, which also follows each change of the kind's CRD. */
  readonly onWatch?: () => void;
  /** Says when to look for a kind that is not installed. Without it, the informer keeps asking. */
  readonly discovery?: Discovery;
  /** Runs each list, so that the informers of many namespaces take turns. */
  readonly inTurn?: (list: () => Promise<void>) => Promise<void>;
}

/** `unknown` lasts until the first list has an answer: a forbidden kind stays so. */
export type Availability = 'unknown' | 'served' | 'absent';

/** Keeps a store current by list and watch, through any failure, until it is stopped. */
export class Informer<T extends KubeObject = KubeObject> {
  readonly store: Store<T>;
  availability: Availability = 'unknown';
  /** Why the last list or watch failed, until a watch opens or the kind is found absent. */
  problem: string | undefined;
  /** The namespaces for which the store holds every object. */
  covers: Scope = EVERYWHERE;
  /** Callbacks that wait for the next list to be tried. */
  private readonly waiting: (() => void)[] = [];
  private readonly timing: WatchTiming;
  private attempt = new AbortController();
  private failingSince = Infinity;
  private listedAt = 0;
  private mustList = true;
  /** A list has been asked for, and has not begun. */
  private isListWanted = false;
  private listingSince = -Infinity;
  private stopped = false;
  private running = Promise.resolve();

  constructor(
    readonly kind: Kind<T>,
    private readonly options: InformerOptions<T>,
  ) {
    this.store = new Store(options.onChange);
    this.timing = { ...DEFAULT_TIMING, ...options.timing };
  }

  /** Undefined if it watches all. */
  get namespace(): string | undefined {
    return this.options.selection?.namespace || undefined;
  }

  /** No watch has worked for a while. Each retry lists, so the store may still be nearly current. */
  get isBroken(): boolean {
    return performance.now() - this.failingSince >= this.timing.patienceMs;
  }

  /** Neither a watch nor a list has worked for a while. */
  get isStale(): boolean {
    return this.isBroken && performance.now() - this.listedAt >= this.timing.patienceMs;
  }

  /** Resolves once the first list has been tried. */
  start(): Promise<void> {
    const tried = this.relist();
    this.running = this.run();
    return tried;
  }

  /** Drops the current watch or wait, and lists again. Resolves once a list that began after this has been tried. */
  relist(): Promise<void> {
    this.mustList = this.isListWanted = true;
    // Shards are gained in quick succession, and cutting a list short costs its connection.
    if (performance.now() - this.listingSince > LIST_GRACE_MS) this.attempt.abort();
    return this.stopped ? Promise.resolve() : new Promise((resolve) => this.waiting.push(resolve));
  }

  async stop(): Promise<void> {
    this.stopped = true;
    this.attempt.abort();
    await this.running;
    this.wakeListWaiters();
  }

  private wakeListWaiters(): void {
    for (const resolve of this.waiting.splice(0)) resolve();
  }

  private async run(): Promise<void> {
    const { discovery, inTurn = (list: () => Promise<void>) => list() } = this.options;
    let failures = 0;
    while (!this.stopped) {
      const { signal } = (this.attempt = new AbortController());
      const client = this.options.client.under({ signal });
      const started = performance.now();
      try {
        const kindsVersion = discovery?.version;
        if (this.mustList)
          await inTurn(() => this.list(client).finally(() => (this.listingSince = -Infinity)));
        if (this.isListWanted) continue;
        this.wakeListWaiters();
        if (this.availability === 'served') await this.watch(client);
        else if (discovery) {
          await discovery.changedSince(kindsVersion, signal);
          continue;
        }
      } catch (error) {
        if (signal.aborted || this.isListWanted) continue;
        this.recover(error, failures);
        this.wakeListWaiters();
      }
      // A watch that ends at once counts as a failure, or a proxy that closes them would be hammered.
      failures = performance.now() - started > this.timing.retryBaseMs * 10 ? 0 : failures + 1;
      if (failures > 0 || this.mustList)
        await pause(backoffMs(failures, this.timing.retryBaseMs, this.timing.retryMaxMs), signal);
    }
  }

  private recover(error: unknown, earlierFailures: number): void {
    // One broken connection resumes where it was. A server that is away may come back from a backup.
    if (error instanceof ApiError || earlierFailures > 0) this.mustList = true;
    if (hasCode(error, 404, 410)) return;
    const problem = messageOf(error);
    if (problem !== this.problem)
      this.options.log.warn({ resource: resourceName(this.kind), problem }, 'cannot list or watch; retrying');
    this.problem = problem;
    this.failingSince = Math.min(this.failingSince, performance.now());
  }

  private clearProblem(): void {
    this.problem = undefined;
    this.failingSince = Infinity;
  }

  private async list(client: ApiClient): Promise<void> {
    const { selection, keep, scope } = this.options;
    client.checkGuard();
    this.isListWanted = false;
    this.listingSince = performance.now();
    const covers = scope?.() ?? EVERYWHERE;
    this.store.beginList();
    const list = await ifFound(
      client.list(this.kind, selection, (object) =>
        isIn(covers, object) ? (keep?.(object) ?? object) : undefined,
      ),
    );
    // Another list may have been asked for as this one ended.
    client.checkGuard();
    this.covers = covers;
    this.mustList = !list || this.isListWanted;
    this.store.finishList(list?.items ?? [], list?.resourceVersion ?? '0');
    this.become(list ? 'served' : 'absent');
  }

  private become(availability: Availability): void {
    const wasStale = this.isStale;
    this.listedAt = performance.now();
    if (availability === 'absent') this.clearProblem();
    if (availability === this.availability && !wasStale) return;
    this.availability = availability;
    const resource = resourceName(this.kind);
    if (availability === 'absent')
      this.options.log.info({ resource }, 'not installed; looking for it from time to time');
    else this.options.log.debug({ resource }, 'watching');
    this.options.onAvailability?.();
  }

  private watch(client: ApiClient): Promise<void> {
    const { selection, onWhole, keep = (object: T) => object } = this.options;
    const least = client.isMultiplexed ? this.timing.multiplexedTimeoutSeconds : this.timing.timeoutSeconds;
    const timeoutSeconds = Math.round(least * (1 + Math.random()));
    const watch = {
      ...selection,
      metadataOnly: selection?.metadataOnly && !onWhole,
      resourceVersion: this.store.resourceVersion,
      timeoutSeconds,
      graceMs: this.timing.graceMs,
      onOpen: () => {
        this.clearProblem();
        this.options.onWatch?.();
      },
    };
    return client.watch(this.kind, watch, (event) => {
      if (event.type === 'bookmark') this.store.advance(event.resourceVersion);
      else if (!isIn(this.covers, event.object)) this.store.advance(event.object.metadata.resourceVersion);
      else if (event.type === 'deleted') this.store.watchDeleted(event.object);
      else {
        onWhole?.(event.object);
        this.store.watchChanged(keep(event.object));
      }
    });
  }
}

export const isIn = (scope: Scope, { metadata }: KubeObject): boolean => scope(metadata.namespace ?? '');
