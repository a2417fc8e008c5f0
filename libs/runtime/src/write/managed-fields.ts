import { isList, isRecord, jsonEqual, type KubeObject, type ObjectMeta, own } from '@plinth/api-kubernetes';

type Entry = NonNullable<ObjectMeta['managedFields']>[number];

/** Managers that put a whole object back, as in a restore. The content is still ours, so it must stay ours to remove. */
const RESTORERS = [
  'kubectl',
  'kubectl-create',
  'kubectl-replace',
  'kubectl-client-side-apply',
  'velero-server',
  'before-first-apply',
];

const appliedBy = (object: KubeObject, manager: string): Entry | undefined =>
  object.metadata.managedFields?.find(
    (entry) => entry.manager === manager && entry.operation === 'Apply' && !entry.subresource,
  );

const fieldsOf = (entry: Entry): Record<string, unknown> => (isRecord(entry.fieldsV1) ? entry.fieldsV1 : {});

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

function matcherOf(path: string): (item: unknown) => boolean {
  const identity: unknown = JSON.parse(path.slice(2));
  if (!path.startsWith('k:')) return (item) => jsonEqual(identity, item);
  const keys = isRecord(identity) ? Object.entries(identity) : undefined;
  return (item) =>
    isRecord(item) && (keys?.every(([key, value]) => jsonEqual(own(item, key), value)) ?? false);
}

/**
 * `managedFields` with the fields of `predecessors` moved to `manager`, as client-go's csaupgrade does, so that our
 * first apply removes what they wrote and we do not. Undefined if there is nothing to move, or we have applied before.
 */
export function inheritFields(
  live: KubeObject,
  manager: string,
  predecessors: readonly string[],
): Entry[] | undefined {
  if (appliedBy(live, manager)) return undefined;
  const kept: Entry[] = [];
  let inherited: Record<string, unknown> | undefined;
  for (const entry of live.metadata.managedFields ?? []) {
    const { 'f:metadata': metadata, ...content } = fieldsOf(entry);
    const name = entry.subresource ? '' : (entry.manager ?? '');
    if (predecessors.includes(name)) {
      inherited = union(inherited, fieldsOf(entry));
    } else if (RESTORERS.includes(name) && Object.keys(content).length > 0) {
      inherited = union(inherited, content);
      // Labels and annotations in a backup may be anyone's.
      if (metadata !== undefined) kept.push({ ...entry, fieldsV1: { 'f:metadata': metadata } });
    } else {
      kept.push(entry);
    }
  }
  return (
    inherited && [
      ...kept,
      {
        manager,
        operation: 'Apply',
        apiVersion: live.apiVersion,
        fieldsType: 'FieldsV1',
        fieldsV1: inherited,
      },
    ]
  );
}

function union(a: unknown, b: unknown): Record<string, unknown> {
  const left = isRecord(a) ? a : {};
  const right = isRecord(b) ? b : {};
  return Object.fromEntries(
    Object.keys({ ...left, ...right }).map((key) => [key, union(own(left, key), own(right, key))]),
  );
}
