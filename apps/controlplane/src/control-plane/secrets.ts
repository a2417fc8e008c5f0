import { ControlPlane, ownerSelector } from '@plinth/api-director';
import { annotationOf, nameOf, remembered, Secret, secretData, secretValue } from '@plinth/api-kubernetes';
import { awaiting, done, listSome, stalled } from '@plinth/conditions';
import { beside, createIfAbsent, type Reader, type RsaKey, type Step, update } from '@plinth/runtime';
import { disowned } from '../common/children';
import { CONTROLLERS, PASSWORDS_SECRET, SSH_SECRET } from '../common/names';
import { EMPTY_FILE, inspectFile, withParameters } from './password-file';
import { type Entropy, generateParameters } from './passwords';
import { authorizedKey, KEY_BITS, SSH_CONFIG } from './ssh-key';

// Neither Secret has an owner: the machines that were given these keys and passwords can outlive the control plane.

/** On a control plane whose Secrets have existed. One that is missing from then on has been lost. */
export const SECRETS_EXIST = 'plinth.internal/secrets-exist';

const FILE = 'tripleo-overcloud-passwords.yaml';

export interface LiveSecrets {
  readonly ssh: Secret | undefined;
  readonly passwords: Secret | undefined;
}

/** What the Secrets lack, newly made. */
export interface Fresh {
  readonly sshKey?: RsaKey;
  readonly parameters?: ReadonlyMap<string, unknown>;
}

export const readSecrets = async (plane: ControlPlane, read: Reader): Promise<LiveSecrets> => ({
  ssh: await read.get(Secret, beside(plane, SSH_SECRET)),
  passwords: await read.get(Secret, beside(plane, PASSWORDS_SECRET)),
});

const fileOf = (secret: Secret | undefined) => (secret ? (secretValue(secret, FILE) ?? '') : EMPTY_FILE);

const inspectStored = remembered((secret: Secret) => inspectFile(fileOf(secret)));
const inspect = (secret: Secret | undefined) => (secret ? inspectStored(secret) : inspectFile(EMPTY_FILE));

export async function generateMissing(
  plane: ControlPlane,
  { ssh, passwords }: LiveSecrets,
  entropy: Entropy,
): Promise<Fresh> {
  const isNew = annotationOf(plane, SECRETS_EXIST) === undefined;
  const file = passwords || isNew ? inspect(passwords) : { lacking: [] };
  return {
    sshKey: !ssh && isNew ? await entropy.generateRsaKey(KEY_BITS) : undefined,
    parameters: 'lacking' in file ? await generateParameters(file.lacking, entropy) : undefined,
  };
}

const lost = (name: string) =>
  stalled('GeneratedSecretLost', `Secret ${name} is gone, and hosts may depend on what it held`, {
    remedy: `restore it from a backup, or remove the annotation ${SECRETS_EXIST} to have a new one made`,
    awaited: { kind: Secret.kind, name },
  });

const metadataFor = (plane: ControlPlane, name: string) => ({
  ...beside(plane, name),
  labels: { ...ownerSelector(plane, CONTROLLERS.controlPlane), [name]: '' },
});

/** The original made the control plane own these Secrets. A refused one may be deleted, which must not delete them. */
export const disownSecrets = ({ ssh, passwords }: LiveSecrets): Step => ({
  id: 'secrets',
  writes: [ssh, passwords].flatMap((secret) =>
    secret ? update(Secret, { metadata: disowned(secret.metadata, ControlPlane) }, secret) : [],
  ),
  outcome: done,
});

export function planSshSecret(plane: ControlPlane, { ssh }: LiveSecrets, { sshKey }: Fresh): Step {
  const step = { id: 'ssh keys', outcome: done, failureReason: 'DeploymentSSHKeysSecretCreateOrUpdateError' };
  if (ssh)
    return { ...step, writes: [update(Secret, { metadata: disowned(ssh.metadata, ControlPlane) }, ssh)] };
  if (!sshKey) return { ...step, outcome: lost(SSH_SECRET) };
  const data = secretData({
    identity: sshKey.privateKey,
    authorized_keys: authorizedKey(sshKey),
    config: SSH_CONFIG,
  });
  return {
    ...step,
    writes: [createIfAbsent(Secret, { metadata: metadataFor(plane, SSH_SECRET), data }, ssh)],
    notice: { reason: 'SSHKeyGenerated', message: `Made Secret ${SSH_SECRET}; back it up` },
  };
}

export function planPasswords(
  plane: ControlPlane,
  { passwords }: LiveSecrets,
  { parameters = new Map() }: Fresh,
): Step {
  const step = { id: 'passwords', outcome: done, failureReason: 'TripleoPasswordsSecretCreateError' };
  if (!passwords && parameters.size === 0) return { ...step, outcome: lost(PASSWORDS_SECRET) };
  const text = fileOf(passwords);
  const file = inspect(passwords);
  if (passwords && 'fault' in file) {
    const cause = `${FILE} in ${nameOf(passwords)} ${file.fault}`;
    const remedy = 'correct it, as it is never overwritten';
    return {
      ...step,
      outcome: stalled('TripleoPasswordsSecretError', cause, { remedy, awaited: awaiting(passwords) }),
    };
  }

  const metadata = passwords
    ? disowned(passwords.metadata, ControlPlane)
    : metadataFor(plane, PASSWORDS_SECRET);
  if (parameters.size === 0) return { ...step, writes: [update(Secret, { metadata }, passwords)] };
  const data = { ...passwords?.data, ...secretData({ [FILE]: withParameters(text, parameters) }) };
  return {
    ...step,
    writes: [update(Secret, { metadata, data }, passwords)],
    notice: {
      reason: 'PasswordsGenerated',
      message: `Put ${listSome(parameters.keys())} into Secret ${PASSWORDS_SECRET}; back it up`,
    },
  };
}
