export const SAMPLES_PER_MINUTE = 12;

export const during = (sizes: readonly number[], fromMinute: number, toMinute: number): number[] =>
  sizes.slice(fromMinute * SAMPLES_PER_MINUTE, toMinute * SAMPLES_PER_MINUTE);

/**
 * How far the high-water mark rises in five minutes of ten, the first being for start-up. A leak raises it. V8 also
 * gives memory back in a lull and takes it again, which would move a median and is no growth.
 */
export const growthOf = (sizes: readonly number[]): number =>
  Math.max(...during(sizes, 6, 10)) - Math.max(...during(sizes, 1, 5));
