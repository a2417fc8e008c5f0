import {
  byName,
  hasLabels,
  type Kind,
  type KubeObject,
  type ObjectRef,
  Pod,
  resourceName,
} from '@plinth/api-kubernetes';
import { bodyFilter, type Query, type Reader } from '@plinth/runtime';
import type { Cluster } from '../cluster/connect';
import { keyOf } from '../kinds';

/** Removes a pod's address, so that no controller connects to it. A dry run talks only to the API server. */
const unreachable = (object: KubeObject): KubeObject =>
  Pod.is(object) ? { ...object, status: { ...object.status, podIP: undefined } } : object;

/** A cluster as it was read, or an empty one, with a dry run's changes laid over it in memory. */
export class World implements Reader {
  /** Rises with each change. */
  revision = 0;
  /** What the cluster had, for each object that has been changed. */
  readonly originals = new Map<string, KubeObject | undefined>();
  private readonly objects = new Map<string, KubeObject>();
  private readonly fetched = new Map<string, Promise<void>>();
  private readonly absent = new Set<string>();

  constructor(private readonly cluster: Pick<Cluster, 'tryList'> | undefined) {}

  async get<T extends KubeObject>(kind: Kind<T>, { namespace, name }: ObjectRef): Promise<T | undefined> {
    const metadata = { namespace: kind.namespaced ? namespace : undefined, name };
    await this.fetch(kind, metadata.namespace);
    const object = this.objects.get(keyOf({ ...kind, metadata }));
    return object && kind.is(object) ? object : undefined;
  }

  async list<T extends KubeObject>(kind: Kind<T>, query: Query<T> = {}): Promise<T[]> {
    const { namespace, labels, namePrefix = '' } = query;
    const scope = kind.namespaced ? namespace : undefined;
    await this.fetch(kind, scope);
    return [...this.objects.values()]
      .filter((object) => kind.is(object))
      .filter(
        (object) =>
          (scope === undefined || object.metadata.namespace === scope) &&
          object.metadata.name.startsWith(namePrefix),
      )
      .filter((object) => hasLabels(object, labels))
      .filter(bodyFilter(query))
      .sort(byName);
  }

  /** Known once the kind has been read. Without a cluster, everything counts as installed. */
  isInstalled(kind: Kind): boolean {
    return !this.absent.has(resourceName(kind));
  }

  /** Rejects if any read has failed. A controller would only have put that in a status. */
  async checkReads(): Promise<void> {
    await Promise.all(this.fetched.values());
  }

  /** Everything that has been read or made so far. */
  all(): KubeObject[] {
    return [...this.objects.values()];
  }

  at(key: string): KubeObject | undefined {
    return this.objects.get(key);
  }

  put(object: KubeObject): KubeObject {
    const stored = {
      ...object,
      metadata: { ...object.metadata, resourceVersion: `run-${this.note(object)}` },
    };
    this.objects.set(keyOf(object), stored);
    return stored;
  }

  drop(object: KubeObject): void {
    this.note(object);
    this.objects.delete(keyOf(object));
  }

  private note(object: KubeObject): number {
    const key = keyOf(object);
    if (!this.originals.has(key)) this.originals.set(key, this.objects.get(key));
    return ++this.revision;
  }

  private fetch(kind: Kind, namespace: string | undefined): Promise<void> {
    const id = `${resourceName(kind)}/${namespace ?? ''}`;
    const fetching = this.fetched.get(id) ?? this.takeIn(kind, namespace);
    this.fetched.set(id, fetching);
    return fetching;
  }

  private async takeIn(kind: Kind, namespace: string | undefined): Promise<void> {
    const found = this.cluster ? await this.cluster.tryList(kind, namespace) : [];
    if (!found) this.absent.add(resourceName(kind));
    for (const object of found ?? [])
      if (!this.originals.has(keyOf(object))) this.objects.set(keyOf(object), unreachable(object));
  }
}
