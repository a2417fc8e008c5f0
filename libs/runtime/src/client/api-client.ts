import {
  isList,
  isRecord,
  type Kind,
  type KubeObject,
  type Labels,
  type Selector,
  type ObjectRef,
} from '@plinth/api-kubernetes';
import { ApiError, ifFound } from './errors';
import type { ApiRequest, RequestGuard, Transport } from './transport';

/** Which objects of a kind to list or watch. */
export interface Selection {
  readonly namespace?: string;
  readonly name?: string;
  readonly labels?: Selector;
  readonly fields?: Labels;
}

export interface ListOptions extends Selection {
  /** The objects then have nothing but `metadata`, whatever their type says. */
  readonly metadataOnly?: boolean;
  readonly pageSize?: number;
}

export interface WatchOptions extends ListOptions {
  readonly resourceVersion: string;
  /** The server ends the watch after this long. One that outlives it by `graceMs` has stalled. */
  readonly timeoutSeconds: number;
  readonly graceMs: number;
  /** The server has accepted the watch. */
  readonly onOpen?: () => void;
}

export type WatchEvent<T> =
  | { readonly type: 'changed' | 'deleted'; readonly object: T }
  | { readonly type: 'bookmark'; readonly resourceVersion: string };

export interface DeleteOptions {
  readonly uid?: string;
  readonly resourceVersion?: string;
}

/** Lets the server drop the fields that its schema lacks. */
export const PRUNE = { fieldValidation: 'Ignore' } as const;
type Validation = typeof PRUNE;

const metadataAs = (kind: string) => `application/json;as=${kind};g=meta.k8s.io;v=v1`;

/** The verbs of the Kubernetes API, for any kind. */
export class ApiClient {
  constructor(
    private readonly transport: Transport,
    readonly fieldManager: string,
    readonly guard?: RequestGuard,
  ) {}

  /** A client whose requests stop when `guard` lapses. */
  under(guard: RequestGuard): ApiClient {
    return new ApiClient(this.transport, this.fieldManager, guard);
  }

  /** Throws if this client may send no more. */
  checkGuard(): void {
    this.guard?.signal.throwIfAborted();
    this.guard?.check?.();
  }

  get isMultiplexed(): boolean {
    return this.transport.isMultiplexed;
  }

  /** A text that changes with the kinds that the server has. With the last one, an unchanged answer has no body. */
  discoveryVersion(last: string | undefined): Promise<string | undefined> {
    const accept = 'application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList';
    return this.transport.etag({
      method: 'GET',
      path: '/apis',
      accept,
      ifNoneMatch: last,
      guard: this.guard,
    });
  }

  request(request: ApiRequest): Promise<unknown> {
    return this.transport.json({ guard: this.guard, ...request });
  }

  async get<T extends KubeObject>(kind: Kind<T>, ref: ObjectRef): Promise<T | undefined> {
    const body = await ifFound(this.request({ method: 'GET', path: pathOf(kind, ref) }));
    return body === undefined ? undefined : decode(kind, body);
  }

  /** A consistent list. `keep` reduces or drops each object as its page arrives, so that large lists are never held whole. */
  async list<T extends KubeObject>(
    kind: Kind<T>,
    options: ListOptions = {},
    keep: (object: T) => T | undefined = (object) => object,
  ) {
    const items: T[] = [];
    let next: string | undefined;
    let resourceVersion: string;
    do {
      const page = await this.request({
        method: 'GET',
        path: pathOf(kind, { namespace: options.namespace }),
        query: { ...selectors(options), limit: String(options.pageSize ?? 500), continue: next },
        accept: options.metadataOnly ? metadataAs('PartialObjectMetadataList') : undefined,
      });
      if (!isRecord(page) || !isRecord(page.metadata))
        throw new Error(`the API server sent no list of ${kind.plural}`);
      items.push(...(isList(page.items) ? page.items : []).flatMap((item) => keep(decode(kind, item)) ?? []));
      next = typeof page.metadata.continue === 'string' ? page.metadata.continue : undefined;
      resourceVersion = String(page.metadata.resourceVersion);
    } while (next);
    return { items, resourceVersion };
  }

  /** One watch. Resolves when the server ends it, and rejects on a reset, a stall or an error in the stream. */
  watch<T extends KubeObject>(
    kind: Kind<T>,
    options: WatchOptions,
    onEvent: (event: WatchEvent<T>) => void,
  ): Promise<void> {
    const { namespace, resourceVersion, timeoutSeconds, graceMs, metadataOnly } = options;
    return this.transport.stream(
      {
        method: 'GET',
        path: pathOf(kind, { namespace }),
        query: {
          ...selectors(options),
          watch: 'true',
          allowWatchBookmarks: 'true',
          resourceVersion,
          timeoutSeconds: String(timeoutSeconds),
        },
        accept: metadataOnly ? metadataAs('PartialObjectMetadata') : undefined,
        deadlineMs: timeoutSeconds * 1000 + graceMs,
        guard: this.guard,
      },
      (event) => onEvent(decodeEvent(kind, event)),
      options.onOpen,
    );
  }

  create<T extends KubeObject>(kind: Kind<T>, object: KubeObject, query?: Validation): Promise<T> {
    return this.write(kind, {
      method: 'POST',
      path: pathOf(kind, { namespace: object.metadata.namespace }),
      body: object,
      query,
    });
  }

  /** Fails with 409 unless `object` has the stored resourceVersion. */
  replace<T extends KubeObject>(kind: Kind<T>, object: KubeObject, query?: Validation): Promise<T> {
    return this.write(kind, { method: 'PUT', path: pathOf(kind, object.metadata), body: object, query });
  }

  /** Fails with 409 unless `object` is still the stored version. */
  replaceStatus<T extends KubeObject>(
    kind: Kind<T>,
    object: T,
    status: T['status'],
    query?: Validation,
  ): Promise<T> {
    // The server ignores the spec here, and a ledger's is large. Built-in kinds do take the metadata.
    const metadata = { ...object.metadata, managedFields: undefined };
    const body = { apiVersion: kind.apiVersion, kind: kind.kind, metadata, status };
    return this.write(kind, { method: 'PUT', path: `${pathOf(kind, object.metadata)}/status`, body, query });
  }

  /** Server-side apply, taking our fields back from whoever changed them. */
  apply<T extends KubeObject>(kind: Kind<T>, object: KubeObject): Promise<T> {
    const contentType = 'application/apply-patch+yaml';
    return this.write(kind, {
      method: 'PATCH',
      path: pathOf(kind, object.metadata),
      body: object,
      contentType,
      // An apply refuses unknown fields by itself. Any other validation only parses the body a second time.
      query: { force: 'true', ...PRUNE },
    });
  }

  mergePatch<T extends KubeObject>(kind: Kind<T>, ref: ObjectRef, patch: object): Promise<T> {
    return this.write(kind, {
      method: 'PATCH',
      path: pathOf(kind, ref),
      body: patch,
      contentType: 'application/merge-patch+json',
    });
  }

  /** Resolves to the object as the deletion left it, or to undefined where the server does not return it. */
  async delete<T extends KubeObject>(
    kind: Kind<T>,
    ref: ObjectRef,
    preconditions: DeleteOptions = {},
  ): Promise<T | undefined> {
    const body = { apiVersion: 'v1', kind: 'DeleteOptions', propagationPolicy: 'Background', preconditions };
    const reply = await ifFound(this.request({ method: 'DELETE', path: pathOf(kind, ref), body }));
    return isRecord(reply) && reply.kind === kind.kind ? decode(kind, reply) : undefined;
  }

  /** Calls a subresource that acts on an object. `kind` gives the API that serves it. */
  async invoke(kind: Kind, ref: ObjectRef, subresource: string): Promise<void> {
    // KubeVirt's actions answer with no body, and refuse a request that accepts only JSON.
    await this.request({
      method: 'PUT',
      path: `${pathOf(kind, ref)}/${subresource}`,
      body: {},
      accept: '*/*',
    });
  }

  private async write<T extends KubeObject>(kind: Kind<T>, request: ApiRequest): Promise<T> {
    // Strict, so that a field which the server would drop is an error and not a silent loss.
    const query = { fieldManager: this.fieldManager, fieldValidation: 'Strict', ...request.query };
    return decode(kind, await this.request({ ...request, query }));
  }
}

function pathOf(kind: Kind, { namespace, name }: Partial<ObjectRef>): string {
  const segments = [
    ...(kind.namespaced && namespace ? ['namespaces', namespace] : []),
    kind.plural,
    ...(name === undefined ? [] : [name]),
  ];
  // URL parsing would resolve these, and the request would reach another resource.
  const unsafe = segments.find((segment) => /^\.{0,2}$/.test(segment));
  if (unsafe !== undefined) throw new ApiError(400, `"${unsafe}" cannot be the name of a ${kind.kind}`);
  return `${kind.group ? '/apis' : '/api'}/${kind.apiVersion}/${segments.map(encodeURIComponent).join('/')}`;
}

const selectors = ({ name, labels = {}, fields }: Selection) => ({
  fieldSelector: Object.entries({ ...fields, ...(name && { 'metadata.name': name }) })
    .map(([path, value]) => `${path}=${value.replace(/[\\,=]/g, '\\$&')}`)
    .join(','),
  labelSelector: Object.entries(labels)
    .map(([key, value]) => (typeof value === 'string' ? `${key}=${value}` : `${key} in (${value.join()})`))
    .join(','),
});

const isKubeObject = (value: Record<string, unknown>): value is Record<string, unknown> & KubeObject =>
  isRecord(value.metadata) && typeof value.metadata.name === 'string';

function decode<T extends KubeObject>(kind: Kind<T>, value: unknown): T {
  // Listed built-in objects have no kind, and metadata-only ones have another.
  const object = { ...(isRecord(value) && value), apiVersion: kind.apiVersion, kind: kind.kind };
  if (isKubeObject(object) && kind.is(object)) return object;
  throw new Error(`the API server sent something other than a ${kind.kind}`);
}

function decodeEvent<T extends KubeObject>(kind: Kind<T>, event: unknown): WatchEvent<T> {
  if (!isRecord(event) || !isRecord(event.object))
    throw new Error('the API server sent a malformed watch event');
  const { type, object } = event;
  if (type === 'ERROR') throw ApiError.from(Number(object.code), object);
  if (type === 'BOOKMARK' && isRecord(object.metadata))
    return { type: 'bookmark', resourceVersion: String(object.metadata.resourceVersion) };
  return { type: type === 'DELETED' ? 'deleted' : 'changed', object: decode(kind, object) };
}
