import type { V1ObjectMeta, V1OwnerReference } from '@kubernetes/client-node';
import { compareText, own } from './json';

/** A client-node type as it travels in JSON, where times are strings. */
export type Wire<T> = T extends Date
  ? string
  : T extends readonly (infer Item)[]
    ? Wire<Item>[]
    : T extends object
      ? { [Key in keyof T]: Wire<T[Key]> }
      : T;

export type Labels = Readonly<Record<string, string>>;
export type OwnerReference = Wire<V1OwnerReference>;
export type ObjectMeta = Wire<V1ObjectMeta> & { name: string };

export interface KubeObject {
  apiVersion: string;
  kind: string;
  metadata: ObjectMeta;
  status?: unknown;
}

/** An object as a plan writes it: its `Kind` supplies the rest. */
export type Manifest<T extends KubeObject> = Omit<T, 'apiVersion' | 'kind'>;

/** Names one object of a known kind. Cluster-scoped objects have no namespace. */
export interface ObjectRef {
  namespace?: string;
  name: string;
}

export const labelOf = (object: KubeObject, key: string): string | undefined =>
  own(object.metadata.labels, key);

export const annotationOf = (object: KubeObject, key: string): string | undefined =>
  own(object.metadata.annotations, key);

/** Labels to match. A list stands for any of its values. */
export type Selector = Readonly<Record<string, string | readonly string[]>>;

export const hasLabels = (object: KubeObject, selector: Selector = {}): boolean =>
  Object.entries(selector).every(([key, wanted]) => {
    const value = labelOf(object, key);
    return typeof wanted === 'string' ? value === wanted : value !== undefined && wanted.includes(value);
  });

export const isTerminating = (object: KubeObject): boolean => object.metadata.deletionTimestamp !== undefined;

export const finalizersOf = (object: KubeObject): string[] => object.metadata.finalizers ?? [];

export const controllerOf = (object: KubeObject): OwnerReference | undefined =>
  object.metadata.ownerReferences?.find((owner) => owner.controller);

export function controllerReference(owner: KubeObject): OwnerReference {
  const { apiVersion, kind, metadata } = owner;
  return {
    apiVersion,
    kind,
    name: metadata.name,
    uid: metadata.uid ?? '',
    controller: true,
    blockOwnerDeletion: true,
  };
}

/** `live`'s owners with `wanted` among them. An owner of the same kind and name is replaced: a restore changes UIDs. */
export function withOwners(
  live: readonly OwnerReference[],
  wanted: readonly OwnerReference[],
): OwnerReference[] {
  const same = (a: OwnerReference, b: OwnerReference) => a.kind === b.kind && a.name === b.name;
  return [
    ...live.map((owner) => wanted.find((other) => same(owner, other)) ?? owner),
    ...wanted.filter((owner) => !live.some((other) => same(owner, other))),
  ];
}

/** `live`'s metadata with our labels, owners and finalizers added, and everyone else's kept. */
export function mergeMetadata(live: ObjectMeta | undefined, ours: ObjectMeta): ObjectMeta {
  if (!live) return ours;
  // The API server refuses a new finalizer on an object that is being deleted.
  const finalizers = live.deletionTimestamp === undefined ? ours.finalizers : undefined;
  return {
    ...live,
    ...(ours.labels && { labels: { ...live.labels, ...ours.labels } }),
    ...(ours.annotations && { annotations: { ...live.annotations, ...ours.annotations } }),
    ...(ours.ownerReferences && {
      ownerReferences: withOwners(live.ownerReferences ?? [], ours.ownerReferences),
    }),
    ...(finalizers && { finalizers: [...new Set([...(live.finalizers ?? []), ...finalizers])] }),
  };
}

/** How messages name an object: `OpenStackNet ctlplane`. */
export const nameOf = (object: KubeObject): string => `${object.kind} ${object.metadata.name}`;

export const byName = (a: KubeObject, b: KubeObject): number => compareText(a.metadata.name, b.metadata.name);

/** Oldest first. Creation times have whole seconds, so callers need a tie-breaker. */
export const byAge = (a: KubeObject, b: KubeObject): number =>
  compareText(a.metadata.creationTimestamp ?? '', b.metadata.creationTimestamp ?? '');

/** Whether `child`'s controller reference names `owner`. The UID does not count, because a restore changes it. */
export function isControlledBy(child: KubeObject, owner: KubeObject): boolean {
  const reference = controllerOf(child);
  return reference?.kind === owner.kind && reference.name === owner.metadata.name;
}
