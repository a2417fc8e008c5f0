import { isList, isRecord, jsonEqual, type KubeObject, own } from '@plinth/api-kubernetes';
import { ownedPart } from '@plinth/runtime';

/** A value that is owned as a whole, in which the server may have put defaults. */
class Whole {
  constructor(readonly value: unknown) {}
}

/** `stored` without the fields that `wanted` lacks: those are taken for the server's defaults. */
function withoutDefaults(stored: unknown, wanted: unknown): unknown {
  if (isList(stored) && isList(wanted))
    return stored.map((item, index) => withoutDefaults(item, wanted[index]));
  if (!isRecord(stored) || !isRecord(wanted)) return stored;
  const shared = Object.entries(stored).filter(([key]) => own(wanted, key) !== undefined);
  return Object.fromEntries(shared.map(([key, value]) => [key, withoutDefaults(value, own(wanted, key))]));
}

function opened(owned: unknown, wanted: unknown): unknown {
  if (owned instanceof Whole) return withoutDefaults(owned.value, wanted);
  if (isList(owned))
    return owned.map((item, index) => opened(item, isList(wanted) ? wanted[index] : undefined));
  if (!isRecord(owned)) return owned;
  return Object.fromEntries(
    Object.entries(owned).map(([key, value]) => [
      key,
      opened(value, isRecord(wanted) ? own(wanted, key) : undefined),
    ]),
  );
}

/** The manifest that `manager` last applied to `live`, as far as can be told. `wanted` is the next one. */
export function lastApplied(live: KubeObject, manager: string, wanted: KubeObject): unknown {
  const owned = ownedPart(live, manager, (value) => new Whole(value));
  return owned ? opened(owned, wanted) : withoutDefaults(live, wanted);
}

/** Lists in which several writers each keep their own entries. */
const SHARED_LISTS = ['finalizers', 'ownerReferences'];

/** `live` after the manifest `before` has given way to `after`. */
export function applied(live: unknown, before: unknown, after: unknown, key = ''): unknown {
  if (jsonEqual(before, after) && live !== undefined) return live;
  if (SHARED_LISTS.includes(key) && isList(live)) {
    const ours = [before, after].flatMap((list) => (isList(list) ? list : []));
    return [
      ...live.filter((item) => !ours.some((entry) => jsonEqual(entry, item))),
      ...(isList(after) ? after : []),
    ];
  }
  if (!isRecord(live) || !isRecord(after ?? before)) return after;
  const fieldOf = (value: unknown, name: string) => (isRecord(value) ? own(value, name) : undefined);
  const names = new Set([...Object.keys(live), ...(isRecord(after) ? Object.keys(after) : [])]);
  const fields = [...names].map(
    (name) => [name, applied(own(live, name), fieldOf(before, name), fieldOf(after, name), name)] as const,
  );
  const kept = fields.filter(([, value]) => value !== undefined);
  return kept.length === 0 && after === undefined ? undefined : Object.fromEntries(kept);
}
