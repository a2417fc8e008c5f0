// Numbers as Go's strconv reads them.

export const MAX_INT = 2n ** 63n - 1n;
export const MIN_INT = -(2n ** 63n);

export const fitsInt = (value: bigint): boolean => MIN_INT <= value && value <= MAX_INT;

/** Every numeral of more digits than this overflows, and converting a long one is slow. */
const MAX_DIGITS = 65;

const PREFIXES = { 2: '0b', 8: '0o', 10: '', 16: '0x' };
const DIGITS = { 2: /^[01]+$/, 8: /^[0-7]+$/, 10: /^\d+$/, 16: /^[\da-f]+$/i };

/** An optional sign, then digits. A value far beyond 64 bits comes back as a smaller one, still beyond them. */
export function parseInteger(text: string, base: keyof typeof DIGITS): bigint | undefined {
  const digits = text.replace(/^[+-]/, '');
  if (!DIGITS[base].test(digits)) return undefined;
  const value = BigInt(PREFIXES[base] + digits.replace(/^0+(?=.)/, '').slice(0, MAX_DIGITS));
  return text.startsWith('-') ? -value : value;
}

/** `text` without its underscores; undefined unless each lies between digits, or follows a base's prefix. */
export function withoutUnderscores(text: string): string | undefined {
  const misplaced = /^[+-]?0x/i.test(text) ? /[^\da-fx]_|_(?![\da-f])/i : /(?<![\dbo])_|_(?!\d)/i;
  return misplaced.test(text) ? undefined : text.replaceAll('_', '');
}

/** Undefined if `text` is no number, or is too large. */
export function parseFloat64(text: string): number | undefined {
  const sign = text.startsWith('-') ? -1 : 1;
  if (/^[+-]?inf(inity)?$/i.test(text)) return sign * Infinity;
  if (/^nan$/i.test(text)) return NaN;
  const plain = withoutUnderscores(text)?.replace(/^[+-]/, '') ?? '';
  const value = /^(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i.test(plain) ? Number(plain) : parseHexFloat(plain);
  return Number.isFinite(value) ? sign * value : undefined;
}

function parseHexFloat(text: string): number {
  const [, whole = '', fraction = '', exponent] =
    /^0x([\da-f]*)(?:\.([\da-f]*))?p([+-]?\d+)$/i.exec(text) ?? [];
  return parseInt(whole + fraction, 16) * 2 ** (Number(exponent) - 4 * fraction.length);
}

/** Go's conversion on amd64: towards zero, and the lowest integer for whatever does not fit. */
export const truncate = (value: number): bigint =>
  Math.abs(value) < 2 ** 63 ? BigInt(Math.trunc(value)) : MIN_INT;
