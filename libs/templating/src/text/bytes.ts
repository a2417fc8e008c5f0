/**
 * A Go string: UTF-8, or any other bytes, held one to a character. JavaScript's `length`, `slice` and `<` then mean
 * what they mean in Go.
 */
export type Bytes = string;

export const REPLACEMENT = '\ufffd';

const NON_ASCII = /[\x80-\uffff]/;

/** One well-formed UTF-8 sequence, else one byte. */
const SEQUENCE =
  /[\xc2-\xdf][\x80-\xbf]|(?:\xe0[\xa0-\xbf]|\xed[\x80-\x9f]|[\xe1-\xec\xee\xef][\x80-\xbf])[\x80-\xbf]|(?:\xf0[\x90-\xbf]|[\xf1-\xf3][\x80-\xbf]|\xf4[\x80-\x8f])[\x80-\xbf]{2}|[^]/g;

export const bytesOf = (text: string | Uint8Array): Bytes =>
  typeof text === 'string' && !NON_ASCII.test(text) ? text : Buffer.from(text).toString('latin1');

/** The bytes of each character. A byte that is not valid UTF-8 stands alone. */
export const runesOf = (bytes: Bytes): Bytes[] => bytes.match(SEQUENCE) ?? [];

export const isInvalid = (rune: Bytes): boolean => rune.length === 1 && rune >= '\x80';

/** The character that one of `runesOf` encodes. */
export function charOf(rune: Bytes): string {
  if (rune.length === 1) return isInvalid(rune) ? REPLACEMENT : rune;
  let code = rune.charCodeAt(0) & (0x7f >> rune.length);
  for (let index = 1; index < rune.length; index++) code = (code << 6) | (rune.charCodeAt(index) & 0x3f);
  return String.fromCodePoint(code);
}

/** Decodes as Go does: each invalid byte becomes one U+FFFD. */
export const textOf = (bytes: Bytes): string =>
  NON_ASCII.test(bytes) ? bytes.replace(SEQUENCE, charOf) : bytes;

export const codeOf = (char: string): number => char.codePointAt(0) ?? 0;

export const isCodePoint = (code: number): boolean =>
  code >= 0 && code <= 0x10ffff && (code < 0xd800 || code > 0xdfff);

export const runeFor = (code: number): Bytes =>
  bytesOf(isCodePoint(code) ? String.fromCodePoint(code) : REPLACEMENT);

export const hex = (code: number | bigint, digits: number): string => code.toString(16).padStart(digits, '0');

export const compareBytes = (a: Bytes, b: Bytes): number => (a < b ? -1 : a > b ? 1 : 0);

/** Drops the runes at both ends that `unwanted` picks. */
export function trimRunes(bytes: Bytes, unwanted: (char: string) => boolean): Bytes {
  const runes = runesOf(bytes);
  const wanted = (rune: Bytes) => !unwanted(charOf(rune));
  return runes.slice(Math.max(runes.findIndex(wanted), 0), runes.findLastIndex(wanted) + 1).join('');
}
