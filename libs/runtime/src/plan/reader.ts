import type { Kind, KubeObject, Labels, ObjectRef } from '@plinth/api-kubernetes';

/** The keys under which an object is found. The cache keeps an index for each such function, so declare it once. */
export type Index<T> = (object: T) => readonly string[];

export interface Query<T> {
  readonly namespace?: string;
  readonly labels?: Labels;
  /** Unlike `where`, this is known without an object's body, so an on-demand kind fetches only those that match. */
  readonly namePrefix?: string;
  /** Only the objects of `namespace` that have one of `keys`. Unlike with `where`, the others cost nothing. */
  readonly indexed?: { readonly by: Index<T>; readonly keys: readonly string[] };
  /** Narrows the result, and with it the changes that wake the reader. */
  readonly where?: (object: T) => boolean;
  /** All that the reader uses of each object. A change of anything else neither wakes it nor outdates its plan. */
  readonly aspect?: (object: T) => unknown;
}

/** Whether an object meets the parts of a query that need its body. */
export function bodyFilter<T>({ indexed, where }: Query<T>): (object: T) => boolean {
  const keys = new Set(indexed?.keys);
  return (object) => (indexed?.by(object).some((key) => keys.has(key)) ?? true) && (where?.(object) ?? true);
}

export interface GetOptions {
  /** Asks the API server, where a plan would do harm if the cache lagged. */
  readonly fresh?: boolean;
}

/**
 * The cluster as a reconcile sees it. Whatever is read, present or absent, wakes the reconcile when it changes.
 * A kind that is not installed has no objects. The objects are shared: never change one.
 */
export interface Reader {
  get<T extends KubeObject>(kind: Kind<T>, ref: ObjectRef, options?: GetOptions): Promise<T | undefined>;
  /** Sorted by name. */
  list<T extends KubeObject>(kind: Kind<T>, query?: Query<T>): Promise<T[]>;
  isInstalled(kind: Kind): boolean;
}
