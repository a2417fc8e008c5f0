// Values as Go's fmt prints them.
import { type Budget, inside } from '../budget';
import { fail } from '../errors';
import type { Bytes } from '../text/bytes';
import {
  type Dict,
  int,
  is,
  isNil,
  isNothing,
  type List,
  type Pointer,
  sortedEntries,
} from '../values/value';
import { type Struct, typeOf, type Value, visibleFields } from '../values/value';
import { type Directive, pad, PLAIN } from './directive';
import { formatFloat } from './float';
import { formatInt, formatString } from './scalars';

/** Working out all the digits of a float takes about this long. */
const STEPS_PER_FLOAT = 40;

export function format(value: Value, directive: Directive, budget: Budget, depth = 0): Bytes {
  const { verb, width = 0, precision = 0, style } = directive;
  budget.spend(typeof value === 'number' ? STEPS_PER_FLOAT : 2);
  budget.spendOnBytes(width + precision + (typeof value === 'string' ? value.length : 0));
  if (verb === 'p') fail('%p is not supported: values have no addresses');
  if (isNothing(value)) {
    if (depth > 0) return style === 'source' ? 'interface {}(nil)' : '<nil>';
    return verb === 'v' || verb === 'T' ? pad('<nil>', directive) : `%!${verb}(<nil>)`;
  }
  if (verb === 'T') return format(typeOf(value), { ...directive, verb: 's' }, budget);

  const text = formatKnown(value, directive, budget, depth);
  return text ?? `%!${verb}(${typeOf(value)}=${format(value, { ...directive, verb: 'v' }, budget)})`;
}

function formatKnown(value: NonNullable<Value>, directive: Directive, budget: Budget, depth: number) {
  if (typeof value === 'string') return formatString(value, directive);
  if (typeof value === 'number') return formatFloat(value, directive);
  if (typeof value === 'boolean')
    return /^[tv]$/.test(directive.verb) ? pad(String(value), directive) : undefined;
  if (value.kind === 'int') return formatInt(value, directive);
  if (value.kind !== 'ptr') return formatCollection(value, directive, budget, inside(depth));
  // Inside another value Go prints an address instead, which would differ from run to run.
  return value.target
    ? `&${format(value.target, directive, budget, inside(depth))}`
    : formatNil(value, directive);
}

function formatNil(pointer: Pointer, directive: Directive): Bytes | undefined {
  if (directive.verb !== 'v')
    return /^[bodxX]$/.test(directive.verb) ? formatInt(int(0), directive) : undefined;
  return directive.style === 'source' ? `(${typeOf(pointer)})(nil)` : pad('<nil>', directive);
}

function formatCollection(
  value: List | Dict | Struct,
  directive: Directive,
  budget: Budget,
  depth: number,
): Bytes {
  const part = (item: Value) => format(item, directive, budget, depth);
  const parts =
    value.kind === 'slice'
      ? value.items.map(part)
      : value.kind === 'map'
        ? sortedEntries(value, budget).map(([key, item]) => `${part(key)}:${part(item)}`)
        : visibleFields(value).map((field) => (directive.style ? `${field.name}:` : '') + part(field.value));
  if (directive.style === 'source') return typeOf(value) + (isNil(value) ? '(nil)' : `{${parts.join(', ')}}`);
  const text = parts.join(' ');
  return value.kind === 'slice' ? `[${text}]` : value.kind === 'map' ? `map[${text}]` : `{${text}}`;
}

/** `%v`. */
export const show = (value: Value, budget: Budget): Bytes => format(value, PLAIN, budget);

/** What an action prints for its result. */
export const printable = (value: Value): Value =>
  isNothing(value) ? '<no value>' : is('ptr', value) ? (value.target ?? value) : value;

/** `fmt.Sprint`: a space goes only between two values of which neither is a string. */
export const sprint = (values: readonly Value[], budget: Budget): Bytes =>
  values
    .map((value, index) => {
      const isSpaced = index > 0 && typeof value !== 'string' && typeof values[index - 1] !== 'string';
      return (isSpaced ? ' ' : '') + show(value, budget);
    })
    .join('');
