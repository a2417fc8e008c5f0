import type { Budget } from '../budget';
import { fail } from '../errors';
import { type Bytes } from '../text/bytes';
import { list, nilList, type Value } from '../values/value';
import { type Match, Pattern } from './pattern';
import { type Func, type Functions, takes } from './signature';

function compile(source: Bytes, budget: Budget): Pattern {
  const pattern = Pattern.compile(source, budget);
  return typeof pattern === 'string' ? fail(pattern) : pattern;
}

/** `$1`, `${1}`, `$name` or `$$`. A name is as long as it can be, so `$1x` is the group `1x`. */
const REFERENCE = /\$(?:\$|(\w+)|\{(\w+)\})/g;

const expand = (replacement: Bytes, match: Match, budget: Budget): Bytes =>
  replacement.replace(REFERENCE, (_, bare?: string, braced?: string) => {
    const name = bare ?? braced;
    const text = name === undefined ? '$' : match.group(name);
    budget.spendOnBytes(4 + text.length);
    return text;
  });

const replacing = (fill: typeof expand): Func =>
  takes.text.text.text.gives((source, subject, replacement, budget) => {
    let output = '';
    let offset = 0;
    for (const match of compile(source, budget).matches(subject)) {
      budget.spendOnBytes(replacement.length);
      output += subject.slice(offset, match.start) + fill(replacement, match, budget);
      offset = match.end;
    }
    return output + subject.slice(offset);
  });

function split(source: Bytes, subject: Bytes, limit: number, budget: Budget): Value {
  const pattern = compile(source, budget);
  if (limit === 0) return nilList('string');
  if (subject === '') return list(source === '' ? [] : [''], 'string');
  // An empty match at either end splits nothing off.
  const cuts = pattern.matches(subject, limit).filter(({ start, end }) => end > 0 && start < subject.length);
  const used = limit > 0 ? cuts.slice(0, limit - 1) : cuts;
  const parts = used.map(({ start }, index) => subject.slice(used[index - 1]?.end ?? 0, start));
  return list([...parts, subject.slice(used.at(-1)?.end ?? 0)], 'string');
}

export const regex: Functions = {
  // Unlike the others, it takes an invalid pattern for one that matches nothing.
  regexMatch: takes.text.text.gives((source, subject, budget) => {
    const pattern = Pattern.compile(source, budget);
    return typeof pattern !== 'string' && pattern.matches(subject, 1).length > 0;
  }),
  regexFind: takes.text.text.gives(
    (source, subject, budget) => compile(source, budget).matches(subject, 1)[0]?.group('0') ?? '',
  ),
  regexFindAll: takes.text.text.int.gives((source, subject, limit, budget) => {
    const found = compile(source, budget).matches(subject, limit);
    return found.length > 0
      ? list(
          found.map((match) => match.group('0')),
          'string',
        )
      : nilList('string');
  }),
  regexReplaceAll: replacing(expand),
  regexReplaceAllLiteral: replacing((replacement) => replacement),
  regexSplit: takes.text.text.int.gives(split),
};
