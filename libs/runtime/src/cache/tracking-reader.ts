import {
  byName,
  hasLabels,
  jsonEqual,
  type Kind,
  type KubeObject,
  type ObjectRef,
  resourceName,
} from '@plinth/api-kubernetes';
import pLimit from 'p-limit';
import type { Selection } from '../client/api-client';
import { bodyFilter, type GetOptions, type Query, type Reader } from '../plan/reader';
import type { Cache } from './cache';
import { type KindCache, PARALLEL_READS } from './kind-cache';
import { AVAILABILITY, type Subscriber, topicOf } from './subscriptions';

/** One read of a pass. Keep it small: each object holds dozens for as long as it exists. */
interface Interest extends Subscriber {
  readonly cache: KindCache;
  readonly topics: readonly string[];
  readonly selection: Selection | undefined;
}

type Narrowing = Partial<Pick<Interest, 'concerns' | 'topics'>>;

/** The reader of one pass. It subscribes before it reads, so no change can fall between the two. */
export class TrackingReader implements Reader {
  private readonly interests: Interest[] = [];
  private outdated = false;
  private closed = false;

  constructor(
    private readonly cache: Cache,
    private readonly onChange: () => void = () => undefined,
  ) {}

  async get<T extends KubeObject>(
    kind: Kind<T>,
    { namespace, name }: ObjectRef,
    options?: GetOptions,
  ): Promise<T | undefined> {
    if (!name) return undefined;
    const ref = { namespace: kind.namespaced ? namespace : undefined, name };
    const cache = this.open(kind, ref);
    if (options?.fresh) await cache.refresh(ref);
    const held = cache.get(ref);
    const object = held instanceof Promise ? await held : held;
    return object && kind.is(object) ? object : undefined;
  }

  async list<T extends KubeObject>(kind: Kind<T>, query: Query<T> = {}): Promise<T[]> {
    const { labels, indexed, namePrefix = '', aspect } = query;
    const selection = { namespace: kind.namespaced ? query.namespace : undefined, labels };
    const matches = bodyFilter(query);
    const isWanted = (object: KubeObject): object is T => kind.is(object) && matches(object);
    const isNamed = ({ metadata }: KubeObject) => metadata.name.startsWith(namePrefix);
    // An on-demand kind's changes come without bodies, which `where` and `aspect` would need.
    const hasBodies = !this.cache.of(kind).use.onDemand;
    const seenOf = (object: KubeObject | undefined): unknown => {
      if (!object || !isNamed(object) || !hasLabels(object, labels)) return undefined;
      if (hasBodies && !isWanted(object)) return undefined;
      const { uid, resourceVersion } = object.metadata;
      return [uid, hasBodies && aspect && kind.is(object) ? aspect(object) : resourceVersion];
    };
    const index = indexed && this.cache.of(kind).indexBy(kind, indexed.by);
    const topics = index && indexed.keys.map((key) => index.topicOf(selection.namespace, key));
    const cache = this.open(kind, selection, {
      topics,
      concerns: (before, after) => !jsonEqual(seenOf(before), seenOf(after)),
    });
    const entries = topics
      ? index.objectsIn(topics).filter((object) => hasLabels(object, labels))
      : cache.entries(selection);
    return (await cache.bodiesOf(entries.filter(isNamed), selection)).filter(isWanted).sort(byName);
  }

  isInstalled(kind: Kind): boolean {
    const cache = this.cache.of(kind);
    this.subscribe(cache);
    return cache.isInstalled();
  }

  /** Whether anything has changed since it was read, as far as the cache knows. */
  get isOutdated(): boolean {
    return this.outdated;
  }

  /** Asks the API server whether everything read so far is still current. */
  async confirm(): Promise<boolean> {
    return (await this.catchUp()) && !this.outdated;
  }

  /** Brings the cache up to the API server for everything read so far. False if that takes a new list. */
  async catchUp(): Promise<boolean> {
    const limit = pLimit(PARALLEL_READS);
    const reads = new Map(
      this.interests.map((read) => [
        `${resourceName(read.cache.kind)} ${read.selection ? topicOf(read.selection) : ''}`,
        read,
      ]),
    );
    const checks = [...reads.values()].flatMap(({ cache, selection }) =>
      selection ? limit(() => cache.catchUp(selection)) : [],
    );
    return (await Promise.all(checks)).every(Boolean);
  }

  close(): void {
    this.closed = true;
    for (const interest of this.interests.splice(0))
      for (const topic of interest.topics) interest.cache.subscriptions.remove(topic, interest);
  }

  /** Subscribes, and throws if the selection cannot be read. */
  private open(kind: Kind, selection: Selection, narrowing?: Narrowing): KindCache {
    const cache = this.cache.of(kind);
    // Only a scrape may read just this replica's shards. A plan would mistake them for the whole cluster.
    if (!this.closed && cache.isSharded && selection.namespace === undefined)
      throw new Error(`${resourceName(kind)} is read across namespaces, which only an unsharded app may do`);
    this.subscribe(cache, selection, narrowing);
    const problem = cache.problem(selection.namespace);
    if (problem === undefined) return cache;
    this.subscribe(cache);
    throw new Error(problem);
  }

  /** Subscribes to a selection or, without one, to the kind's availability. */
  private subscribe(cache: KindCache, selection?: Selection, narrowing: Narrowing = {}): void {
    if (this.closed) return;
    const { concerns, topics = [selection ? topicOf(selection) : AVAILABILITY] } = narrowing;
    const interest = { cache, topics, selection, concerns, wake: this.wake };
    this.interests.push(interest);
    for (const topic of topics) cache.subscriptions.add(topic, interest);
  }

  private readonly wake = (): void => {
    this.outdated = true;
    this.onChange();
  };
}
