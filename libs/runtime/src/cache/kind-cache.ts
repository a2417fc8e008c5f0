import { hasLabels, type Kind, type KubeObject, type ObjectRef, resourceName } from '@plinth/api-kubernetes';
import pLimit from 'p-limit';
import type { ApiClient, Selection } from '../client/api-client';
import { ifFound } from '../client/errors';
import type { Index } from '../plan/reader';
import { ALL_NAMESPACES, type Use } from '../plan/use';
import { EVERYWHERE, type Informer, isIn, type Scope } from './informer';
import { type Form, type InformerPool, reduced } from './informer-pool';
import { ObjectIndex } from './object-index';
import { OlderCrd } from './older-crd';
import { type ChangeListener, refKey, versionOf } from './store';
import { Subscriptions } from './subscriptions';

export interface CacheOptions {
  readonly client: ApiClient;
  readonly pool: InformerPool;
  /** Empty means all. */
  readonly namespaces: readonly string[];
  /** The namespaces that this replica works on now. Absent means all that it watches. */
  readonly scope?: () => Scope;
}

/** Beyond this many, one list is cheaper than reading each object. */
const MAX_SINGLE_READS = 32;
/** More requests at once would each open a connection, which costs more than it saves. */
export const PARALLEL_READS = 8;

/** One kind's objects: an informer per watched namespace, and for an on-demand kind the bodies that were read. */
export class KindCache {
  readonly kind: Kind;
  readonly subscriptions = new Subscriptions();
  readonly olderCrd: OlderCrd;
  private readonly informers = new Map<string, Informer>();
  private readonly bodies = new Map<string, KubeObject>();
  private readonly fetching = new Map<string, Promise<KubeObject | undefined>>();
  private readonly indexes = new Map<unknown, ObjectIndex>();
  private readonly client: ApiClient;
  private readonly scope: () => Scope;
  /** Only an apply needs to know who owns which field. */
  private readonly bodyForm: Form;
  private readonly entryForm: Form;
  private readonly limit = pLimit(PARALLEL_READS);
  /** It holds only the namespaces of this replica's shards. */
  readonly isSharded: boolean;

  constructor(
    readonly use: Use,
    { client, pool, namespaces, scope }: CacheOptions,
  ) {
    this.kind = use.kind;
    this.client = client;
    this.olderCrd = new OlderCrd(client, () => {
      for (const object of this.entries()) this.subscriptions.objectChanged(object, object);
    });
    const onChange: ChangeListener<KubeObject> = (before, after) => {
      if (before && !(after && this.bodyOf(after))) this.bodies.delete(refKey(before.metadata));
      const topics = [...this.indexes.values()].flatMap((index) => index.update(before, after));
      this.subscriptions.objectChanged(before, after, topics);
    };
    this.isSharded = scope !== undefined && use.kind.namespaced && !use.namespaces;
    this.scope = () => {
      const ours = (this.isSharded && scope?.()) || EVERYWHERE;
      return (namespace) => ours(namespace) || (use.alsoIn?.includes(namespace) ?? false);
    };
    this.bodyForm = use.writes?.includes('apply') ? 'whole' : 'without managedFields';
    this.entryForm = use.onDemand ? 'metadata' : this.bodyForm;
    const managed = namespaces.length > 0 ? [...new Set([...namespaces, ...(use.alsoIn ?? [])])] : [];
    const watched = use.kind.namespaced ? (use.namespaces ?? managed) : [];
    for (const namespace of watched.length > 0 ? watched : [ALL_NAMESPACES]) {
      const selection = { namespace, labels: use.labels, fields: use.fields };
      this.informers.set(
        namespace,
        pool.listen(use.kind, selection, this.entryForm, {
          onAvailability: () => this.subscriptions.availabilityChanged(),
          onWatch: () => void this.olderCrd.check(),
          onWhole: use.followed ? (object) => this.follow(object) : undefined,
          onChange,
          scope: this.scope,
        }),
      );
    }
  }

  /** Lists again where `changed` namespaces have entered or left the scope, and where an outage has left the store stale. */
  async rescope(changed: Scope): Promise<void> {
    const due = [...this.informers.values()].filter(
      ({ isStale, namespace }) =>
        isStale || (this.isSharded && (namespace === undefined || changed(namespace))),
    );
    await Promise.all(due.map((informer) => informer.relist()));
  }

  /** It is built on first use, and kept current from then on. */
  indexBy<T extends KubeObject>(kind: Kind<T>, keysOf: Index<T>): ObjectIndex {
    const known = this.indexes.get(keysOf);
    if (known) return known;
    if (this.use.onDemand) throw new Error(`${resourceName(kind)} is held on demand, and has no index`);
    const index = new ObjectIndex(this.indexes.size, (object) => (kind.is(object) ? keysOf(object) : []));
    for (const { store } of this.informers.values())
      for (const object of store.list()) index.update(undefined, object);
    this.indexes.set(keysOf, index);
    return index;
  }

  /** Why this kind cannot be read, if so. */
  problem(namespace?: string): string | undefined {
    const name = resourceName(this.kind);
    for (const { availability, isStale, problem, covers } of this.informersFor(namespace)) {
      if (availability === 'unknown' || isStale) return `cannot list ${name}: ${problem ?? 'no answer yet'}`;
      if (namespace !== undefined && !covers(namespace))
        return `cannot list ${name}: ${problem ?? `namespace ${namespace} is in another shard`}`;
    }
    return undefined;
  }

  /** Why changes to this kind are seen late or not at all, if so. */
  watchProblem(): string | undefined {
    const broken = [...this.informers.values()].find(({ isBroken }) => isBroken);
    return broken && `cannot watch ${resourceName(this.kind)}: ${broken.problem ?? ''}`;
  }

  isInstalled(): boolean {
    return [...this.informers.values()].some(({ availability }) => availability !== 'absent');
  }

  /** What is held, without a request: for an on-demand kind, metadata alone. */
  entries({ namespace, name, labels }: Selection = {}): KubeObject[] {
    // An informer that is shared also holds the namespaces of other apps' shards.
    const scope = namespace === undefined ? this.scope() : EVERYWHERE;
    return this.informersFor(namespace)
      .flatMap(({ store }) =>
        name === undefined ? store.list(namespace) : (store.get({ namespace, name }) ?? []),
      )
      .filter((object) => hasLabels(object, labels) && isIn(scope, object));
  }

  /** A promise only if the object's body has to be fetched. The caller must have checked `problem`. */
  get(ref: ObjectRef): KubeObject | undefined | Promise<KubeObject | undefined> {
    const entry = this.informersFor(ref.namespace)[0]?.store.get(ref);
    if (!entry || !this.use.onDemand) return entry;
    return this.bodyOf(entry) ?? this.fetch(entry);
  }

  /** The bodies of these entries of a selection. */
  async bodiesOf(entries: readonly KubeObject[], selection: Selection): Promise<readonly KubeObject[]> {
    if (!this.use.onDemand) return entries;
    if (entries.filter((entry) => !this.bodyOf(entry)).length > MAX_SINGLE_READS)
      await this.fetchAll(selection);
    const bodies = await Promise.all(entries.map(async (entry) => this.bodyOf(entry) ?? this.fetch(entry)));
    return bodies.flatMap((body) => body ?? []);
  }

  /** Takes in what a reply showed, ahead of the watch. */
  upsert(object: KubeObject): void {
    const [informer] = this.informersFor(object.metadata.namespace);
    if (!informer || !hasLabels(object, this.use.labels) || !isIn(informer.covers, object)) return;
    const key = refKey(object.metadata);
    const known = this.bodies.get(key);
    // This comes before the store is updated, because the store's listener drops bodies that are out of date.
    if (this.use.onDemand && (!known || versionOf(known) < versionOf(object)))
      this.bodies.set(key, reduced(object, this.bodyForm));
    informer.store.upsert(reduced(object, this.entryForm));
    if (!informer.store.get(object.metadata)) this.bodies.delete(key);
  }

  markDeleted(object: KubeObject): void {
    for (const { store } of this.informersFor(object.metadata.namespace)) store.markDeleted(object);
  }

  /** Reads one object from the API server, and brings the cache up to it. */
  async refresh({ namespace, name }: ObjectRef): Promise<KubeObject | undefined> {
    const [held] = this.entries({ namespace, name });
    const live = await this.client.get(this.kind, { namespace, name });
    if (live) this.upsert(live);
    else if (held) this.markDeleted(held);
    return live;
  }

  /**
   * Brings the cache up to what the API server holds now, which wakes whoever read something older.
   * False if that takes a new list, which is left to run.
   */
  async catchUp({ namespace, name }: Selection): Promise<boolean> {
    if (this.use.mayLag) return true;
    const checks = this.informersFor(namespace).map(async (informer) => {
      const selection = { namespace: namespace ?? informer.namespace, name, fields: this.use.fields };
      const live = await ifFound(
        this.client.list(this.kind, { ...selection, labels: this.use.labels, metadataOnly: true }),
      );
      const behind = live ? outOfDate(this.entries(selection), live) : [];
      if ((live !== undefined) !== (informer.availability === 'served') || behind.length > MAX_SINGLE_READS) {
        void informer.relist();
        return false;
      }
      await Promise.all(behind.map(({ metadata }) => this.refresh(metadata)));
      return true;
    });
    return (await Promise.all(checks)).every(Boolean);
  }

  /** Updates the cached body of an object that has been read. Bodies of other objects are not kept. */
  private follow(object: KubeObject): void {
    const key = refKey(object.metadata);
    const known = this.bodies.get(key);
    if (known && versionOf(known) < versionOf(object)) this.bodies.set(key, reduced(object, this.bodyForm));
  }

  /** Concurrent reads of the same version share one request. */
  private fetch({ metadata }: KubeObject): Promise<KubeObject | undefined> {
    const key = `${refKey(metadata)}@${metadata.resourceVersion ?? ''}`;
    const body =
      this.fetching.get(key) ??
      this.limit(() => this.refresh(metadata)).finally(() => this.fetching.delete(key));
    this.fetching.set(key, body);
    return body;
  }

  private async fetchAll({ namespace, labels }: Selection): Promise<void> {
    // Without labels the list could be mostly other people's.
    if (!namespace || !labels) return;
    for (const object of (await this.client.list(this.kind, { namespace, labels })).items)
      this.upsert(object);
  }

  private informersFor(namespace: string | undefined): Informer[] {
    if (!namespace) return [...this.informers.values()];
    const informer = this.informers.get(namespace) ?? this.informers.get(ALL_NAMESPACES);
    return informer ? [informer] : [];
  }

  private bodyOf(entry: KubeObject): KubeObject | undefined {
    const body = this.bodies.get(refKey(entry.metadata));
    return body && body.metadata.uid === entry.metadata.uid && versionOf(body) >= versionOf(entry)
      ? body
      : undefined;
  }
}

/** The objects on which `held` lags behind a list: changed, new or gone. */
function outOfDate(
  held: readonly KubeObject[],
  list: { items: readonly KubeObject[]; resourceVersion: string },
): KubeObject[] {
  const versions = (objects: readonly KubeObject[]) =>
    new Map(objects.map((object) => [refKey(object.metadata), versionOf(object)]));
  const heldVersions = versions(held);
  const listedVersions = versions(list.items);
  return [
    ...list.items.filter((object) => versionOf(object) > (heldVersions.get(refKey(object.metadata)) ?? 0n)),
    ...held.filter(
      (object) =>
        !listedVersions.has(refKey(object.metadata)) && versionOf(object) <= BigInt(list.resourceVersion),
    ),
  ];
}
