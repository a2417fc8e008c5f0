import type { Outcome } from '@plinth/conditions';

/** A value, or why there is none. */
export type Checked<T> =
  | { readonly value: T; readonly problem?: undefined }
  | { readonly value?: undefined; readonly problem: Outcome };

export const problemsIn = (...checks: readonly Checked<unknown>[]): Outcome[] =>
  checks.flatMap(({ problem }) => problem ?? []);

/** All the values, or the first problem. */
export function allOf<T>(checks: readonly Checked<T>[]): Checked<T[]> {
  const values: T[] = [];
  for (const check of checks) {
    if (check.problem) return check;
    values.push(check.value);
  }
  return { value: values };
}
