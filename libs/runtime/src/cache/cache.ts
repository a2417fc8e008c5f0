import { type Kind, resourceName } from '@plinth/api-kubernetes';
import type { Use } from '../plan/use';
import type { Scope } from './informer';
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

  /** Call it when namespaces have entered or left the scope. Resolves once every kind that this concerns has been tried. */
  async rescope(changed: Scope): Promise<void> {
    await Promise.all([...this.kinds.values()].map((cache) => cache.rescope(changed)));
  }

  problems(): string[] {
    return [...this.kinds.values()].flatMap((cache) => cache.problem() ?? cache.watchProblem() ?? []);
  }
}
