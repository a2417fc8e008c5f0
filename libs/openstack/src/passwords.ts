import { own, type Secret, secretValue } from '@plinth/api-kubernetes';
import { type Outcome, stalled } from '@plinth/conditions';
import { missing } from './conditions';
import { NOT_IN_OSLO_VALUE } from './config/oslo';

/** What a password has to pass through. */
export type Carrier = 'environment' | 'database' | 'configuration';

const CANNOT_CARRY: Record<Carrier, { pattern: RegExp; why: string }> = {
  environment: { pattern: /\0/u, why: 'an environment variable cannot carry' },
  configuration: { pattern: NOT_IN_OSLO_VALUE, why: 'oslo.config cannot carry' },
  // PyMySQL sends a password as Latin-1, which would not match what a UTF-8 client gave the server.
  database: { pattern: /[^ -~]/u, why: 'the database driver cannot carry; use printable ASCII' },
};

const GLOSSES = new Map([
  ['\n', ' (a line break)'],
  ['\\$', ' (a backslash) before a dollar sign'],
]);

/** A Secret's value, or why it cannot be used. The outcome names a character, and never the value. */
export function readValue(
  name: string,
  secret: Secret | undefined,
  key: string,
  carrier: Carrier,
): string | Outcome {
  if (!secret) return missing(`Secret ${name} does not exist; create it with the key ${key}`);
  const value = secretValue(secret, key);
  if (!value) return stalled('InvalidInput', `Secret ${name} has no value for the key ${key}; add one`);
  if (!Buffer.from(value).equals(Buffer.from(own(secret.data, key) ?? '', 'base64'))) {
    return stalled('InvalidInput', `${key} of Secret ${name} is not UTF-8 text`);
  }
  const { pattern, why } = CANNOT_CARRY[carrier];
  const [found = ''] = pattern.exec(value) ?? [];
  const code = found.codePointAt(0);
  if (code === undefined) return value;
  const character = `U+${code.toString(16).toUpperCase().padStart(4, '0')}${GLOSSES.get(found) ?? ''}`;
  return stalled(
    'InvalidInput',
    `${key} of Secret ${name} contains the character ${character}, which ${why}`,
  );
}

export const isOutcome = (value: string | Outcome): value is Outcome => typeof value !== 'string';

/** The value, or nothing in its place: a plan renders all the same, and the outcome keeps it from being written. */
export const textOf = (value: string | Outcome): string => (isOutcome(value) ? '' : value);

/**
 * The salt for a digest of a Secret's password. Its UID is random, and known only to those who may read the Secret,
 * so whoever sees the digest cannot test guesses against it.
 */
export const saltOf = (secret: Secret | undefined): string => secret?.metadata.uid ?? '';
