// Each gives undefined for a verb that does not fit its type.
import { type Bytes, charOf, codeOf, hex, isCodePoint, runeFor, runesOf } from '../text/bytes';
import { fitsInBackquotes, quote } from '../text/quote';
import { isPrintable } from '../text/unicode';
import type { Int } from '../values/value';
import { type Directive, pad, signOf } from './directive';

const BASES = new Map(Object.entries({ v: 10, d: 10, b: 2, o: 8, O: 8, x: 16, X: 16 }));

export function formatInt({ type, value }: Int, directive: Directive): Bytes | undefined {
  const { verb, style, plus } = directive;
  if (verb === 'v' && style === 'source' && type === 'uint8')
    return formatDigits(value, 16, { ...directive, sharp: true });
  if (verb === 'c') return pad(runeFor(Number(value)), directive);
  if (verb === 'q') return pad(quote(runeFor(Number(value)), { mark: "'", asciiOnly: plus }), directive);
  if (verb === 'U') return formatCodePoint(value, directive);
  const base = BASES.get(verb);
  return base === undefined ? undefined : formatDigits(value, base, directive);
}

function formatDigits(value: bigint, base: number, directive: Directive): Bytes {
  const { verb, precision, zero, minus, sharp, width = 0 } = directive;
  if (precision === 0 && value === 0n) return pad('', directive, ' ');
  const sign = signOf(value < 0n, directive);
  const length = precision ?? (zero && !minus ? width - sign.length : 0);
  const digits = (value < 0n ? -value : value).toString(base).padStart(length, '0');
  const marker = base === 2 ? '0b' : base === 16 ? '0x' : base === 8 && !digits.startsWith('0') ? '0' : '';
  const text = sign + (verb === 'O' ? '0o' : '') + (sharp ? marker : '') + digits;
  return pad(verb === 'X' ? text.toUpperCase() : text, directive, ' ');
}

function formatCodePoint(value: bigint, directive: Directive): Bytes {
  const code = Number(value);
  const digits = hex(BigInt.asUintN(64, value), Math.max(directive.precision ?? 0, 4)).toUpperCase();
  const isShown = directive.sharp && isCodePoint(code) && isPrintable(charOf(runeFor(code)));
  return pad(`U+${digits}${isShown ? ` '${runeFor(code)}'` : ''}`, directive, ' ');
}

export function formatString(text: Bytes, directive: Directive): Bytes | undefined {
  const { verb, style, precision, sharp, plus } = directive;
  if (verb === 'x' || verb === 'X') return pad(formatHex(text.slice(0, precision), directive), directive);
  const shown = precision === undefined ? text : runesOf(text).slice(0, precision).join('');
  if (verb === 'q' || (verb === 'v' && style === 'source'))
    return pad(
      sharp && fitsInBackquotes(shown) ? `\`${shown}\`` : quote(shown, { asciiOnly: plus }),
      directive,
    );
  return verb === 's' || verb === 'v' ? pad(shown, directive) : undefined;
}

function formatHex(bytes: Bytes, { verb, sharp, space }: Directive): Bytes {
  const text = Array.from(
    bytes,
    (byte, index) => (sharp && (space || index === 0) ? '0x' : '') + hex(codeOf(byte), 2),
  ).join(space ? ' ' : '');
  return verb === 'X' ? text.toUpperCase() : text;
}
