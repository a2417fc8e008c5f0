/** One measured number. Only counts have a pass mark: times and sizes vary too much between runs. */
export interface Figure {
  readonly group: string;
  readonly what: string;
  readonly value: number;
  readonly unit: string;
  readonly atMost?: number;
  readonly atLeast?: number;
  /** What it was worked out from, or is compared with. */
  readonly detail?: string;
}

export const isMet = ({ value, atMost = Infinity, atLeast = -Infinity }: Figure): boolean =>
  value <= atMost && value >= atLeast;

/** By nearest rank. */
export function percentile(values: readonly number[], share: number): number {
  const sorted = values.toSorted((a, b) => a - b);
  return sorted[Math.ceil(share * sorted.length) - 1] ?? NaN;
}

export const median = (values: readonly number[]): number => percentile(values, 0.5);

/** Small values keep two decimals. */
export function shown(value: number): string {
  const size = Math.abs(value);
  const text = value.toLocaleString('en-US', { maximumFractionDigits: size < 3 ? 2 : size < 20 ? 1 : 0 });
  return text === '-0' ? '0' : text;
}
