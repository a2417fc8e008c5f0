import { closest, distance } from 'fastest-levenshtein';

/** `; did you mean x?`, if one of `names` is near enough to be what was meant. */
export function suggestion(given: string, names: readonly string[]): string {
  const lower = (text: string) => text.normalize('NFKC').toLowerCase();
  if (names.length === 0 || given.length > 100) return '';
  const nearest = closest(lower(given), names.map(lower));
  const isNear = distance(lower(given), nearest) <= Math.max(2, given.length / 3);
  return isNear ? `; did you mean ${names.find((name) => lower(name) === nearest) ?? nearest}?` : '';
}
