// The Secrets of a KeystoneApplicationCredential: one for each credential, and a pending one while the next is issued.
import {
  type ApplicationCredentialWithDefaults,
  CREDENTIAL_KEYS,
  isConsumerFinalizer,
} from '@plinth/api-keystone';
import {
  annotationOf,
  controllerOf,
  finalizersOf,
  isControlledBy,
  type KubeObject,
  labelOf,
  type Labels,
  type Manifest,
  mergeMetadata,
  Secret,
  secretData,
  secretValue,
} from '@plinth/api-kubernetes';
import { beside, childMetadata, type Reader, update, type Write } from '@plinth/runtime';
import { objectHash } from './object-hash';

/** It keeps a Secret until its credential is revoked. */
export const PROTECTION = 'openstack.org/ac-secret-protection';

const SERVICE_LABEL = 'application-credential-service';
const USER_ID = 'plinth.internal/user-id';
const SECURITY_HASH = 'plinth.internal/security-hash';
/** The key of the pending Secret that holds the credential's name in Keystone. */
const NAME_KEY = 'AC_NAME';

/** Whose a credential is, and what it may do. The original's Secrets say neither. */
export interface Terms {
  readonly userId: string | undefined;
  readonly securityHash: string | undefined;
}

export const termsOf = (secret: Secret): Terms => ({
  userId: annotationOf(secret, USER_ID),
  securityHash: annotationOf(secret, SECURITY_HASH),
});

export const securityHashOf = ({ spec }: ApplicationCredentialWithDefaults): string =>
  objectHash({
    Roles: spec.roles,
    AccessRules: spec.accessRules?.length
      ? spec.accessRules.map(({ service, path, method }) => ({ service, path, method }))
      : null,
    Unrestricted: spec.unrestricted,
  });

const serviceOf = ({ metadata }: KubeObject) => metadata.name.replace(/^ac-/, '');

const labelsOf = (credential: KubeObject): Labels => ({
  'application-credentials': 'true',
  [SERVICE_LABEL]: serviceOf(credential),
});

const metadataOf = (credential: KubeObject, name: string, annotations?: Labels) => ({
  ...childMetadata(credential, name, labelsOf(credential)),
  annotations,
  finalizers: [PROTECTION],
});

export const pendingNameOf = ({ metadata }: KubeObject): string => `${metadata.name}-pending-credential`;

/** The original's name has five characters of the id. Where that is taken, the whole id tells the two apart. */
export const secretNamesFor = (credential: KubeObject, id: string): [string, string] => [
  `ac-${serviceOf(credential)}-${id.slice(0, 5)}-secret`,
  `ac-${serviceOf(credential)}-${id}-secret`,
];

export const idIn = (secret: Secret): string => secretValue(secret, CREDENTIAL_KEYS.id) ?? '';
export const keyIn = (secret: Secret): string => secretValue(secret, CREDENTIAL_KEYS.secret) ?? '';
export const nameIn = (pending: Secret): string => secretValue(pending, NAME_KEY) ?? '';

export const consumersOf = (secret: Secret): string[] => finalizersOf(secret).filter(isConsumerFinalizer);

const isOwn = (credential: KubeObject, secret: Secret) =>
  controllerOf(secret)
    ? isControlledBy(secret, credential)
    : labelOf(secret, SERVICE_LABEL) === serviceOf(credential);

/** The original's earliest Secrets lack a label, and only the status names them. */
export async function gatherSecrets(credential: ApplicationCredentialWithDefaults, read: Reader) {
  const { metadata, status } = credential;
  const pendingName = pendingNameOf(credential);
  const found = await Promise.all([
    read.list(Secret, { namespace: metadata.namespace, labels: labelsOf(credential) }),
    ...[status?.secretName, status?.previousSecretName].map((name) =>
      read.get(Secret, beside(credential, name)),
    ),
  ]);
  const own = found.flat().flatMap((secret) => (secret && isOwn(credential, secret) ? secret : []));
  const byName = new Map(own.map((secret) => [secret.metadata.name, secret]));
  return {
    pending: byName.get(pendingName),
    secrets: [...byName.values()].filter((secret) => idIn(secret) !== ''),
    isPendingNameTaken:
      !byName.has(pendingName) && (await read.get(Secret, beside(credential, pendingName))) !== undefined,
  };
}

/** It is stored before Keystone is asked, so that a credential whose reply is lost can still be found and used. */
export function renderPending(
  credential: ApplicationCredentialWithDefaults,
  userId: string,
  random: Uint8Array,
): Manifest<Secret> {
  const bytes = Buffer.from(random);
  const annotations = { [USER_ID]: userId, [SECURITY_HASH]: securityHashOf(credential) };
  return {
    metadata: metadataOf(credential, pendingNameOf(credential), annotations),
    immutable: true,
    data: secretData({
      [NAME_KEY]: `${credential.metadata.name}-${bytes.subarray(0, 6).toString('hex')}`,
      [CREDENTIAL_KEYS.secret]: bytes.subarray(6).toString('base64url'),
    }),
  };
}

/** Six for the name and 32 for the secret, which then fits the 54 characters that Keystone hashes. */
export const RANDOM_BYTES = 38;

export function renderIssued(
  credential: KubeObject,
  name: string,
  id: string,
  pending: Secret,
): Manifest<Secret> {
  const { userId = '', securityHash = '' } = termsOf(pending);
  return {
    metadata: metadataOf(credential, name, { [USER_ID]: userId, [SECURITY_HASH]: securityHash }),
    immutable: true,
    data: secretData({ [CREDENTIAL_KEYS.id]: id, [CREDENTIAL_KEYS.secret]: keyIn(pending) }),
  };
}

/** Gives a Secret back the owner and the finalizer that a restore or an orphaning delete has taken. */
export const adopt = (credential: KubeObject, secret: Secret): Write =>
  update(
    Secret,
    { ...secret, metadata: mergeMetadata(secret.metadata, metadataOf(credential, secret.metadata.name)) },
    secret,
  );
