import type { Outcome } from './outcome';

/** A value, or why there is none. */
export type Result<T> =
  | { readonly value: T; readonly problem?: undefined }
  | { readonly value?: undefined; readonly problem: Outcome };

export const problemsIn = (...results: readonly Result<unknown>[]): Outcome[] =>
  results.flatMap(({ problem }) => problem ?? []);

/** All the values, or the first problem. */
export function allOf<T>(results: readonly Result<T>[]): Result<T[]> {
  const values: T[] = [];
  for (const result of results) {
    if (result.problem) return result;
    values.push(result.value);
  }
  return { value: values };
}
