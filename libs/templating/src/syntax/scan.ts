import { checkName } from '../budget';
import { fail } from '../errors';
import { type Bytes, textOf } from '../text/bytes';

export interface Token {
  readonly type: 'word' | 'field' | 'variable' | 'number' | 'char' | 'string' | 'symbol';
  readonly text: Bytes;
  readonly offset: number;
  /** Space separates operands: `f .A .B` has two arguments, and `f .A.B` has one. */
  readonly spaced: boolean;
}

export interface Action {
  readonly type: 'action';
  readonly offset: number;
  readonly tokens: readonly Token[];
  /** Where its closing braces are. */
  readonly closesAt: number;
}

export type Piece = Action | { readonly type: 'text'; readonly offset: number; readonly text: Bytes };

const SPACE = /[ \t\r\n]*/y;
const TRIMMING_OPEN = /\{\{-[ \t\r\n]/y;
/** With a trim marker, it takes the space that follows it too. */
const CLOSE = /\}\}|[ \t\r\n]-\}\}[ \t\r\n]*/y;
const AFTER_NAME = /[ \t\r\n.,|:()]|\}\}|$/y;

const PATTERNS: readonly (readonly [Token['type'], RegExp])[] = [
  // Generous: whether it is a number is decided when it is read.
  ['number', /(?:[\d+-]|\.\d)(?:[eEpP][+-]|[\w.\x80-\xff])*/y],
  ['field', /\.[\w\x80-\xff]+/y],
  ['variable', /\$[\w\x80-\xff]*/y],
  ['word', /[\w\x80-\xff]+/y],
  ['string', /"(?:[^"\\\n]|\\[^\n])*"|`[^`]*`/y],
  ['char', /'(?:[^'\\\n]|\\[^\n])*'/y],
  ['symbol', /:=|[=|(),.]/y],
];

function matchAt(pattern: RegExp, source: Bytes, offset: number): Bytes | undefined {
  pattern.lastIndex = offset;
  return pattern.exec(source)?.[0];
}

/** Cuts a source into text and actions. Comments and trimmed space are dropped. */
export function* scan(source: Bytes): Generator<Piece, undefined> {
  for (let offset = 0; offset < source.length;) {
    const found = source.indexOf('{{', offset);
    const open = found < 0 ? source.length : found;
    const marker = matchAt(TRIMMING_OPEN, source, open);
    let end = open;
    while (marker && end > offset && ' \t\r\n'.includes(source.charAt(end - 1))) end--;
    if (end > offset) yield { type: 'text', offset, text: source.slice(offset, end) };
    if (found < 0) break;

    const start = open + (marker ?? '{{').length;
    if (source.startsWith('/*', start)) {
      offset = skipComment(source, start);
    } else {
      const { action, next } = scanAction(source, open, start);
      yield action;
      offset = next;
    }
  }
  return undefined;
}

function skipComment(source: Bytes, start: number): number {
  const end = source.indexOf('*/', start + 2);
  if (end < 0) fail('this comment is never closed', start);
  const close = matchAt(CLOSE, source, end + 2) ?? fail('}} must follow a comment at once', end + 2);
  return end + 2 + close.length;
}

function scanAction(source: Bytes, open: number, start: number): { action: Action; next: number } {
  const tokens: Token[] = [];
  for (let offset = start; ;) {
    const gap = matchAt(SPACE, source, offset)?.length ?? 0;
    offset += gap;
    const closesAt = gap > 0 && source.startsWith('-}}', offset) ? offset - 1 : offset;
    const close = matchAt(CLOSE, source, closesAt);
    if (close)
      return { action: { type: 'action', offset: open, tokens, closesAt }, next: closesAt + close.length };
    if (offset === source.length) fail('this action is never closed with }}', open);
    const token = scanToken(source, offset, gap > 0);
    tokens.push(token);
    offset += token.text.length;
  }
}

function scanToken(source: Bytes, offset: number, spaced: boolean): Token {
  for (const [type, pattern] of PATTERNS) {
    const text = matchAt(pattern, source, offset);
    if (text === undefined) continue;
    if (type === 'word' || type === 'field' || type === 'variable') {
      checkName(text, offset);
      if (!/^[.$]?[\p{L}\p{Nd}_]*$/u.test(textOf(text))) fail(`${text} is not a valid name`, offset);
      const end = offset + text.length;
      if (matchAt(AFTER_NAME, source, end) === undefined)
        fail(`unexpected ${source.charAt(end)} after ${text}`, end);
    }
    return { type, text, offset, spaced };
  }
  const first = source.charAt(offset);
  return fail(
    '"\'`'.includes(first) ? `this ${first} is never closed` : `unexpected ${first} in an action`,
    offset,
  );
}
