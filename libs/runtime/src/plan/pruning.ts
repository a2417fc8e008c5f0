// Another operator's update can put the original's CRD back. The API server then drops every field that we have added,
// from stored objects too. Annotations survive that, so they note which of those fields an object has.
import { annotationOf, isList, isRecord, type KubeObject, own, parsedJson } from '@plinth/api-kubernetes';
import { listSome, type Outcome, stalled } from '@plinth/conditions';

const IN_USE = 'plinth.internal/added-fields';
const LOST = 'plinth.internal/lost-fields';
const KEPT = 'plinth.internal/added-status';

export const PRUNING_ANNOTATIONS = [IN_USE, KEPT];

/** What our CRD of a kind has, and the original's lacks. */
export interface Additions {
  /** Paths in the spec, with `*` for the items of a list or map. An object that has lost one stalls, and nothing changes. */
  readonly spec?: readonly string[];
  /** Status fields that later plans rest on. They are kept in an annotation too, so they should seldom be set. */
  readonly status?: readonly string[];
  /** Whether a field that is gone was dropped, and not removed by an edit. By default the status has lost `observedGeneration`. */
  readonly isPruned?: (status: Readonly<Record<string, unknown>>, object: KubeObject) => boolean;
}

function has(value: unknown, [key, ...rest]: readonly string[]): boolean {
  if (key === undefined) return value !== undefined;
  if (key !== '*') return isRecord(value) && has(own(value, key), rest);
  return (isList(value) || isRecord(value)) && Object.values(value).some((item) => has(item, rest));
}

const hasField = (object: KubeObject, path: string) => has(object, ['spec', ...path.split('.')]);

const listedIn = (object: KubeObject, key: string) => annotationOf(object, key)?.split(',') ?? [];

function lostFields(object: KubeObject, { spec = [], isPruned }: Additions): string[] {
  const { status } = object;
  const wasPruned =
    isRecord(status) && (isPruned?.(status, object) ?? status.observedGeneration === undefined);
  // A loss stays on record, since our CRD does not bring the values back.
  const known = [...listedIn(object, LOST), ...(wasPruned ? listedIn(object, IN_USE) : [])];
  return spec.filter((path) => known.includes(path) && !hasField(object, path));
}

/** Why the object may not be planned for, if so. */
export function lossOf(object: KubeObject, additions: Additions): Outcome | undefined {
  const fields = lostFields(object, additions).map((path) => `spec.${path}`);
  if (fields.length === 0) return undefined;
  return stalled(
    'FieldsLost',
    `the original's CRD has replaced Plinth's and dropped ${listSome(fields, 8)}, so nothing is changed`,
    {
      remedy: `apply Plinth's CRDs and then this object's manifest again, or remove the annotation ${LOST} to go on without`,
      field: fields[0],
    },
  );
}

/** The annotations that an object should have before `status` is stored. Undefined removes one. */
export function additionNotes(object: KubeObject, status: unknown, additions: Additions) {
  const kept = (additions.status ?? []).flatMap((field) => {
    const value = isRecord(status) ? own(status, field) : undefined;
    return value === undefined ? [] : [[field, value] as const];
  });
  return {
    [IN_USE]: additions.spec?.filter((path) => hasField(object, path)).join() || undefined,
    [LOST]: lostFields(object, additions).join() || undefined,
    [KEPT]: kept.length > 0 ? JSON.stringify(Object.fromEntries(kept)) : undefined,
  };
}

/** The object with the status fields that its CRD has dropped. */
export function withKeptStatus(object: KubeObject, { status: fields = [] }: Additions): KubeObject {
  const kept = parsedJson(annotationOf(object, KEPT));
  if (!isRecord(kept) || !isRecord(object.status)) return object;
  const known = Object.entries(kept).filter(([field]) => fields.includes(field));
  return { ...object, status: { ...Object.fromEntries(known), ...object.status } };
}
