import type { Cache } from '../cache/cache';
import type { Scope } from '../cache/informer';
import type { Io } from '../reconcile/reconciler';
import type { Runner } from '../reconcile/runner';
import { shardOf } from './assignment';
import type { Leadership } from './leadership';

export interface ShardWorkersOptions {
  readonly shards: number;
  readonly cache: Cache;
  readonly runners: readonly Runner[];
  /** The clients that write, which work for as long as the leadership lasts. */
  readonly ioUnder: (leadership: Leadership) => Io;
  readonly onChange: (shard: number, isWorking: boolean) => void;
}

/** The work on the shards that this replica holds. A shard is listed before its first pass, and dropped after its last. */
export class ShardWorkers {
  /** The namespaces of those shards. */
  scope: Scope = () => false;
  private readonly leaderships = new Map<Leadership, number>();
  private isListing = true;

  constructor(private readonly options: ShardWorkersOptions) {}

  /** Returns the function that takes no more work, and resolves once what is running has finished. */
  begin(shard: number, leadership: Leadership): () => Promise<unknown> {
    const { shards, runners, ioUnder, onChange } = this.options;
    let ends: (() => Promise<void>)[] = [];
    let drained: Promise<unknown> | undefined;
    const drain = () => (drained ??= Promise.all(ends.map((end) => end())));

    const inShard: Scope = (namespace) => shardOf(namespace, shards) === shard;
    this.leaderships.set(leadership, shard);
    void this.rescope(inShard).then(() => {
      if (drained || !this.isListing) return;
      const io = ioUnder(leadership);
      ends = runners.map((runner) => runner.assign(inShard, io));
      onChange(shard, true);
    });
    leadership.signal.addEventListener('abort', () => {
      onChange(shard, false);
      void drain().then(() => {
        this.leaderships.delete(leadership);
        return this.rescope(inShard);
      });
    });
    return drain;
  }

  /** For a replica that is stopping, which need not tidy its cache. */
  stopListing(): void {
    this.isListing = false;
  }

  private async rescope(changed: Scope): Promise<void> {
    const held = new Set(this.leaderships.values());
    const { shards } = this.options;
    this.scope = (namespace) => held.size === shards || held.has(shardOf(namespace, shards));
    if (this.isListing) await this.options.cache.rescope(changed);
  }
}
