import {
  byName,
  hasLabels,
  type Kind,
  type KubeObject,
  type ObjectRef,
  resourceName,
} from '@plinth/api-kubernetes';
import type { Selection } from '../client/api-client';
import { limiter } from '../limiter';
import type { Query, Reader } from '../plan/reader';
import type { Cache } from './cache';
import { PARALLEL_READS } from './kind-cache';
import { AVAILABILITY } from './subscriptions';

/** The reader of one pass. It subscribes before it reads, so no change can fall between the two. */
export class TrackingReader implements Reader {
  private readonly selections = new Map<string, { kind: Kind; selection: Selection }>();
  private readonly cancels: (() => void)[] = [];
  private outdated = false;
  private closed = false;

  constructor(
    private readonly cache: Cache,
    private readonly onChange: () => void = () => undefined,
  ) {}

  async get<T extends KubeObject>(kind: Kind<T>, { namespace, name }: ObjectRef): Promise<T | undefined> {
    if (!name) return undefined;
    const [object] = await this.read(kind, { namespace: kind.namespaced ? namespace : undefined, name });
    return object;
  }

  list<T extends KubeObject>(kind: Kind<T>, { namespace, labels, ...filters }: Query<T> = {}): Promise<T[]> {
    return this.read(kind, { namespace: kind.namespaced ? namespace : undefined, labels }, filters);
  }

  isInstalled(kind: Kind): boolean {
    this.subscribe(kind, AVAILABILITY);
    return this.cache.of(kind).isInstalled();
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
    const inTurn = limiter(PARALLEL_READS);
    const checks = [...this.selections.values()].map(({ kind, selection }) =>
      inTurn(() => this.cache.of(kind).catchUp(selection)),
    );
    return (await Promise.all(checks)).every(Boolean);
  }

  close(): void {
    this.closed = true;
    for (const cancel of this.cancels.splice(0)) cancel();
  }

  private async read<T extends KubeObject>(
    kind: Kind<T>,
    selection: Selection,
    { where, namePrefix = '' }: Pick<Query<T>, 'where' | 'namePrefix'> = {},
  ): Promise<T[]> {
    const cache = this.cache.of(kind);
    // A scrape may see this replica's share alone. A plan would take that for all there is.
    if (!this.closed && cache.isSharded && selection.namespace === undefined)
      throw new Error(`${resourceName(kind)} is read across namespaces, which only an unsharded app may do`);
    const isWanted = (object: KubeObject): object is T => kind.is(object) && (where?.(object) ?? true);
    const isNamed = ({ metadata }: KubeObject) => metadata.name.startsWith(namePrefix);
    // An on-demand kind's changes come without bodies, which `where` would need.
    this.subscribe(
      kind,
      selection,
      (object) =>
        isNamed(object) &&
        hasLabels(object, selection.labels) &&
        (cache.use.onDemand === true || isWanted(object)),
    );
    if (cache.problem(selection.namespace)) this.subscribe(kind, AVAILABILITY);
    this.selections.set(`${resourceName(kind)}/${selection.namespace ?? ''}/${selection.name ?? ''}`, {
      kind,
      selection,
    });
    if (!namePrefix || cache.problem(selection.namespace))
      return (await cache.read(selection)).filter(isWanted);
    const named = cache.entries(selection).filter(isNamed).sort(byName);
    const objects = named.map(({ metadata: { namespace, name } }) => cache.read({ namespace, name }));
    return (await Promise.all(objects)).flat().filter(isWanted);
  }

  private subscribe(
    kind: Kind,
    selection: Selection | typeof AVAILABILITY,
    matches?: (object: KubeObject) => boolean,
  ): void {
    if (this.closed) return;
    const wake = () => {
      this.outdated = true;
      this.onChange();
    };
    this.cancels.push(this.cache.subscriptions.add(kind, selection, { matches, wake }));
  }
}
