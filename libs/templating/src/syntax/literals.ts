import { fail } from '../errors';
import { type Bytes, bytesOf, charOf, codeOf, isCodePoint, runeFor, runesOf, textOf } from '../text/bytes';
import { fitsInt, parseFloat64, parseInteger, withoutUnderscores } from '../text/numbers';
import { ESCAPES } from '../text/quote';
import { int } from '../values/value';
import type { Token } from './scan';
import type { Numeral } from './tree';

const ESCAPE = /\\(?:x[\da-fA-F]{2}|[0-3][0-7]{2}|u[\da-fA-F]{4}|U[\da-fA-F]{8}|[^])/g;

function unescaped({ text, offset }: Token): Bytes {
  const mark = text.charAt(0);
  return bytesOf(textOf(text.slice(1, -1))).replace(ESCAPE, (escape) => {
    const letter = escape.charAt(1);
    const invalid = () => fail(`${escape} is not a valid escape`, offset);
    if (escape.length === 2) return letter === mark ? mark : (ESCAPES.get(letter) ?? invalid());
    if (/\d/.test(letter)) return String.fromCharCode(parseInt(escape.slice(1), 8));
    const code = parseInt(escape.slice(2), 16);
    if (letter === 'x') return String.fromCharCode(code);
    return isCodePoint(code) ? runeFor(code) : invalid();
  });
}

export const readString = (token: Token): Bytes =>
  token.text.startsWith('`') ? token.text.slice(1, -1).replaceAll('\r', '') : unescaped(token);

export function readChar(token: Token): Numeral {
  const [rune, extra] = runesOf(unescaped(token));
  const escapes = token.text.match(ESCAPE)?.length ?? 0;
  if (rune === undefined || extra !== undefined || escapes > 1)
    fail(`${token.text} is not one character`, token.offset);
  const code = codeOf(rune.length === 1 ? rune : charOf(rune));
  return { asInt: BigInt(code), asFloat: code, untyped: int(code) };
}

function readInteger(text: string): bigint | undefined {
  const [, sign = '', prefix = '', digits = ''] =
    /^([+-]?)(0[box]?(?=\w))?(\w+)$/i.exec(withoutUnderscores(text) ?? '') ?? [];
  const base = prefix === '' ? 10 : /x/i.test(prefix) ? 16 : /b/i.test(prefix) ? 2 : 8;
  return parseInteger(sign + digits, base);
}

export function readNumber({ text, offset }: Token): Numeral {
  if (text.endsWith('i')) fail('complex numbers are not supported', offset);
  // Go goes by the letters alone, and so takes a signed hexadecimal integer with an `e` for a float.
  const looksFloat = /^0x/i.test(text) ? /p/i.test(text) : /[.ep]/i.test(text);
  const whole = readInteger(text);
  if (whole !== undefined) {
    const asFloat = Number(whole);
    if (fitsInt(whole)) return { asInt: whole, asFloat, untyped: looksFloat ? asFloat : int(whole) };
    if (/^\d/.test(text) && whole < 2n ** 64n) return { asInt: undefined, asFloat, untyped: undefined };
    fail(`${text} does not fit in 64 bits`, offset);
  }
  const value = looksFloat ? parseFloat64(text) : undefined;
  if (value === undefined || !Number.isFinite(value)) fail(`${text} is not a valid number`, offset);
  const asInt = Number.isInteger(value) && fitsInt(BigInt(value)) ? BigInt(value) : undefined;
  return { asInt, asFloat: value, untyped: value };
}
