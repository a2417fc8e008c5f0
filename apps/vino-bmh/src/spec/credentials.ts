import { scryptSync } from 'node:crypto';
import { type Secret, secretValue } from '@plinth/api-kubernetes';
import { CREDENTIAL_HASH, type Vino } from '@plinth/api-vino';
import { type Result, waiting } from '@plinth/conditions';
import { LRUCache } from 'lru-cache';

export type Credentials = Record<'username' | 'password', string>;

export const credentialsIn = (secret: Secret): Credentials => ({
  username: secretValue(secret, 'username') ?? '',
  password: secretValue(secret, 'password') ?? '',
});

/** Each plan needs the hashes, which would otherwise take most of its time. */
const hashes = new LRUCache<string, string>({ max: 1000 });

/** Salted and slow, for objects that more people may read than a Secret. */
export function slowHash(text: string, salt: string): string {
  const { bytes, cost } = CREDENTIAL_HASH;
  const hash = hashes.get(salt + text) ?? scryptSync(text, salt, bytes, { cost }).toString('hex');
  hashes.set(salt + text, hash);
  return hash;
}

/** An export without Secrets leaves the password out. */
export function credentialsOf({ spec }: Vino): Result<Credentials> {
  const { username, password } = spec.bmcCredentials;
  if (password !== undefined) return { value: { username, password } };
  const field = 'spec.bmcCredentials.password';
  const cause = 'spec.bmcCredentials has no password, so nothing is changed';
  return { problem: waiting('PasswordMissing', cause, { remedy: `set ${field}`, field }) };
}
