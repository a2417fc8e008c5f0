import {
  annotationOf,
  complete,
  finalizersOf,
  isTerminating,
  jsonEqual,
  type Kind,
  type KubeObject,
  type Manifest,
} from '@plinth/api-kubernetes';

/** A subresource that does something and stores nothing, such as KubeVirt's `start`. It may be in another API group. */
export interface Action {
  readonly group: string;
  readonly version: string;
  readonly name: string;
}

/** Null removes an annotation. */
export type AnnotationChanges = Readonly<Record<string, string | null>>;

/**
 * A write, as data. Each names `live`, the object that the plan saw, and goes through only if that is still the
 * object on the server. Otherwise the plan is made again.
 */
export type Write = { readonly kind: Kind } & (
  | {
      readonly type: 'apply';
      readonly object: KubeObject;
      readonly live: KubeObject | undefined;
      readonly exact: boolean;
    }
  | { readonly type: 'create'; readonly object: KubeObject; readonly live: KubeObject | undefined }
  | { readonly type: 'update'; readonly object: KubeObject; readonly live: KubeObject }
  | {
      readonly type: 'finalizers';
      readonly finalizers: readonly string[];
      readonly live: KubeObject;
      readonly isIndependent?: boolean;
    }
  | { readonly type: 'annotations'; readonly annotations: AnnotationChanges; readonly live: KubeObject }
  | { readonly type: 'delete'; readonly live: KubeObject; readonly exact?: boolean }
  | { readonly type: 'invoke'; readonly action: Action; readonly live: KubeObject }
);

/** Server-side apply of a rendered child. With `exact`, any change since `live` was read stops it, status included. */
export const apply = <T extends KubeObject>(
  kind: Kind<T>,
  manifest: Manifest<T>,
  live: T | undefined,
  { exact = false } = {},
): Write => ({
  type: 'apply',
  kind,
  object: complete(kind, manifest),
  live,
  exact,
});

/** For keys and passwords: never replaces anything. */
export const createIfAbsent = <T extends KubeObject>(
  kind: Kind<T>,
  manifest: Manifest<T>,
  live: T | undefined,
): Write => ({
  type: 'create',
  kind,
  object: complete(kind, manifest),
  live,
});

/** For ledgers and claims: replaces exactly the version that was read, or creates the object if there was none. */
export const update = <T extends KubeObject>(kind: Kind<T>, next: Manifest<T>, live: T | undefined): Write =>
  live
    ? { type: 'update', kind, object: { ...live, ...complete(kind, next) }, live }
    : createIfAbsent(kind, next, live);

/** Adds and removes finalizers, and keeps everyone else's. */
export function changeFinalizers(
  kind: Kind,
  live: KubeObject,
  change: { add?: readonly string[]; remove?: readonly string[] },
): Write {
  const kept = finalizersOf(live).filter((name) => !change.remove?.includes(name));
  return { type: 'finalizers', kind, live, finalizers: [...new Set([...kept, ...(change.add ?? [])])] };
}

/** Marks changes of finalizers that hold whatever becomes of the object's other finalizers, so that many need not conflict. */
export const independently = (writes: readonly Write[]): Write[] =>
  writes.map((write) => (write.type === 'finalizers' ? { ...write, isIndependent: true } : write));

/** The same change against `current`, if that differs in nothing but its finalizers. */
export function rebased(
  write: Extract<Write, { type: 'finalizers' }>,
  current: KubeObject | undefined,
): Write {
  const rest = (object: KubeObject) => ({
    ...object,
    metadata: {
      ...object.metadata,
      finalizers: undefined,
      managedFields: undefined,
      resourceVersion: undefined,
    },
  });
  if (!current || !jsonEqual(rest(current), rest(write.live))) return write;
  const [before, after] = [new Set(finalizersOf(write.live)), new Set(write.finalizers)];
  return changeFinalizers(write.kind, current, {
    add: [...after].filter((name) => !before.has(name)),
    remove: [...before].filter((name) => !after.has(name)),
  });
}

/** Sets these annotations, removes those that are undefined, and keeps all others. */
export function annotate(
  kind: Kind,
  live: KubeObject,
  wanted: Readonly<Record<string, string | undefined>>,
): Write {
  const changes = Object.entries(wanted)
    .filter(([key, value]) => annotationOf(live, key) !== value)
    .map(([key, value]) => [key, value ?? null] as const);
  return { type: 'annotations', kind, live, annotations: Object.fromEntries(changes) };
}

/** Deletes the object with the UID that was read. With `exact`, any change since then stops it. */
export const remove = (kind: Kind, live: KubeObject, options: { exact?: boolean } = {}): Write => ({
  type: 'delete',
  kind,
  live,
  ...options,
});

/** The one write that the server makes whatever has become of `live`, so the plan must be content with that. */
export const invoke = (kind: Kind, action: Action, live: KubeObject): Write => ({
  type: 'invoke',
  kind,
  action,
  live,
});

export const targetOf = (write: Write): KubeObject => ('object' in write ? write.object : write.live);

/** Whether the write would change nothing. For an apply that depends on who owns which field, so it says no. */
export function isRedundant(write: Write): boolean {
  switch (write.type) {
    case 'apply':
    case 'invoke':
      return false;
    case 'create':
      return write.live !== undefined;
    case 'update':
      return jsonEqual(write.object, write.live);
    case 'finalizers':
      return jsonEqual(write.finalizers, finalizersOf(write.live));
    case 'annotations':
      return Object.keys(write.annotations).length === 0;
    case 'delete':
      return isTerminating(write.live);
  }
}
