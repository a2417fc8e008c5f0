import { hash } from 'node:crypto';

const FEW_KEYS = 16;

export const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

export const isList = (value: unknown): value is unknown[] => Array.isArray(value);

/** Looks up a key that a user chose, so that `constructor` and `__proto__` are keys like any other. */
export const own = <Value>(
  record: Readonly<Record<string, Value>> | undefined,
  key: string,
): Value | undefined => (record !== undefined && Object.hasOwn(record, key) ? record[key] : undefined);

/** Plain string order, the same in every locale: `x-10` comes before `x-2`. */
export const compareText = (a: string, b: string): number => (a < b ? -1 : a > b ? 1 : 0);

export const sortedEntries = <Value>(record: Readonly<Record<string, Value>> = {}): [string, Value][] =>
  Object.entries(record).sort(([a], [b]) => compareText(a, b));

export function groupBy<Item, Key>(
  items: Iterable<Item>,
  keyOf: (item: Item) => Key,
): Map<Key, [Item, ...Item[]]> {
  const groups = new Map<Key, [Item, ...Item[]]>();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

// These two run over every manifest in every pass, so they are plain loops that allocate little.

/** Whether two values serialise to the same JSON, whatever their key order. */
export function jsonEqual(a: unknown, b: unknown): boolean {
  if (a === b) return true;
  if (isList(a)) {
    if (!isList(b) || a.length !== b.length) return false;
    for (let index = 0; index < a.length; index++) if (!jsonEqual(a[index], b[index])) return false;
    return true;
  }
  if (!isRecord(a) || !isRecord(b)) return false;
  for (const key in a) if (!jsonEqual(a[key], own(b, key))) return false;
  for (const key in b) if (b[key] !== undefined && !Object.hasOwn(a, key)) return false;
  return true;
}

const NEEDS_ESCAPES = /[^ !#-[\]-~]/;

/** Most strings are short and plain, and need no call of `JSON.stringify`. */
const quoted = (text: string): string => (NEEDS_ESCAPES.test(text) ? JSON.stringify(text) : `"${text}"`);

function canonical(value: unknown): string {
  if (typeof value === 'string') return quoted(value);
  let members = '';
  if (isList(value)) {
    for (const item of value) members += (members && ',') + canonical(item);
    return `[${members}]`;
  }
  if (!isRecord(value) || value instanceof Date) return JSON.stringify(value ?? null);
  for (const key of sortedKeys(value)) {
    const member = value[key];
    if (member !== undefined) members += `${members && ','}${quoted(key)}:${canonical(member)}`;
  }
  return `{${members}}`;
}

/** `sort` takes a kilobyte for itself, and most records have two or three keys. */
function sortedKeys(record: object): string[] {
  const keys = Object.keys(record);
  if (keys.length > FEW_KEYS) return keys.sort();
  keys.forEach((key, from) => {
    let to = from;
    for (; to > 0 && (keys[to - 1] ?? '') > key; to--) keys[to] = keys[to - 1] ?? '';
    keys[to] = key;
  });
  return keys;
}

/** A SHA-256 in hex that is equal for values that are `jsonEqual`. Stored names rest on it, so it can never change. */
export const digest = (value: unknown): string => hash('sha256', canonical([value]));

/** Escapes, in the double-quoted strings of JSON or YAML text, the characters that YAML readers fold or refuse. */
export const escapeForYaml = (text: string): string =>
  text.replace(
    /[\u007f-\u009f\u2028\u2029\ufeff\ufffe\uffff]/g,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
