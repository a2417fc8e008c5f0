import { createHash } from 'node:crypto';
import { type Bytes, codeOf } from '../text/bytes';
import { type Functions, takes } from './signature';

const BASE32 = 'ABCDEFGHIJKLMNOPQRSTUVWXYZ234567';

/** Cuts a stream of `from`-bit numbers into `to`-bit ones. Bits left over are dropped, or filled up with zeros. */
function regroup(numbers: readonly number[], from: number, to: number, leftover: 'drop' | 'fill'): number[] {
  const result: number[] = [];
  let held = 0;
  let count = 0;
  for (const number of numbers) {
    held = (held << from) | number;
    for (count += from; count >= to; count -= to) result.push((held >> (count - to)) & ((1 << to) - 1));
    held &= (1 << count) - 1;
  }
  return count > 0 && leftover === 'fill' ? [...result, held << (to - count)] : result;
}

function encodeBase32(bytes: Bytes): Bytes {
  const text = regroup(Array.from(bytes, codeOf), 8, 5, 'fill')
    .map((digit) => BASE32.charAt(digit))
    .join('');
  return text.padEnd(Math.ceil(text.length / 8) * 8, '=');
}

const lengthOf = (pattern: RegExp, text: Bytes): number => pattern.exec(text)?.[0].length ?? 0;

/** Where Go says that base 32 goes wrong, if it does. */
function flawInBase32(text: Bytes, digits: number): number | undefined {
  const partial = digits % 8;
  const after = text.length - digits;
  if (after === 0) return partial === 0 ? undefined : digits - partial;
  if (text.charAt(digits) !== '=' || partial < 2 || after > 8) return digits;
  if (partial + after < 8) return text.length;
  const padding = lengthOf(/^=*/, text.slice(digits));
  if (partial + padding < 8) return digits + padding - 1;
  return partial === 3 || partial === 6 ? digits : undefined;
}

/** Where Go says that base 64 goes wrong, if it does. Line breaks are allowed anywhere, and are counted. */
function flawInBase64(text: Bytes): number | undefined {
  const end = lengthOf(/^[A-Za-z\d+/\r\n]*/, text);
  const partial = text.slice(0, end).replace(/[\r\n]/g, '').length % 4;
  if (end === text.length) return partial === 0 ? undefined : end - partial;
  if (text.charAt(end) !== '=' || partial < 2) return end;
  const afterPad = (offset: number) => offset + lengthOf(/^=[\r\n]*/, text.slice(offset));
  let next = afterPad(end);
  if (partial === 2) {
    if (text.charAt(next) !== '=') return next === text.length ? next : next - 1;
    next = afterPad(next);
  }
  return next < text.length ? next : undefined;
}

// For bad input, sprig's decoders give the text of the error as their result.
const illegal = (encoding: string, offset: number): Bytes =>
  `illegal ${encoding} data at input byte ${offset}`;

function decodeBase32(lines: Bytes): Bytes {
  const text = lines.replace(/[\r\n]/g, '');
  const digits = text.slice(0, lengthOf(/^[A-Z2-7]*/, text));
  const flaw = flawInBase32(text, digits.length);
  if (flaw !== undefined) return illegal('base32', flaw);
  return Buffer.from(
    regroup(
      Array.from(digits, (digit) => BASE32.indexOf(digit)),
      5,
      8,
      'drop',
    ),
  ).toString('latin1');
}

function decodeBase64(text: Bytes): Bytes {
  const flaw = flawInBase64(text);
  return flaw === undefined ? Buffer.from(text, 'base64').toString('latin1') : illegal('base64', flaw);
}

function adler32(bytes: Bytes): number {
  let low = 1;
  let high = 0;
  for (const byte of bytes) {
    low = (low + codeOf(byte)) % 65521;
    high = (high + low) % 65521;
  }
  return high * 65536 + low;
}

const hashing = (algorithm: string) =>
  takes.text.gives((text) => createHash(algorithm).update(text, 'latin1').digest('hex'));

export const encodings: Functions = {
  b64enc: takes.text.gives((text) => Buffer.from(text, 'latin1').toString('base64')),
  b64dec: takes.text.gives(decodeBase64),
  b32enc: takes.text.gives(encodeBase32),
  b32dec: takes.text.gives(decodeBase32),
  sha1sum: hashing('sha1'),
  sha256sum: hashing('sha256'),
  adler32sum: takes.text.gives((text) => String(adler32(text))),
};
