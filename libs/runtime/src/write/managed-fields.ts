import { isList, isRecord, jsonEqual, type KubeObject, type ObjectMeta, own } from '@plinth/api-kubernetes';

export type Entry = NonNullable<ObjectMeta['managedFields']>[number];

export const appliedBy = (object: KubeObject, manager: string): Entry | undefined =>
  object.metadata.managedFields?.find(
    (entry) => entry.manager === manager && entry.operation === 'Apply' && !entry.subresource,
  );

export const fieldsOf = (entry: Entry): Record<string, unknown> =>
  isRecord(entry.fieldsV1) ? entry.fieldsV1 : {};

/**
 * The part of `live` that `manager` owns through apply, in the form of a manifest. Whoever changes one of those
 * fields takes it over, so this equals our manifest exactly when applying it would change nothing. `leaf` is
 * given each value that is owned as a whole, and in which the server may have put defaults.
 */
export function ownedPart(
  live: KubeObject,
  manager: string,
  leaf = (value: unknown) => value,
): Record<string, unknown> | undefined {
  const entry = appliedBy(live, manager);
  const part = entry && select(live, fieldsOf(entry), leaf);
  if (!isRecord(part)) return undefined;
  const { name, namespace } = live.metadata;
  return {
    ...part,
    apiVersion: live.apiVersion,
    kind: live.kind,
    metadata: { ...(isRecord(part.metadata) && part.metadata), name, namespace },
  };
}

/** A FieldsV1 tree has `f:<field>` for a field, `k:<keys>` and `v:<value>` for list items, and `.` for the node itself. */
function select(value: unknown, fields: unknown, leaf: (value: unknown) => unknown): unknown {
  if (!isRecord(fields) || Object.keys(fields).length === 0) return leaf(value);
  if (isList(value)) {
    const paths = Object.keys(fields)
      .filter((path) => path !== '.')
      .map((path) => ({ path, matches: matcherOf(path) }));
    const items = [];
    for (const item of value) {
      const path = paths.find(({ matches }) => matches(item))?.path;
      if (path !== undefined) items.push(select(item, fields[path], leaf));
    }
    return items;
  }
  if (!isRecord(value)) return value;
  return Object.fromEntries(
    Object.entries(value)
      .filter(([name]) => Object.hasOwn(fields, `f:${name}`))
      .map(([name, inner]) => [name, select(inner, fields[`f:${name}`], leaf)]),
  );
}

export function matcherOf(path: string): (item: unknown) => boolean {
  const identity: unknown = JSON.parse(path.slice(2));
  if (!path.startsWith('k:')) return (item) => jsonEqual(identity, item);
  const keys = isRecord(identity) ? Object.entries(identity) : undefined;
  return (item) =>
    isRecord(item) && (keys?.every(([key, value]) => jsonEqual(own(item, key), value)) ?? false);
}
