import type { KeystoneApplicationCredential } from '@plinth/api-keystone';
import { reportSteps } from '@plinth/openstack';
import type { StepResult } from '@plinth/runtime';
import { CONNECTION_TEXTS } from '../catalog/connect';
import type { Inputs } from './gather';
import { CREDENTIAL_READY } from './plan';
import { expiryOf, isRecorded, issuedHashOf, rotationTimeOf } from './rotation';
import { idIn } from './secrets';

const TEXTS = new Map([
  ...CONNECTION_TEXTS,
  [
    CREDENTIAL_READY,
    {
      init: 'ApplicationCredential not yet created',
      waiting: 'ApplicationCredential waiting',
      ready: 'ApplicationCredential ready',
      error: 'ApplicationCredential error occurred:',
    },
  ],
]);

/** In whole seconds, as Kubernetes writes times. */
const timestamp = (ms: number) =>
  Number.isFinite(ms) ? new Date(ms).toISOString().replace(/\.\d+Z$/, 'Z') : undefined;

function credentialStatus({ credential, link }: Inputs): KeystoneApplicationCredential['status'] {
  const [current, previous] = link.catalog?.found.stored ?? [];
  if (!current) return {};
  const { status: before = {} } = credential;
  const { name, creationTimestamp } = current.secret.metadata;
  return {
    acID: idIn(current.secret),
    secretName: name,
    previousSecretName: previous?.secret.metadata.name,
    expiresAt: timestamp(expiryOf(credential, current)),
    rotationEligibleAt: timestamp(rotationTimeOf(credential, current)),
    securityHash: issuedHashOf(credential, current),
    ...(!isRecorded(credential, current) && {
      createdAt: creationTimestamp,
      lastRotated: before.acID ? creationTimestamp : undefined,
    }),
  };
}

export const report = (
  inputs: Inputs,
  results: readonly StepResult[],
  now: Date,
): KeystoneApplicationCredential['status'] => ({
  ...inputs.credential.status,
  ...reportSteps(inputs.credential, results, TEXTS, now),
  ...credentialStatus(inputs),
});
