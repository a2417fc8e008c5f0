import type { Budget } from '../budget';
import { fail } from '../errors';
import { show } from '../format/print';
import { type Bytes, compareBytes, runesOf, textOf, trimRunes } from '../text/bytes';
import { quote } from '../text/quote';
import { isSpace } from '../text/unicode';
import { dict, is, isNothing, type List, list, type Value } from '../values/value';
import { type Func, type Functions, takes } from './signature';

function cut(text: Bytes, start: number, end: number): Bytes {
  if (start < 0 || start > end || end > text.length)
    fail(`${start} to ${end} is out of range for a length of ${text.length}`);
  return text.slice(start, end);
}

function repeat(count: number, text: Bytes, budget: Budget): Bytes {
  if (count < 0) fail('the count is negative');
  budget.spendOnBytes(count * text.length);
  return text && text.repeat(count);
}

export function join(parts: readonly Bytes[], separator: Bytes, budget: Budget): Bytes {
  budget.spendOnBytes(parts.length * separator.length);
  return parts.join(separator);
}

/** An empty separator splits into characters. With a `limit` that is not negative, the last part is the rest. */
function split(separator: Bytes, text: Bytes, budget: Budget, limit = -1): Bytes[] {
  budget.spendOnSearch(text, separator);
  const parts = separator === '' ? runesOf(text) : text.split(separator);
  budget.spend(parts.length);
  if (limit < 0 || limit >= parts.length) return parts;
  return limit === 0 ? [] : [...parts.slice(0, limit - 1), parts.slice(limit - 1).join(separator)];
}

function replace(old: Bytes, replacement: Bytes, text: Bytes, budget: Budget): Bytes {
  const parts = split(old, text, budget);
  return join(old === '' ? ['', ...parts, ''] : parts, replacement, budget);
}

function indent(width: number, text: Bytes, budget: Budget): Bytes {
  const margin = repeat(width, ' ', budget);
  return margin + replace('\n', `\n${margin}`, text, budget);
}

const numbered = (parts: readonly Bytes[]): Value =>
  dict(
    parts.map((part, index) => [`_${index}`, part]),
    'string',
  );

const showAll = (values: readonly Value[], budget: Budget): Bytes[] =>
  values.filter((value) => !isNothing(value)).map((value) => show(value, budget));

function textsOf(value: Value, budget: Budget): Bytes[] {
  const items = is('slice', value) ? value.items : [value];
  budget.spend(items.length);
  return showAll(items, budget);
}

const isTextList = (value: Value): value is List => is('slice', value) && value.of === 'string';

function sortAlpha(value: Value, budget: Budget): List {
  const texts = is('slice', value) ? textsOf(value, budget) : [show(value, budget)];
  budget.spendOnSort(texts);
  texts.sort(compareBytes);
  if (!isTextList(value)) return list(texts, 'string');
  // sprig sorts a list of strings in place.
  texts.forEach((text, index) => (value.items[index] = text));
  return value;
}

const eachWith = (decorate: (text: Bytes) => Bytes): Func =>
  takes.anyMore.gives((values, budget) => showAll(values, budget).map(decorate).join(' '));

const trimAll = takes.text.text.gives((cutset, text) => {
  const unwanted = new Set(textOf(cutset));
  return trimRunes(text, (char) => unwanted.has(char));
});

export const strings: Functions = {
  hello: takes.gives(() => 'Hello!'),
  toString: takes.any.gives(show),
  toStrings: takes.any.gives((value, budget) =>
    isTextList(value) ? value : list(textsOf(value, budget), 'string'),
  ),
  cat: eachWith((text) => text),
  quote: eachWith((text) => quote(text)),
  squote: eachWith((text) => `'${text}'`),
  plural: takes.text.text.int.gives((one, many, count) => (count === 1 ? one : many)),

  contains: takes.text.text.gives((part, text, budget) => {
    budget.spendOnSearch(text, part);
    return text.includes(part);
  }),
  hasPrefix: takes.text.text.gives((prefix, text) => text.startsWith(prefix)),
  hasSuffix: takes.text.text.gives((suffix, text) => text.endsWith(suffix)),

  trim: takes.text.gives((text) => trimRunes(text, isSpace)),
  trimAll,
  trimall: trimAll,
  trimPrefix: takes.text.text.gives((prefix, text) =>
    text.startsWith(prefix) ? text.slice(prefix.length) : text,
  ),
  trimSuffix: takes.text.text.gives((suffix, text) =>
    text.endsWith(suffix) ? text.slice(0, text.length - suffix.length) : text,
  ),
  trunc: takes.int.text.gives((length, text) => cut(text, 0, Math.min(length, text.length))),
  substr: takes.int.int.text.gives((start, end, text) =>
    start < 0 ? cut(text, 0, end) : cut(text, start, end < 0 ? text.length : Math.min(end, text.length)),
  ),

  repeat: takes.int.text.gives(repeat),
  replace: takes.text.text.text.gives(replace),
  indent: takes.int.text.gives(indent),
  nindent: takes.int.text.gives((width, text, budget) => `\n${indent(width, text, budget)}`),

  split: takes.text.text.gives((separator, text, budget) => numbered(split(separator, text, budget))),
  splitn: takes.text.int.text.gives((separator, limit, text, budget) =>
    numbered(split(separator, text, budget, limit)),
  ),
  splitList: takes.text.text.gives((separator, text, budget) =>
    list(split(separator, text, budget), 'string'),
  ),
  join: takes.text.any.gives((separator, value, budget) => join(textsOf(value, budget), separator, budget)),
  sortAlpha: takes.any.gives(sortAlpha),
};
