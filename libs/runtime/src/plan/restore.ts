import {
  annotationOf,
  compareText,
  groupBy,
  isList,
  isRecord,
  type KubeObject,
  labelOf,
  parsedJson,
} from '@plinth/api-kubernetes';
import { listSome, type Outcome, waiting } from '@plinth/conditions';

// Tells a restore from a first install. Backups carry annotations and not UIDs, so an object whose stamp has another
// UID was restored.

/** The stamp: the object's UID, and the state that it has and that cannot be made again. */
export const STATE_ANNOTATION = 'plinth.internal/state';

/** The UID for which other signs of a restore have been dealt with. So removing the stamp ends the wait. */
export const RESTORED_ANNOTATION = 'plinth.internal/restored';

const VELERO_LABEL = 'velero.io/restore-name';

export const WAITING_FOR_RESTORE = 'WaitingForRestore';

/** An object's annotations may hold 256 KiB. A kind whose names take more than this is stamped as a count. */
const MAX_NAMES_LENGTH = 48 * 1024;

/** One piece of state, as a message names it. */
export interface StateRef {
  readonly kind: string;
  readonly name: string;
}

export const stateRef = ({ kind, metadata }: KubeObject): StateRef => ({ kind, name: metadata.name });

/** What an object has that cannot be made again: ledgers, keys, VMs, hosts, and children that have such state. */
export interface DurableState {
  /** What exists now, whether or not the spec still asks for it. */
  readonly present: readonly StateRef[];
  /** What a backup without a stamp would hold. */
  readonly expected?: readonly StateRef[];
  /** What is absent although the state that is present refers to it. A restored object waits for this too. */
  readonly implied?: readonly StateRef[];
  /** Another sign of a restore, such as a child that names an earlier owner. */
  readonly showsRestore?: boolean;
}

export interface RestoreCheck {
  /** It was restored, and its stamp has yet to take its UID. */
  readonly isRestored: boolean;
  /** Set while a restored object lacks some of its state. Nothing may be planned for it. */
  readonly wait?: Outcome;
  /** The annotations that the object should have. Undefined removes one. */
  readonly annotations: Readonly<Record<string, string | undefined>>;
}

interface Stamp {
  readonly uid: string;
  /** By kind: the names, or how many there are. */
  readonly state: ReadonlyMap<string, readonly string[] | number>;
}

function namesByKind(refs: readonly StateRef[]): Map<string, string[]> {
  const groups = [...groupBy(refs, ({ kind }) => kind)].sort(([a], [b]) => compareText(a, b));
  return new Map(
    groups.map(([kind, group]) => [kind, [...new Set(group.map(({ name }) => name))].sort(compareText)]),
  );
}

function formatStamp(uid: string, refs: readonly StateRef[]): string {
  const state = [...namesByKind(refs)].map(
    ([kind, names]) =>
      [kind, JSON.stringify(names).length > MAX_NAMES_LENGTH ? names.length : names] as const,
  );
  return JSON.stringify({ uid, ...Object.fromEntries(state) });
}

function parseStamp(text: string): Stamp | undefined {
  const parsed = parsedJson(text);
  if (!isRecord(parsed) || typeof parsed.uid !== 'string') return undefined;
  const state = new Map<string, string[] | number>();
  for (const [kind, names] of Object.entries(parsed)) {
    if (typeof names === 'number') state.set(kind, names);
    else if (isList(names)) state.set(kind, names.map(String));
  }
  return { uid: parsed.uid, state };
}

/** The state that the object's stamp names. A kind that is stamped as a count is left out. */
export function stampedState(object: KubeObject): StateRef[] {
  const state = parseStamp(annotationOf(object, STATE_ANNOTATION) ?? '')?.state ?? [];
  return [...state].flatMap(([kind, names]) =>
    typeof names === 'number' ? [] : names.map((name) => ({ kind, name })),
  );
}

function absent(wanted: Stamp['state'], present: readonly StateRef[]): string[] {
  const found = namesByKind(present);
  return [...wanted].flatMap(([kind, names]) => {
    const have = new Set(found.get(kind));
    if (typeof names === 'number')
      return have.size < names ? `${names - have.size} more of kind ${kind}` : [];
    return names.filter((name) => !have.has(name)).map((name) => `${kind} ${name}`);
  });
}

/** The annotation that makes an object without a stamp count as restored. */
export function signOfRestore(object: KubeObject): Record<string, string> {
  const isKnown = [STATE_ANNOTATION, RESTORED_ANNOTATION].some(
    (key) => annotationOf(object, key) !== undefined,
  );
  return isKnown ? {} : { [STATE_ANNOTATION]: formatStamp('', []) };
}

export function checkRestore(object: KubeObject, state: DurableState): RestoreCheck {
  const { uid = '' } = object.metadata;
  const { present, expected = [], implied = [] } = state;
  const text = annotationOf(object, STATE_ANNOTATION);
  const stamp = text === undefined ? undefined : parseStamp(text);
  const current = { [STATE_ANNOTATION]: present.length > 0 ? formatStamp(uid, present) : undefined };

  const hasOtherSign = labelOf(object, VELERO_LABEL) !== undefined || state.showsRestore === true;
  const isRestored =
    text === undefined
      ? hasOtherSign && annotationOf(object, RESTORED_ANNOTATION) !== uid
      : stamp?.uid !== uid;
  if (!isRestored) return { isRestored, annotations: current };

  const awaited = [
    ...absent(stamp?.uid ? stamp.state : namesByKind(expected), present),
    ...implied.map(({ kind, name }) => `${kind} ${name}`),
  ];
  if (awaited.length === 0) return { isRestored, annotations: { ...current, [RESTORED_ANNOTATION]: uid } };
  return {
    isRestored,
    wait: waiting(WAITING_FOR_RESTORE, `this object was restored, and waits for ${listSome(awaited, 8)}`, {
      remedy: `restore what is missing, or remove the annotation ${STATE_ANNOTATION} to go on without it`,
    }),
    // Without a stamp it gets an empty one, so that there is always one way to end the wait.
    annotations: { [STATE_ANNOTATION]: text ?? formatStamp('', []), [RESTORED_ANNOTATION]: uid },
  };
}
