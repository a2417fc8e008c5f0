import { isList, isRecord } from '@plinth/api-kubernetes';

/** A spec with one thing wrong. */
export interface Typo {
  readonly description: string;
  readonly value: unknown;
}

/** The text with its last letter or digit replaced by the next, which keeps most names and addresses well formed. */
export function misspelt(text: string): string {
  const index = text.search(/[a-z\d][^a-z\d]*$/i);
  if (index < 0) return `${text}x`;
  const wrapped = new Map(Object.entries({ z: 'a', Z: 'A', 9: '8' })).get(text.charAt(index));
  const next = wrapped ?? String.fromCharCode(text.charCodeAt(index) + 1);
  return text.slice(0, index) + next + text.slice(index + 1);
}

/** Numbers are lowered, because a higher count creates machines that stay until they are marked. */
function mistyped(value: unknown): unknown {
  if (typeof value === 'number') return value - 1;
  return typeof value === 'boolean' ? !value : misspelt(String(value));
}

/** One typo for each scalar in `value`, and one for each key. */
export function typosOf(value: unknown, path: string): Typo[] {
  if (isList(value))
    return value.flatMap((item, index) =>
      typosOf(item, `${path}[${index}]`).map((typo) => ({ ...typo, value: value.with(index, typo.value) })),
    );
  if (!isRecord(value)) {
    const wrong = mistyped(value);
    return [{ description: `${path}: ${JSON.stringify(wrong)} for ${JSON.stringify(value)}`, value: wrong }];
  }
  return Object.entries(value).flatMap(([key, inner]) => {
    const renamed = Object.entries(value).map(
      ([name, each]) => [name === key ? misspelt(key) : name, each] as const,
    );
    return [
      { description: `${path}: the key ${misspelt(key)} for ${key}`, value: Object.fromEntries(renamed) },
      ...typosOf(inner, `${path}.${key}`).map((typo) => ({
        ...typo,
        value: { ...value, [key]: typo.value },
      })),
    ];
  });
}
