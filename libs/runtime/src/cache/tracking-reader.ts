import { hasLabels, type Kind, type KubeObject, type ObjectRef, resourceName } from '@plinth/api-kubernetes';
import type { Selection } from '../client/api-client';
import type { Query, Reader } from '../plan/reader';
import type { Cache } from './cache';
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

  list<T extends KubeObject>(kind: Kind<T>, { namespace, labels, where }: Query<T> = {}): Promise<T[]> {
    return this.read(kind, { namespace: kind.namespaced ? namespace : undefined, labels }, where);
  }

  isInstalled(kind: Kind): boolean {
    this.subscribe(kind, AVAILABILITY);
    return this.cache.of(kind).isInstalled();
  }

  /** Asks the API server whether everything read so far is still current. */
  async confirm(): Promise<boolean> {
    const checks = [...this.selections.values()].map(({ kind, selection }) =>
      this.cache.of(kind).catchUp(selection),
    );
    return (await Promise.all(checks)).every(Boolean) && !this.outdated;
  }

  close(): void {
    this.closed = true;
    for (const cancel of this.cancels.splice(0)) cancel();
  }

  private async read<T extends KubeObject>(
    kind: Kind<T>,
    selection: Selection,
    where?: (object: T) => boolean,
  ): Promise<T[]> {
    const cache = this.cache.of(kind);
    const isWanted = (object: KubeObject): object is T => kind.is(object) && (where?.(object) ?? true);
    // An on-demand kind's changes come without bodies, which `where` would need.
    this.subscribe(
      kind,
      selection,
      (object) => hasLabels(object, selection.labels) && (cache.use.onDemand === true || isWanted(object)),
    );
    if (cache.problem(selection.namespace)) this.subscribe(kind, AVAILABILITY);
    this.selections.set(`${resourceName(kind)}/${selection.namespace ?? ''}/${selection.name ?? ''}`, {
      kind,
      selection,
    });
    return (await cache.read(selection)).filter(isWanted);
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
