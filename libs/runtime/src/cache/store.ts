import type { KubeObject, ObjectRef } from '@plinth/api-kubernetes';

export type ChangeListener<T> = (before: T | undefined, after: T | undefined) => void;

export const refKey = ({ namespace = '', name }: ObjectRef): string => `${namespace}/${name}`;

/** Within one kind, resource versions are integers that grow. */
export const versionOf = ({ metadata }: KubeObject): bigint => BigInt(metadata.resourceVersion ?? 0);

/**
 * The objects of one watch, indexed by namespace and name.
 *
 * It learns from the watch and from replies to our own requests, in whichever order they arrive, and never goes
 * back in time. So a reconcile sees its own writes, although the watch reports them later.
 */
export class Store<T extends KubeObject = KubeObject> {
  private readonly namespaces = new Map<string, Map<string, T>>();
  /** Objects known to be gone, until the watch says so too. */
  private readonly tombstones = new Map<string, T>();
  /** The keys that replies have changed since the last list began. */
  private changedDuringList: Set<string> | undefined;
  /** Every change up to this version has been seen. */
  private position = 0n;

  constructor(private readonly onChange: ChangeListener<T>) {}

  get resourceVersion(): string {
    return String(this.position);
  }

  get(ref: ObjectRef): T | undefined {
    return this.namespaces.get(ref.namespace ?? '')?.get(ref.name);
  }

  list(namespace?: string): T[] {
    if (namespace !== undefined) return [...(this.namespaces.get(namespace)?.values() ?? [])];
    return [...this.namespaces.values()].flatMap((objects) => [...objects.values()]);
  }

  advance(resourceVersion: string | undefined): void {
    this.position = BigInt(resourceVersion ?? this.position);
  }

  watchChanged(object: T): void {
    this.advance(object.metadata.resourceVersion);
    this.putIfNewer(object);
  }

  watchDeleted(object: T): void {
    this.advance(object.metadata.resourceVersion);
    const key = refKey(object.metadata);
    if (this.tombstones.get(key)?.metadata.uid === object.metadata.uid) this.tombstones.delete(key);
    const held = this.get(object.metadata);
    if (held && versionOf(held) <= versionOf(object)) this.remove(held);
  }

  /** A reply showed this version. It is ignored if the watch has already delivered a later one. */
  upsert(object: T): void {
    if (versionOf(object) <= this.position) return;
    this.changedDuringList?.add(refKey(object.metadata));
    this.putIfNewer(object);
  }

  /** A reply showed that this object is gone. Another of the same name is left alone. */
  markDeleted({ metadata }: KubeObject): void {
    const held = this.get(metadata);
    if (!held || held.metadata.uid !== metadata.uid) return;
    this.changedDuringList?.add(refKey(metadata));
    this.tombstones.set(refKey(metadata), held);
    this.remove(held);
  }

  beginList(): void {
    this.changedDuringList = new Set();
  }

  /**
   * Takes a list as the truth, even one with lower versions than before, as after a restore of etcd.
   * Only what was learnt while it was being fetched can be newer.
   */
  finishList(objects: readonly T[], resourceVersion: string): void {
    const changed = this.changedDuringList ?? new Set();
    this.changedDuringList = undefined;
    this.advance(resourceVersion);
    const listed = new Map(objects.map((object) => [refKey(object.metadata), object]));
    for (const [key, gone] of this.tombstones) {
      const pending = versionOf(gone) > this.position || listed.get(key)?.metadata.uid === gone.metadata.uid;
      if (!changed.has(key) || !pending) this.tombstones.delete(key);
    }
    const isAhead = (held: T) => changed.has(refKey(held.metadata)) && versionOf(held) > this.position;
    for (const held of this.list())
      if (!listed.has(refKey(held.metadata)) && !isAhead(held)) this.remove(held);
    for (const object of objects) {
      const held = this.get(object.metadata);
      const isKnown = held && (isAhead(held) || versionOf(held) === versionOf(object));
      if (!isKnown && !this.hasTombstone(object)) this.put(object);
    }
  }

  private hasTombstone(object: T): boolean {
    const gone = this.tombstones.get(refKey(object.metadata));
    return (
      gone !== undefined &&
      (gone.metadata.uid === object.metadata.uid || versionOf(object) <= versionOf(gone))
    );
  }

  private putIfNewer(object: T): void {
    const held = this.get(object.metadata);
    if ((!held || versionOf(held) < versionOf(object)) && !this.hasTombstone(object)) this.put(object);
  }

  private put(object: T): void {
    const { namespace = '', name } = object.metadata;
    const objects = this.namespaces.get(namespace) ?? new Map<string, T>();
    const before = objects.get(name);
    this.namespaces.set(namespace, objects.set(name, object));
    this.onChange(before, object);
  }

  private remove(object: T): void {
    const { namespace = '', name } = object.metadata;
    const objects = this.namespaces.get(namespace);
    objects?.delete(name);
    if (objects?.size === 0) this.namespaces.delete(namespace);
    this.onChange(object, undefined);
  }
}
