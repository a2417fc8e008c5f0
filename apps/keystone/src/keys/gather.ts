import type { KeystoneApiWithDefaults } from '@plinth/api-keystone';
import { hasEnded, isRunning, isTerminating, type Pod, Secret, secretValue } from '@plinth/api-kubernetes';
import type { Sources } from '@plinth/runtime';
import { NAMES } from '../api/profile';
import { type Behind, checkRevision, type Reach } from './ask';
import { dueMove } from './credentials';
import { CREDENTIAL_REVISION, REVISION } from './mounts';
import { CREDENTIAL_KEYS, KEY_BYTES } from './ring';
import { keyCountOf, wantsChange } from './schedule';

export interface KeyInputs {
  readonly secret: Secret | undefined;
  /** The API pods that are not known to have the stored token keys. Only worked out while a change is wanted. */
  readonly behind: readonly Behind[];
  readonly behindOnCredentials: readonly Behind[];
  readonly random: Uint8Array;
  /** Apart from `random`, as no key may be in both sets. */
  readonly credentialRandom: Uint8Array;
}

/** Covers a difference between our clock and the API server's, and the time that a write takes. */
const CLOCK_MARGIN_MS = 60_000;
const NO_BYTES = new Uint8Array();

export async function gatherKeys(
  api: KeystoneApiWithDefaults,
  pods: readonly Pod[],
  reach: Reach,
  { read, now, randomBytes }: Sources,
): Promise<KeyInputs> {
  const secret = await read.get(Secret, { namespace: api.metadata.namespace, name: NAMES.keys });
  const needsKeys = !secret || wantsChange(api, secret, now);
  const [behind, behindOnCredentials] = await Promise.all([
    secret && needsKeys ? lackingTokenKeys(secret, pods, reach) : [],
    secret && dueMove(api, secret) ? lackingCredentialKeys(secret, pods, reach) : [],
  ]);
  const random = needsKeys
    ? randomBytes((keyCountOf(api) + CREDENTIAL_KEYS.length + 1) * KEY_BYTES)
    : NO_BYTES;
  return { secret, behind, behindOnCredentials, random, credentialRandom: randomBytes(KEY_BYTES) };
}

async function lackingTokenKeys(secret: Secret, pods: readonly Pod[], reach: Reach): Promise<Behind[]> {
  // A revision is the time of its write. Keys without one are as the original left them, when its pods were running too.
  const revision = secretValue(secret, REVISION.key);
  const check = async (pod: Pod): Promise<Behind[]> => {
    const { name, creationTimestamp = '' } = pod.metadata;
    const isOurs = pod.spec?.volumes?.some(({ projected }) =>
      projected?.sources?.some(({ secret }) => secret?.name === NAMES.keys),
    );
    if (revision === undefined) return isOurs ? [] : [{ pod: name }];
    if (Date.parse(creationTimestamp) > Date.parse(revision) + CLOCK_MARGIN_MS) return [];
    return checkRevision(pod, REVISION.path, revision, reach);
  };
  // A container that starts later reads the keys as they are then.
  return (await Promise.all(pods.filter(isRunning).map(check))).flat();
}

/** Unlike for token keys, a pod that is still starting has to answer too. */
async function lackingCredentialKeys(secret: Secret, pods: readonly Pod[], reach: Reach): Promise<Behind[]> {
  const revision = secretValue(secret, CREDENTIAL_REVISION.key);
  if (revision === undefined) return [];
  const answers = pods
    .filter((pod) => isRunning(pod) || !(hasEnded(pod) || isTerminating(pod)))
    .map((pod) => checkRevision(pod, CREDENTIAL_REVISION.path, revision, reach));
  return (await Promise.all(answers)).flat();
}
