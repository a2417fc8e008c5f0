import { hash } from 'node:crypto';

/** The letters onto which Kubernetes maps a text to make it safe in a name. */
const ALPHABET = 'bcdfghjklmnpqrstvwxz2456789';

/** Go writes these as escapes in JSON. */
const ESCAPED_IN_GO = /[<>&\u2028\u2029]/g;

/** The digest that the Go operators keep in their statuses. The order of `value`'s keys counts. */
export function objectHash(value: object): string {
  const json = JSON.stringify(value).replace(
    ESCAPED_IN_GO,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
  const printed = `[${hash('sha256', json, 'buffer').join(' ')}]`;
  return printed.replace(/./g, (character) => ALPHABET.charAt(character.charCodeAt(0) % ALPHABET.length));
}
