import { isList, isRecord, jsonEqual, own } from '@plinth/api-kubernetes';
import { type Path, showPath } from '../paths';

export interface Difference {
  readonly field: string;
  /** Absent where there is no value. */
  readonly from?: string;
  readonly to?: string;
}

const MASK = '(hidden)';
const MAX_SHOWN = 80;

/** Fields that hold a secret value, or text that may have one inside it. */
const SENSITIVE =
  /^(password|key|value|args|command|customServiceConfig|defaultConfigOverwrite|bmcCredentials)$|network-values|last-applied|inherited/i;

function show(value: unknown, isHidden: boolean): string | undefined {
  if (value === undefined) return undefined;
  if (isHidden) return MASK;
  // What is inside may be secret, and would not fit a line anyway.
  if (isRecord(value)) return '{…}';
  if (isList(value) && value.some((item) => typeof item === 'object')) return '[…]';
  const text = JSON.stringify(value);
  return text.length > MAX_SHOWN ? `${text.slice(0, MAX_SHOWN - 1)}…` : text;
}

/** Each field that differs. With `hidesData`, as for a Secret, only the keys of `data` are shown. */
export function differences(
  before: unknown,
  after: unknown,
  hidesData: boolean,
  path: Path = [],
): Difference[] {
  if (jsonEqual(before, after)) return [];
  if (isRecord(before) && isRecord(after))
    return Object.keys({ ...before, ...after })
      .sort()
      .flatMap((key) => differences(own(before, key), own(after, key), hidesData, [...path, key]));
  if (isList(before) && isList(after) && [...before, ...after].some(isRecord))
    return Array.from({ length: Math.max(before.length, after.length) }).flatMap((_, index) =>
      differences(before[index], after[index], hidesData, [...path, index]),
    );
  const isHidden = (hidesData && path[0] === 'data') || path.some((step) => SENSITIVE.test(String(step)));
  return [{ field: showPath(path), from: show(before, isHidden), to: show(after, isHidden) }];
}
