import type { Vino } from '@plinth/api-vino';
import { postpone } from '../refusal';

/** An export without Secrets leaves the password out. */
export function credentialsOf({ spec }: Vino): Record<'username' | 'password', string> {
  const { username, password } = spec.bmcCredentials;
  return {
    username,
    password:
      password ??
      postpone(
        'spec.bmcCredentials has no password, so nothing is changed. Set spec.bmcCredentials.password',
      ),
  };
}
