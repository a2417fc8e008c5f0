import type { Vino } from '@plinth/api-vino';
import { type Result, waiting } from '@plinth/conditions';

export type Credentials = Record<'username' | 'password', string>;

/** An export without Secrets leaves the password out. */
export function credentialsOf({ spec }: Vino): Result<Credentials> {
  const { username, password } = spec.bmcCredentials;
  if (password !== undefined) return { value: { username, password } };
  const field = 'spec.bmcCredentials.password';
  const cause = 'spec.bmcCredentials has no password, so nothing is changed';
  return { problem: waiting('PasswordMissing', cause, { remedy: `set ${field}`, field }) };
}
