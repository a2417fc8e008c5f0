import { type Budget, inside } from '../budget';
import { type Bytes, charOf, codeOf, hex, isInvalid, runesOf } from '../text/bytes';
import {
  is,
  isNil,
  isNothing,
  isTrue,
  sortedEntries,
  type Struct,
  type Value,
  visibleFields,
} from '../values/value';

/** Text in which nothing needs an escape. */
const PLAIN = /^[\w .:/-]*$/;

/** Go also escapes what HTML or JavaScript would misread. */
function escape(rune: Bytes): Bytes {
  const char = charOf(rune);
  if (isInvalid(rune) || /[<>&\u2028\u2029]/.test(char)) return `\\u${hex(codeOf(char), 4)}`;
  return rune.length === 1 ? JSON.stringify(rune).slice(1, -1) : rune;
}

const membersOf = (struct: Struct): [Bytes, Value][] =>
  visibleFields(struct).flatMap(({ name, value, json = name, embedded }): [Bytes, Value][] => {
    if (embedded && is('struct', value)) return membersOf(value);
    const [key = name, option] = json.split(',');
    return option === 'omitempty' && !isTrue(value) ? [] : [[key, value]];
  });

/** As encoding/json writes it; undefined if it holds a number that JSON lacks, such as NaN. */
export function toJson(root: Value, indent: string, budget: Budget): Bytes | undefined {
  const refused: number[] = [];

  function encode(value: Value, depth: number): Bytes {
    budget.spend(2);
    budget.spendOnBytes(indent.length * depth + (typeof value === 'string' ? value.length : 0));
    if (isNothing(value) || isNil(value)) return 'null';
    if (typeof value === 'string')
      return `"${PLAIN.test(value) ? value : runesOf(value).map(escape).join('')}"`;
    if (typeof value === 'number' && !Number.isFinite(value)) refused.push(value);
    if (typeof value !== 'object') return Object.is(value, -0) ? '-0' : String(value);
    if (value.kind === 'int') return String(value.value);
    if (value.kind === 'ptr') return encode(value.target, depth);
    const inner = (item: Value) => encode(item, inside(depth));
    if (value.kind === 'slice') return `[${layOut(value.items.map(inner), depth)}]`;
    const members = value.kind === 'map' ? sortedEntries(value, budget) : membersOf(value);
    const colon = indent ? ': ' : ':';
    return `{${layOut(
      members.map(([key, item]) => inner(key) + colon + inner(item)),
      depth,
    )}}`;
  }

  function layOut(parts: Bytes[], depth: number): Bytes {
    if (!indent || parts.length === 0) return parts.join(',');
    const margin = `\n${indent.repeat(depth)}`;
    return parts.map((part) => margin + indent + part).join(',') + margin;
  }

  const text = encode(root, 0);
  return refused.length === 0 ? text : undefined;
}
