/** `a, b, c and 2 more`, so that a message stays short however many things it is about. */
export function listSome(items: Iterable<string>, limit = 5, separator = ', '): string {
  const all = [...new Set(items)];
  const shown = all.slice(0, limit).join(separator);
  return all.length > limit ? `${shown} and ${all.length - limit} more` : shown;
}
