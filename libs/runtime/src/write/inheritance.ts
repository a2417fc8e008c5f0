// An apply removes only the fields that we own. So those of the operator that we replace are first made ours, as
// client-go's csaupgrade does. Its manager's name does not identify it: most Go operators are called `manager`, and
// one that was built or run in another way is not.
import { controllerOf, isList, isRecord, type KubeObject, own } from '@plinth/api-kubernetes';
import { appliedBy, type Entry, fieldsOf, matcherOf } from './managed-fields';

/** A FieldsV1 tree. */
type Fields = Record<string, unknown>;

const USUAL_NAME = 'manager';

/** Managers that put a whole object back, as in a restore. The content is still ours, so it must stay ours to remove. */
const RESTORERS = [
  'kubectl',
  'kubectl-create',
  'kubectl-replace',
  'kubectl-client-side-apply',
  'velero-server',
  'before-first-apply',
];

const below = (fields: unknown, key: string): Fields => {
  const inner = isRecord(fields) ? own(fields, key) : undefined;
  return isRecord(inner) ? inner : {};
};

const isEmpty = (fields: Fields) => Object.keys(fields).length === 0;

function union(a: Fields, b: Fields): Fields {
  return Object.fromEntries(
    Object.keys({ ...a, ...b }).map((key) => [key, union(below(a, key), below(b, key))]),
  );
}

/** The leaves of `fields` that `other` has too, or with `isShared` false those that it lacks. */
function compared(fields: Fields, other: Fields, isShared: boolean): Fields {
  return Object.fromEntries(
    Object.keys(fields).flatMap((key): [string, Fields][] => {
      const inner = below(fields, key);
      const hasKey = Object.hasOwn(other, key);
      if (!hasKey || isEmpty(inner)) return hasKey === isShared ? [[key, inner]] : [];
      const part = compared(inner, below(other, key), isShared);
      return isEmpty(part) ? [] : [[key, part]];
    }),
  );
}

/** What only an object's maker owns, and never has to leave. The maker keeps these, so it is known again after a rollback. */
function anchorsOf(live: KubeObject): Fields {
  const owner = `k:${JSON.stringify({ uid: controllerOf(live)?.uid })}`;
  return {
    'f:metadata': { 'f:ownerReferences': { [owner]: {} } },
    'f:spec': { '.': {}, 'f:selector': {} },
    'f:data': { '.': {} },
  };
}

/** The part of a value that a FieldsV1 key names. */
function partOf(value: unknown, key: string): unknown {
  if (key.startsWith('f:')) return isRecord(value) ? own(value, key.slice(2)) : undefined;
  return key !== '.' && isList(value) ? value.find(matcherOf(key)) : undefined;
}

/** The leaves of `fields` that `wanted` sets. */
function setIn(fields: Fields, wanted: unknown): Fields {
  return Object.fromEntries(
    Object.keys(fields).flatMap((key): [string, Fields][] => {
      const part = partOf(wanted, key);
      const inner = setIn(below(fields, key), part);
      return part !== undefined && (isEmpty(below(fields, key)) || !isEmpty(inner)) ? [[key, inner]] : [];
    }),
  );
}

/** Whether `fields` has one in the place of a field that `wanted` sets: the same, or `value` for our `valueFrom`. */
function displaces(fields: Fields, wanted: unknown, live: unknown, isItem = false): boolean {
  const isMissing = (name: string) => partOf(wanted, name) !== undefined && partOf(live, name) === undefined;
  const hasGap = isItem && isRecord(wanted) && Object.keys(wanted).some((name) => isMissing(`f:${name}`));
  return Object.keys(fields).some((key) => {
    const part = partOf(wanted, key);
    if (isEmpty(below(fields, key))) return part !== undefined || hasGap;
    return part !== undefined && displaces(below(fields, key), part, partOf(live, key), key.startsWith('k:'));
  });
}

/**
 * `managedFields` with a predecessor's fields moved to `manager`, or undefined if there are none. Of its metadata, only
 * what `wanted` sets is moved: labels and finalizers under its name may be another operator's.
 */
export function inheritFields(live: KubeObject, wanted: KubeObject, manager: string): Entry[] | undefined {
  const ours = appliedBy(live, manager);
  const anchors = anchorsOf(live);
  const hasAnchor = (entry: Entry) => !isEmpty(compared(fieldsOf(entry), anchors, true));
  const madeIt = (entry: Entry) =>
    entry.operation === 'Update' &&
    !entry.subresource &&
    !RESTORERS.includes(entry.manager ?? '') &&
    hasAnchor(entry);
  const hasMaker = live.metadata.managedFields?.some(madeIt) ?? false;
  let inherited: Fields = {};
  const others = (live.metadata.managedFields ?? []).flatMap((entry) => {
    const { manager: name = '', subresource } = entry;
    if (entry === ours) return [];
    if (name === manager || subresource) return entry;
    // On an object that an operator made, kubectl's fields are a person's additions.
    const isRestorer = RESTORERS.includes(name) && (!hasMaker || hasAnchor(entry));
    const fields = fieldsOf(entry);
    const movable = isRestorer ? fields : compared(fields, anchors, false);
    const { 'f:metadata': metadata, ...content } = movable;
    const isMaker = madeIt(entry);
    const isPredecessor =
      (!ours && (isMaker || isRestorer)) ||
      ((isMaker || name === USUAL_NAME) && displaces(content, wanted, live));
    if (!isPredecessor) return entry;
    const moved = { ...content, ...setIn({ 'f:metadata': metadata ?? { '.': {} } }, wanted) };
    inherited = union(inherited, moved);
    const rest = compared(fields, moved, false);
    return isEmpty(rest) ? [] : { ...entry, fieldsV1: rest };
  });
  if (isEmpty(inherited)) return undefined;
  const entry = ours ?? { manager, operation: 'Apply', apiVersion: live.apiVersion, fieldsType: 'FieldsV1' };
  return [...others, { ...entry, fieldsV1: union(fieldsOf(entry), inherited) }];
}
