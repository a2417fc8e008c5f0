import { type Kind, resourceName } from '@plinth/api-kubernetes';
import type { Use } from '../plan/use';
import { type CacheOptions, KindCache } from './kind-cache';

/** Everything that an app watches. */
export class Cache {
  private readonly kinds = new Map<string, KindCache>();

  constructor(uses: readonly Use[], options: CacheOptions) {
    for (const use of uses) this.kinds.set(resourceName(use.kind), new KindCache(use, options));
  }

  of(kind: Kind): KindCache {
    const cache = this.kinds.get(resourceName(kind));
    if (!cache) throw new Error(`${resourceName(kind)} is not among the kinds that this app uses`);
    return cache;
  }

  /** Resolves once every kind has been tried. One that failed keeps trying, and blocks only those who read it. */
  async start(): Promise<void> {
    await Promise.all([...this.kinds.values()].map((cache) => cache.start()));
  }

  /** Call it when the scope has changed. Resolves once every kind that it concerns has been tried. */
  async rescope(): Promise<void> {
    await Promise.all([...this.kinds.values()].map((cache) => cache.rescope()));
  }

  async stop(): Promise<void> {
    await Promise.all([...this.kinds.values()].map((cache) => cache.stop()));
  }

  problems(): string[] {
    return [...this.kinds.values()].flatMap((cache) => cache.problem() ?? cache.watchProblem() ?? []);
  }
}
