import { type Kind, type KubeObject, resourceName } from '@plinth/api-kubernetes';
import pLimit, { type LimitFunction } from 'p-limit';
import type { Logger } from 'pino';
import stringify from 'safe-stable-stringify';
import { pause } from '../backoff';
import type { ApiClient, ListOptions } from '../client/api-client';
import { Discovery } from './discovery';
import { Informer, type InformerOptions, type Scope, type WatchTiming } from './informer';

/** What an informer holds of each object. */
export type Form = 'metadata' | 'whole' | 'without managedFields';

export type Listener = Pick<
  InformerOptions<KubeObject>,
  'onChange' | 'onWhole' | 'onWatch' | 'onAvailability'
> & {
  readonly scope: () => Scope;
};

export interface PoolOptions {
  readonly client: ApiClient;
  readonly log: Logger;
  readonly timing?: Partial<WatchTiming>;
}

export function reduced(object: KubeObject, form: Form): KubeObject {
  if (form === 'whole') return object;
  if (form !== 'metadata') return { ...object, metadata: { ...object.metadata, managedFields: undefined } };
  // No annotations: kubectl keeps a copy of the whole object in one.
  const { name, namespace, uid, resourceVersion, labels } = object.metadata;
  return {
    apiVersion: object.apiVersion,
    kind: object.kind,
    metadata: { name, namespace, uid, resourceVersion, labels },
  };
}

const TURN_MS = 250;

/** A list that takes longer than its turn goes on beside the next, or one that hangs would hold up all the others. */
async function inTurn(queue: LimitFunction, list: () => Promise<void>): Promise<void> {
  const { listing } = await queue(async () => {
    const over = new AbortController();
    const listing = list();
    listing.finally(() => over.abort()).catch(() => undefined);
    await pause(TURN_MS, over.signal);
    return { listing };
  });
  return listing;
}

/** The informers of a process. Apps that watch the same objects in the same form share one. */
export class InformerPool {
  private readonly shared = new Map<string, { informer: Informer; listeners: Listener[] }>();
  /** By kind, so that a kind whose lists hang holds up no other. */
  private readonly turns = new Map<string, LimitFunction>();
  private readonly discovery: Discovery;

  constructor(private readonly options: PoolOptions) {
    this.discovery = new Discovery(options.client, options.timing?.retryMaxMs);
  }

  /** Every listener has to be there before `start`. The informer holds the namespaces that any of them asks for. */
  listen(kind: Kind, selection: ListOptions, form: Form, listener: Listener): Informer {
    const key = stringify([kind.apiVersion, kind.plural, selection, form, listener.onWhole !== undefined]);
    const known = this.shared.get(key);
    known?.listeners.push(listener);
    if (known) return known.informer;

    const listeners = [listener];
    const queue = this.turns.get(resourceName(kind)) ?? pLimit(1);
    this.turns.set(resourceName(kind), queue);
    const informer = new Informer(kind, {
      ...this.options,
      discovery: this.discovery,
      inTurn: (list) => inTurn(queue, list),
      selection: { ...selection, metadataOnly: form === 'metadata' },
      keep: (object) => reduced(object, form),
      onChange: (before, after) => listeners.forEach(({ onChange }) => onChange(before, after)),
      onWhole: listener.onWhole && ((object) => listeners.forEach(({ onWhole }) => onWhole?.(object))),
      onWatch: () => listeners.forEach(({ onWatch }) => onWatch?.()),
      onAvailability: () => listeners.forEach(({ onAvailability }) => onAvailability?.()),
      scope() {
        const scopes = listeners.map(({ scope }) => scope());
        return (namespace) => scopes.some((covers) => covers(namespace));
      },
    });
    this.shared.set(key, { informer, listeners });
    return informer;
  }

  /** Resolves once every kind has been tried. One that failed keeps trying, and blocks only those who read it. */
  async start(): Promise<void> {
    await Promise.all([...this.shared.values()].map(({ informer }) => informer.start()));
  }

  async stop(): Promise<void> {
    this.discovery.stop();
    await Promise.all([...this.shared.values()].map(({ informer }) => informer.stop()));
  }
}
