export const SAMPLES_PER_MINUTE = 12;

export const during = (sizes: readonly number[], fromMinute: number, toMinute: number): number[] =>
  sizes.slice(fromMinute * SAMPLES_PER_MINUTE, toMinute * SAMPLES_PER_MINUTE);

const quantile = (sizes: readonly number[], share: number): number =>
  sizes.toSorted((a, b) => a - b)[Math.ceil(sizes.length * share) - 1] ?? NaN;

/**
 * How far sizes rise in five minutes of ten, the first being for start-up. V8 frees memory when idle and takes it
 * again, which would move a median and is no growth. So peaks count, and upper quartiles, which no early spike can hide.
 */
export const growthOf = (sizes: readonly number[]): number =>
  Math.max(
    ...[1, 0.75].map((share) => quantile(during(sizes, 6, 10), share) - quantile(during(sizes, 1, 5), share)),
  );
