import { RE2JS, RE2JSException } from 're2js';
import type { Budget } from '../budget';
import { fail } from '../errors';
import { type Bytes, bytesOf, charOf, isInvalid, runesOf, textOf } from '../text/bytes';

const MAX_PATTERN_BYTES = 1000;

/** How many instructions of a pattern can be tried on one character in the time of a step. */
const TRIES_PER_STEP = 8;

export interface Match {
  readonly start: number;
  readonly end: number;
  /** By number or name. Empty if there is no such group, or it took no part. */
  group(name: string): Bytes;
}

const count = (pattern: RegExp, text: string): number => text.match(pattern)?.length ?? 0;

/** An estimate from above, since compiling cannot be interrupted. */
function costOfCompiling(source: string): number {
  const repeats = Array.from(source.matchAll(/\{(\d+)(?:,(\d*))?\}/g), ([, least, most]) =>
    Math.max(Number(least), Number(most ?? 0), 1),
  );
  // RE2 refuses repeats that multiply to more than 1000.
  const copies = Math.min(
    repeats.reduce((product, times) => product * times, 1),
    1000,
  );
  const foldsCase = /\(\?[a-zA-Z]*i/.test(source);
  // Folding case visits each character of a range.
  const wideRanges = foldsCase ? count(/-(?:\\x\{|[^ -~])/g, source) : 0;
  return 100 + source.length * (20 + copies) + count(/\\p/gi, source) * 10_000 + wideRanges * 200_000;
}

/** A regular expression of Go's syntax, run by an engine that never backtracks without bound. */
export class Pattern {
  private constructor(
    private readonly compiled: RE2JS,
    private readonly budget: Budget,
  ) {}

  /** Gives the reason instead, if `source` is no valid pattern. */
  static compile(source: Bytes, budget: Budget): Pattern | string {
    if (source.length > MAX_PATTERN_BYTES) fail(`the pattern is longer than ${MAX_PATTERN_BYTES} bytes`);
    if (runesOf(source).some(isInvalid)) return 'the pattern is not UTF-8';
    const text = textOf(source);
    budget.spend(costOfCompiling(text));
    try {
      return new Pattern(RE2JS.compile(text), budget);
    } catch (error) {
      if (error instanceof RE2JSException) return bytesOf(error.message);
      throw error;
    }
  }

  /** Up to `limit` matches, or all if it is negative. An empty match right after another does not count. */
  matches(subject: Bytes, limit = -1): Match[] {
    const { text, byteOffsets } = decode(subject);
    const toBytes = (index: number) => byteOffsets[index] ?? subject.length;
    const matcher = this.compiled.matcher(text);
    const groups = this.compiled.groupCount();
    const names = new Map(Object.entries(this.compiled.namedGroups()));
    const found: Match[] = [];
    for (let from = 0, previousEnd = -1; from <= text.length && found.length !== limit;) {
      // Each search is linear, but may read to the end even if its match is short. Groups are copied as it goes.
      const tries = (text.length - from + 1) * matcher.programSize() * (1 + groups / 16);
      this.budget.spend(10 + tries / TRIES_PER_STEP);
      if (!matcher.find(from)) break;
      const spans = Array.from(
        { length: groups + 1 },
        (_, index) => [matcher.start(index), matcher.end(index)] as const,
      );
      const start = matcher.start();
      const end = matcher.end();
      const group = (name: string): Bytes => {
        const [first, last] = spans[/^(0|[1-9]\d*)$/.test(name) ? Number(name) : (names.get(name) ?? -1)] ?? [
          -1, -1,
        ];
        return first < 0 ? '' : subject.slice(toBytes(first), toBytes(last));
      };
      if (end > previousEnd) found.push({ start: toBytes(start), end: toBytes(end), group });
      previousEnd = end;
      from = end > start ? end : end + ((text.codePointAt(end) ?? 0) > 0xffff ? 2 : 1);
    }
    return found;
  }
}

/** The text, and for each of its UTF-16 units the offset of the bytes that it came from. */
function decode(bytes: Bytes): { text: string; byteOffsets: number[] } {
  const byteOffsets: number[] = [];
  let text = '';
  let offset = 0;
  for (const rune of runesOf(bytes)) {
    text += charOf(rune);
    while (byteOffsets.length < text.length) byteOffsets.push(offset);
    offset += rune.length;
  }
  return { text, byteOffsets };
}
