import { digest, own, Secret, secretValue } from '@plinth/api-kubernetes';
import type { Result } from '@plinth/conditions';
import { NOT_IN_OSLO_VALUE } from './config/oslo';
import { absent, invalidSecret } from './outcomes';

/** What a password has to pass through. */
export type Carrier = 'environment' | 'database' | 'configuration';

const CANNOT_CARRY: Record<Carrier, { pattern: RegExp; why: string; remedy?: string }> = {
  environment: { pattern: /\0/u, why: 'an environment variable cannot carry' },
  configuration: { pattern: NOT_IN_OSLO_VALUE, why: 'oslo.config cannot carry' },
  // PyMySQL sends a password as Latin-1, which would not match what a UTF-8 client gave the server.
  database: { pattern: /[^ -~]/u, why: 'the database driver cannot carry', remedy: 'use printable ASCII' },
};

const GLOSSES = new Map([
  ['\n', ' (a line break)'],
  ['\\$', ' (a backslash) before a dollar sign'],
]);

/** Whether the value under `key` is UTF-8. */
export const isText = (secret: Secret, key: string): boolean =>
  Buffer.from(secretValue(secret, key) ?? '').equals(Buffer.from(own(secret.data, key) ?? '', 'base64'));

/** A Secret's value, or why it cannot be used. The outcome names a character, and never the value. */
export function readValue(
  name: string,
  secret: Secret | undefined,
  key: string,
  carrier: Carrier,
): Result<string> {
  if (!secret) return { problem: absent(Secret, name, `create it with the key ${key}`) };
  const value = secretValue(secret, key);
  if (!value)
    return { problem: invalidSecret(name, `Secret ${name} has no value for the key ${key}`, 'add one') };
  if (!isText(secret, key))
    return { problem: invalidSecret(name, `${key} of Secret ${name} is not UTF-8 text`) };
  const { pattern, why, remedy } = CANNOT_CARRY[carrier];
  const [found = ''] = pattern.exec(value) ?? [];
  const code = found.codePointAt(0);
  if (code === undefined) return { value };
  const character = `U+${code.toString(16).toUpperCase().padStart(4, '0')}${GLOSSES.get(found) ?? ''}`;
  const cause = `${key} of Secret ${name} contains the character ${character}, which ${why}`;
  return { problem: invalidSecret(name, cause, remedy) };
}

/**
 * The salt for a digest of a Secret's password. Its UID is random, and known only to those who may read the Secret,
 * so whoever sees the digest cannot test guesses against it.
 */
export const saltOf = (secret: Secret | undefined): string => secret?.metadata.uid ?? '';

/** Names one state of one key of a Secret, without its value or the UID that salts other digests. */
export const passwordVersionOf = (secret: Secret | undefined, key: string): string =>
  digest([secret?.metadata.uid, secret?.metadata.resourceVersion, key]).slice(0, 16);
