import { Event, type Kind, type KubeObject, Namespace } from '@plinth/api-kubernetes';
import { type Lab, until } from '@plinth/lab';
import { APPS } from '@plinth/cli/apps';
import { type ApiClient, createLogger, Informer } from '@plinth/runtime';

/** One version of an object, or its end. */
export interface Change {
  /** etcd's revision, which orders the changes of all kinds. */
  readonly revision: number;
  readonly object: KubeObject;
  readonly isGone: boolean;
}

/** A run's namespace. Its nodes and bridges have it in their names. */
export const namespaceOfRun = (number: number): string => `run-${String(number).padStart(4, '0')}`;

const numberedRunOf = ({ metadata }: KubeObject) =>
  /run-\d{4}/.exec(metadata.namespace ?? metadata.name)?.[0];

const used = APPS.flatMap((app) => app.assemble(new Map()).uses.map(({ kind }) => kind));

export const RECORDED_KINDS: readonly Kind[] = [...new Set([...used, Event])].filter(
  (kind) => kind !== Namespace,
);

/** Watches every kind that an app uses, straight from the API server, and keeps each run's history. */
export class Recorder {
  private readonly histories = new Map<string | undefined, Change[]>();
  private readonly informers: Informer[];
  private readonly client: ApiClient;

  private constructor(lab: Lab, runOf: (object: KubeObject) => string | undefined) {
    const client = (this.client = lab.connect('recorder'));
    const log = createLogger('recorder', 'silent');
    this.informers = RECORDED_KINDS.map((kind) => {
      const informer: Informer = new Informer(kind, {
        client,
        log,
        keep: (object) => ({ ...object, metadata: { ...object.metadata, managedFields: undefined } }),
        onChange: (before, after) => {
          const object = after ?? before;
          const revision = Number(after?.metadata.resourceVersion ?? informer.store.resourceVersion);
          if (object) this.histories.get(runOf(object))?.push({ revision, object, isGone: !after });
        },
      });
      return informer;
    });
  }

  static async start(lab: Lab, runOf = numberedRunOf): Promise<Recorder> {
    const recorder = new Recorder(lab, runOf);
    lab.onStop(() => Promise.all(recorder.informers.map((informer) => informer.stop())));
    await Promise.all(recorder.informers.map((informer) => informer.start()));
    return recorder;
  }

  /** The array grows until `forget`. */
  follow(namespace: string): readonly Change[] {
    const history: Change[] = [];
    this.histories.set(namespace, history);
    return history;
  }

  forget(namespace: string): void {
    this.histories.delete(namespace);
  }

  /** Resolves once the watches have delivered every version that is stored now. */
  async drain(): Promise<void> {
    const versionOf = (object: KubeObject | undefined) => Number(object?.metadata.resourceVersion ?? 0);
    await Promise.all(
      this.informers
        .filter(({ availability }) => availability === 'served')
        .map(async ({ kind, store }) => {
          const { items } = await this.client.list(kind, { metadataOnly: true });
          const newest = Math.max(0, ...items.map(versionOf));
          await until(() => {
            if (Number(store.resourceVersion) < newest) throw new Error(`the watch of ${kind.plural} lags`);
          });
        }),
    );
  }

  async catchUp(): Promise<void> {
    await Promise.all(this.informers.map((informer) => informer.relist()));
  }
}

export const keyOf = ({ apiVersion, kind, metadata }: KubeObject): string =>
  `${kind}${apiVersion.startsWith('core.') ? '.core' : ''}/${metadata.name}`;

/** Calls `visit` with each change in order, and the objects as they were just before it. Returns those at the end. */
export function replay(
  history: readonly Change[],
  visit?: (change: Change, world: ReadonlyMap<string, KubeObject>) => void,
): KubeObject[] {
  const world = new Map<string, KubeObject>();
  for (const change of history.toSorted((a, b) => a.revision - b.revision)) {
    visit?.(change, world);
    if (change.isGone) world.delete(keyOf(change.object));
    else world.set(keyOf(change.object), change.object);
  }
  return [...world.values()];
}
