import { fail } from '../errors';
import type { Bytes } from '../text/bytes';
import { type Directive, pad, signOf } from './directive';

/** The number 0.`digits` × 10^`point`, without trailing zeros. Zero has no digits. */
interface Decimal {
  readonly digits: string;
  readonly point: number;
}

function decimal(digits: string, point: number): Decimal {
  let end = digits.length;
  while (digits.charAt(end - 1) === '0') end--;
  return { digits: digits.slice(0, end), point: end === 0 ? 1 : point };
}

/** The fewest digits that read back as the same float. */
function shortest(value: number): Decimal {
  const [mantissa = '', exponent] = value.toExponential().split('e');
  return decimal(mantissa.replace('.', ''), Number(exponent) + 1);
}

/** Every digit. `toFixed` will not do: it rounds a tie up, where Go rounds it to even. */
function exact(value: number): Decimal {
  let halvings = 0;
  for (; !Number.isInteger(value); halvings++) value *= 2;
  const digits = (BigInt(value) * 5n ** BigInt(halvings)).toString();
  return decimal(digits, digits.length - halvings);
}

function rounded({ digits, point }: Decimal, keep: number): Decimal {
  if (keep >= digits.length) return { digits, point };
  if (keep < 0) return decimal('', 0);
  const kept = BigInt(digits.slice(0, keep));
  const dropped = digits.slice(keep);
  const result = (dropped > '5' || (dropped === '5' && kept % 2n === 1n) ? kept + 1n : kept).toString();
  return decimal(result, point + result.length - keep);
}

function positional({ digits, point }: Decimal, places: number): string {
  const whole = point > 0 ? digits.slice(0, point).padEnd(point, '0') : '0';
  const fraction = point < 0 ? '0'.repeat(-point) + digits : digits.slice(point);
  return places > 0 ? `${whole}.${fraction.padEnd(places, '0')}` : whole;
}

function scientific({ digits, point }: Decimal, places: number): string {
  const exponent = String(Math.abs(point - 1)).padStart(2, '0');
  return `${positional({ digits, point: 1 }, places)}e${point < 1 ? '-' : '+'}${exponent}`;
}

/** `%g`: whichever of the two suits the size of the number. */
function compact(value: number, precision: number | undefined): string {
  const wanted = precision === undefined ? undefined : Math.max(precision, 1);
  const number = wanted === undefined ? shortest(value) : rounded(exact(value), wanted);
  const { digits, point } = number;
  return point < -3 || point > (wanted ?? 6)
    ? scientific(number, digits.length - 1)
    : positional(number, digits.length - point);
}

function magnitude(value: number, { verb, precision }: Directive): string {
  if (/[vgG]/.test(verb)) return compact(value, precision);
  const number = exact(value);
  const places = precision ?? 6;
  return /[fF]/.test(verb)
    ? positional(rounded(number, number.point + places), places)
    : scientific(rounded(number, places + 1), places);
}

/** Undefined for a verb that does not fit a float. */
export function formatFloat(value: number, directive: Directive): Bytes | undefined {
  const { verb, sharp, zero, minus, space, width = 0 } = directive;
  if (!/^[vbeEfFgGxX]$/.test(verb)) return undefined;
  if (sharp || /[bxX]/.test(verb)) fail(`%${sharp ? '#' : ''}${verb} of a float is not supported`);
  const sign = signOf(value < 0 || Object.is(value, -0), directive);
  if (Number.isNaN(value)) return pad(`${sign}NaN`, directive, ' ');
  if (!Number.isFinite(value)) return pad(`${sign || (space ? ' ' : '+')}Inf`, directive, ' ');
  const digits = magnitude(Math.abs(value), directive).padStart(
    zero && !minus ? width - sign.length : 0,
    '0',
  );
  return pad(sign + (/[EG]/.test(verb) ? digits.toUpperCase() : digits), directive, ' ');
}
