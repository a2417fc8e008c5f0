import type { Budget } from '../budget';
import { fail } from '../errors';
import { show } from '../format/print';
import { fitsInt, MAX_INT, MIN_INT, parseFloat64, parseInteger, truncate } from '../text/numbers';
import { int, int64, is, list, type Value } from '../values/value';
import { type Func, type Functions, takes } from './signature';

const orZero = (value: bigint | undefined): bigint => (value !== undefined && fitsInt(value) ? value : 0n);

/** sprig makes 0 of whatever it cannot convert. */
export function toInteger(value: Value): bigint {
  if (typeof value === 'string') return orZero(parseInteger(value, 10));
  if (typeof value === 'number') return truncate(value);
  return is('int', value) ? value.value : BigInt(value === true);
}

function toFloat(value: Value): number {
  if (typeof value === 'string') return parseFloat64(value) ?? 0;
  return typeof value === 'number' ? value : Number(toInteger(value));
}

const folding = (combine: (a: bigint, b: bigint) => bigint): Func =>
  takes.any.anyMore.gives((first, others) =>
    others
      .map(toInteger)
      .reduce((result, other) => int64(combine(result.value, other)), int64(toInteger(first))),
  );

const binary = (combine: (a: bigint, b: bigint) => bigint): Func =>
  takes.any.any.gives((a, b) => int64(combine(toInteger(a), toInteger(b))));

const divisor = (value: bigint): bigint => (value === 0n ? fail('division by zero') : value);

function sequence(start: bigint, stop: bigint, step: bigint, budget: Budget): Value {
  const items: Value[] = [];
  for (let value = start; step > 0n ? value < stop : step < 0n && value > stop; value += step) {
    budget.spend(2);
    items.push(int(value));
  }
  return list(items, 'int');
}

function round(value: number, places: number, threshold = 0.5): number {
  const power = Number(`1e${Math.min(Math.abs(places), 400)}`);
  const scale = places < 0 ? 1 / power : power;
  const scaled = value * scale;
  return (scaled % 1 >= threshold ? Math.ceil(scaled) : Math.floor(scaled)) / scale;
}

const max = folding((a, b) => (a > b ? a : b));

export const arithmetic: Functions = {
  int: takes.any.gives((value) => int(toInteger(value))),
  int64: takes.any.gives((value) => int64(toInteger(value))),
  float64: takes.any.gives(toFloat),
  atoi: takes.text.gives((text) => {
    const value = parseInteger(text, 10) ?? 0n;
    return int(value > MAX_INT ? MAX_INT : value < MIN_INT ? MIN_INT : value);
  }),
  toDecimal: takes.any.gives((value, budget) => int64(orZero(parseInteger(show(value, budget), 8)))),

  add: takes.anyMore.gives((values) => int64(values.reduce((sum, value) => sum + toInteger(value), 0n))),
  add1: takes.any.gives((value) => int64(toInteger(value) + 1n)),
  sub: binary((a, b) => a - b),
  mul: folding((a, b) => a * b),
  div: binary((a, b) => a / divisor(b)),
  mod: binary((a, b) => a % divisor(b)),
  max,
  biggest: max,
  min: folding((a, b) => (a < b ? a : b)),

  floor: takes.any.gives((value) => Math.floor(toFloat(value))),
  ceil: takes.any.gives((value) => Math.ceil(toFloat(value))),
  round: takes.any.int.floats.gives((value, places, [threshold]) => round(toFloat(value), places, threshold)),

  until: takes.exactInt.gives((count, budget) => sequence(0n, count, count < 0n ? -1n : 1n, budget)),
  untilStep: takes.exactInt.exactInt.exactInt.gives(sequence),
};
