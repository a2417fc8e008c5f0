import type { Budget } from '../budget';
import { type Bytes, compareBytes } from '../text/bytes';

/**
 * All that a template can hold. None of it is a JavaScript object that a template could look into: fields and keys
 * are found in lists and `Map`s. Go has two kinds of nothing, and they behave differently: `undefined` is no value
 * at all, such as a missing key, and `null` is a nil that is stored in a list or dict. A number is a float64.
 */
export type Value = undefined | null | boolean | number | Bytes | Int | List | Dict | Struct | Pointer;

export interface Int {
  readonly kind: 'int';
  /** They print alike, but a function that takes an int refuses an int64. */
  readonly type: 'int' | 'int64' | 'uint8';
  readonly value: bigint;
}

export interface List {
  readonly kind: 'slice';
  /** The Go type of the items. */
  readonly of: string;
  readonly items: Value[];
  /** Empty, and `null` in JSON. */
  readonly nil?: boolean;
}

export interface Dict {
  readonly kind: 'map';
  readonly of: 'string' | typeof ANY;
  readonly entries: Map<Bytes, Value>;
  readonly nil?: boolean;
}

export interface Field {
  readonly name: string;
  readonly value: Value;
  /** As in a Go struct tag: `mtu` or `mtu,omitempty`. */
  readonly json?: string;
  /** A struct whose fields are also reached, and written to JSON, as those of the struct that holds it. */
  readonly embedded?: boolean;
  /** Reached by name, but left out when the struct is printed, compared or written to JSON. */
  readonly hidden?: boolean;
}

export interface Struct {
  readonly kind: 'struct';
  readonly type: string;
  readonly fields: readonly Field[];
}

export interface Pointer {
  readonly kind: 'ptr';
  /** The Go type of the target. */
  readonly of: string;
  readonly target: Struct | undefined;
}

type Tagged = Int | List | Dict | Struct | Pointer;

export const ANY = 'interface {}';

export const isNothing = (value: Value): value is undefined | null => value === undefined || value === null;

export const is = <Kind extends Tagged['kind']>(
  kind: Kind,
  value: Value,
): value is Extract<Tagged, { kind: Kind }> => typeof value === 'object' && value?.kind === kind;

export const int = (value: number | bigint): Int => ({ kind: 'int', type: 'int', value: BigInt(value) });

/** Wraps round, as Go's arithmetic does. */
export const int64 = (value: bigint): Int => ({
  kind: 'int',
  type: 'int64',
  value: BigInt.asIntN(64, value),
});

export const list = (items: Value[], of = ANY): List => ({ kind: 'slice', of, items });

export const nilList = (of = ANY): List => ({ kind: 'slice', of, items: [], nil: true });

export const dict = (entries: Iterable<readonly [Bytes, Value]>, of: Dict['of'] = ANY): Dict => ({
  kind: 'map',
  of,
  entries: new Map(entries),
});

export const visibleFields = (struct: Struct): Field[] => struct.fields.filter(({ hidden }) => !hidden);

export function sortedEntries({ entries }: Dict, budget: Budget): [Bytes, Value][] {
  budget.spendOnSort([...entries.keys()]);
  return [...entries].sort(([a], [b]) => compareBytes(a, b));
}

/** The name of the Go type, as `%T` prints it. */
export function typeOf(value: Value): string {
  if (isNothing(value)) return '<nil>';
  if (typeof value === 'string') return 'string';
  if (typeof value === 'boolean') return 'bool';
  if (typeof value === 'number') return 'float64';
  switch (value.kind) {
    case 'int':
    case 'struct':
      return value.type;
    case 'slice':
      return `[]${value.of}`;
    case 'map':
      return `map[string]${value.of}`;
    case 'ptr':
      return `*${value.of}`;
  }
}

/** The name of the `reflect.Kind`. */
export function kindOf(value: Value): string {
  if (isNothing(value)) return 'invalid';
  return typeof value === 'object' && value.kind !== 'int' ? value.kind : typeOf(value);
}

/** What `if` makes of a value. Everything else is what sprig calls empty. */
export function isTrue(value: Value): boolean {
  if (typeof value === 'number') return value !== 0;
  if (typeof value !== 'object' || value === null) return Boolean(value);
  switch (value.kind) {
    case 'int':
      return value.value !== 0n;
    case 'slice':
      return value.items.length > 0;
    case 'map':
      return value.entries.size > 0;
    case 'struct':
      return true;
    case 'ptr':
      return value.target !== undefined;
  }
}

export function isNil(value: Value): boolean {
  if (is('ptr', value)) return value.target === undefined;
  return is('slice', value) || is('map', value) ? value.nil === true : isNothing(value);
}
