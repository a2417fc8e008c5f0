import type { Cache } from '../cache/cache';
import type { Scope } from '../cache/informer';
import type { Io } from '../reconcile/reconciler';
import type { Runner } from '../reconcile/runner';
import { shardOf } from './share';
import type { Term } from './term';

export interface ShiftsOptions {
  readonly shards: number;
  readonly cache: Cache;
  readonly runners: readonly Runner[];
  /** The means to write, for as long as the term lasts. */
  readonly ioUnder: (term: Term) => Io;
  readonly onChange: (shard: number, isWorking: boolean) => void;
}

/** The work on the shards that this replica holds. A shard is listed before its first pass, and dropped after its last. */
export class Shifts {
  /** The namespaces of those shards. */
  scope: Scope = () => false;
  private readonly terms = new Map<Term, number>();
  private isListing = true;

  constructor(private readonly options: ShiftsOptions) {}

  /** Returns the function that takes no more work, and resolves once what is running has finished. */
  begin(shard: number, term: Term): () => Promise<unknown> {
    const { shards, runners, ioUnder, onChange } = this.options;
    let ends: (() => Promise<void>)[] = [];
    let drained: Promise<unknown> | undefined;
    const drain = () => (drained ??= Promise.all(ends.map((end) => end())));

    this.terms.set(term, shard);
    void this.rescope().then(() => {
      if (drained || !this.isListing) return;
      const io = ioUnder(term);
      ends = runners.map((runner) => runner.assign((namespace) => shardOf(namespace, shards) === shard, io));
      onChange(shard, true);
    });
    term.signal.addEventListener('abort', () => {
      onChange(shard, false);
      void drain().then(() => {
        this.terms.delete(term);
        return this.rescope();
      });
    });
    return drain;
  }

  /** For a replica that is stopping, which need not tidy its cache. */
  stopListing(): void {
    this.isListing = false;
  }

  private async rescope(): Promise<void> {
    const held = new Set(this.terms.values());
    this.scope = (namespace) => held.has(shardOf(namespace, this.options.shards));
    if (this.isListing) await this.options.cache.rescope();
  }
}
