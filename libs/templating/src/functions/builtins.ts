// The functions of text/template itself. Its `slice` is missing because sprig's replaces it.
import type { Budget } from '../budget';
import { fail } from '../errors';
import { printable, show, sprint } from '../format/print';
import { sprintf } from '../format/printf';
import { type Bytes, bytesOf, charOf, codeOf, hex, REPLACEMENT, runesOf } from '../text/bytes';
import { isPrintable } from '../text/unicode';
import { equals, isLess } from '../values/compare';
import { int, is, isNothing, isTrue, typeOf, type Value } from '../values/value';
import { type Func, type Functions, takes } from './signature';

function element(holder: Value, key: Value): Value {
  if (is('map', holder)) {
    if (typeof key !== 'string') fail(`a key must be string, not ${typeOf(key)}`);
    return holder.entries.get(key) ?? (holder.of === 'string' ? '' : null);
  }
  if (typeof holder !== 'string' && !is('slice', holder)) fail(`cannot index ${typeOf(holder)}`);
  if (!is('int', key)) fail(`an index must be an integer, not ${typeOf(key)}`);
  const length = lengthOf(holder);
  if (key.value < 0 || key.value >= length) fail(`${key.value} is out of range for a length of ${length}`);
  const index = Number(key.value);
  return typeof holder === 'string'
    ? { kind: 'int', type: 'uint8', value: BigInt(holder.charCodeAt(index)) }
    : holder.items[index];
}

function lengthOf(value: Value): number {
  if (typeof value === 'string') return value.length;
  if (is('slice', value)) return value.items.length;
  return is('map', value) ? value.entries.size : fail(`${typeOf(value)} has no length`);
}

const shortCircuit = (stopsAt: (argument: Value) => boolean): Func => ({
  ...takes.any.anyMore.gives((first, others) => (others.length > 0 ? others.at(-1) : first)),
  stopsAt,
});

const escaper = (escape: (text: Bytes) => Bytes): Func =>
  takes.anyMore.gives((values, budget: Budget) => escape(sprint(values.map(printable), budget)));

const HTML = new Map(
  Object.entries({
    '"': '&#34;',
    "'": '&#39;',
    '&': '&amp;',
    '<': '&lt;',
    '>': '&gt;',
    '\0': bytesOf(REPLACEMENT),
  }),
);

function escapeForJs(rune: Bytes): Bytes {
  if (/^[\\'"]$/.test(rune)) return `\\${rune}`;
  const char = charOf(rune);
  const isSafe = rune === '\x7f' || (isPrintable(char) && !'<>&='.includes(char));
  return isSafe ? rune : `\\u${hex(codeOf(char), 4).toUpperCase()}`;
}

const isAtMost = (a: Value, b: Value): boolean => isLess(a, b) || equals(a, b);

export const builtins: Functions = {
  and: shortCircuit((value) => !isTrue(value)),
  or: shortCircuit(isTrue),
  not: takes.any.gives((value) => !isTrue(value)),

  eq: takes.any.any.anyMore.gives((a, b, others) => [b, ...others].some((other) => equals(a, other))),
  ne: takes.any.any.gives((a, b) => !equals(a, b)),
  lt: takes.any.any.gives(isLess),
  le: takes.any.any.gives(isAtMost),
  gt: takes.any.any.gives((a, b) => !isAtMost(a, b)),
  ge: takes.any.any.gives((a, b) => !isLess(a, b)),

  len: takes.any.gives((value) => int(lengthOf(value))),
  index: takes.any.anyMore.gives((holder, keys) =>
    isNothing(holder) ? fail('cannot index nil') : keys.reduce<Value>(element, holder),
  ),
  call: takes.any.anyMore.gives((value) => fail(`${typeOf(value)} is not a function`)),

  print: takes.anyMore.gives(sprint),
  println: takes.anyMore.gives(
    (values, budget) => `${values.map((value) => show(value, budget)).join(' ')}\n`,
  ),
  printf: takes.text.anyMore.gives(sprintf),

  html: escaper((text) => Array.from(text, (byte) => HTML.get(byte) ?? byte).join('')),
  js: escaper((text) => runesOf(text).map(escapeForJs).join('')),
  urlquery: escaper((text) =>
    text.replace(/[^\w.~-]/g, (byte) => (byte === ' ' ? '+' : `%${hex(codeOf(byte), 2).toUpperCase()}`)),
  ),
};
