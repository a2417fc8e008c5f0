import { nameOf, own, type Secret, secretValue } from '@plinth/api-kubernetes';
import { awaiting, type Outcome, type Result, stalled } from '@plinth/conditions';
import { missing } from '../common/status';
import type { HostSet, SetInputs } from '../hosts/set';

/** How people get into a machine. */
export interface Access {
  readonly authorizedKeys: readonly string[];
  readonly rootPassword: string | undefined;
}

const PASSWORD_KEY = 'NodeRootPassword';

export const missingSshSecret = (name: string): Outcome =>
  missing('DeploymentSecretMissing', 'Secret', name, 'deploymentSSHSecret');

/** `absentPassword` is the reason to give, on which the two kinds of set differ. */
export function accessOf(
  { set, sshSecret, passwordSecret }: SetInputs<HostSet>,
  absentPassword: string,
): Result<Access> {
  if (!sshSecret) return { problem: missingSshSecret(set.spec.deploymentSSHSecret) };
  const authorizedKeys = (secretValue(sshSecret, 'authorized_keys') ?? '')
    .split(/[\r\n]/)
    .map((line) => line.trim())
    .filter((line) => line !== '' && !line.startsWith('#'));
  if (authorizedKeys.length === 0) {
    const cause = `${nameOf(sshSecret)} has no key in authorized_keys`;
    return {
      problem: stalled('DeploymentSecretMissing', cause, { remedy: 'add one', awaited: awaiting(sshSecret) }),
    };
  }

  if (!set.spec.passwordSecret) return { value: { authorizedKeys, rootPassword: undefined } };
  if (!passwordSecret)
    return { problem: missing(absentPassword, 'Secret', set.spec.passwordSecret, 'passwordSecret') };
  const { value: rootPassword, problem } = rootPasswordIn(passwordSecret);
  return problem ? { problem } : { value: { authorizedKeys, rootPassword } };
}

function rootPasswordIn(secret: Secret): Result<string> {
  // TextDecoder drops a byte order mark. The line break that `echo` adds could not be typed at a login prompt.
  const text = new TextDecoder().decode(Buffer.from(own(secret.data, PASSWORD_KEY) ?? '', 'base64'));
  const value = text.replace(/\r?\n$/, '');
  const refuse = (fault: string, remedy: string) => ({
    problem: stalled('PasswordSecretError', `${PASSWORD_KEY} in ${nameOf(secret)} ${fault}`, {
      remedy,
      awaited: awaiting(secret),
    }),
  });
  if (value === '') return refuse('is missing or empty', 'set it, or clear passwordSecret');
  if (/[\p{Cc}\ufffd]/u.test(value)) return refuse('is not one line of UTF-8 text', 'change it');
  if (value === 'R' || value === 'RANDOM')
    return refuse('is a word that cloud-init replaces by a random password', 'change it');
  return { value };
}
