import type { KeystoneApiWithDefaults } from '@plinth/api-keystone';
import { type Job, type Pod, type PodSpec, Secret, secretData, secretValue } from '@plinth/api-kubernetes';
import { done, listSome, waiting } from '@plinth/conditions';
import { cancelJob, type JobSetting, planJob, type Subject } from '@plinth/openstack';
import { update } from '@plinth/runtime';
import { NAMES } from '../api/profile';
import { askAgainAt, describeBehind } from './ask';
import {
  afterMove,
  CREDENTIAL_SLOTS,
  credentialKeysIn,
  dueMove,
  type Move,
  nextMove,
  requestOn,
  ROTATE_CREDENTIALS,
} from './credentials';
import type { KeyInputs } from './gather';
import { CREDENTIAL_REVISION } from './mounts';
import type { KeyWork } from './plan';
import { keySource } from './ring';

export interface Rotation {
  readonly api: KeystoneApiWithDefaults;
  readonly subject: Subject;
  readonly keys: KeyInputs;
  readonly credentialJob: Job | undefined;
  readonly pods: readonly Pod[];
  readonly now: Date;
}

// The kubelet may mount an older version of the Secret in a new pod, so the Job first checks that it has the current keys.
const WITH_REVISION = `grep -qxF "$1" "$0" || { echo 'The current keys have not reached this pod' >&2; exit 1; }; shift; exec "$@"`;

const holding = (revision: string, pod: PodSpec): PodSpec => ({
  ...pod,
  containers: pod.containers.map(({ command = [], ...container }) => ({
    ...container,
    command: ['/bin/sh', '-c', WITH_REVISION, CREDENTIAL_REVISION.file, revision, ...command],
  })),
});

/** Each move waits until every pod has the stored keys. Every move but a promotion also waits for a migration. */
export function planCredentialKeys(rotation: Rotation, setting: JobSetting, image: string): KeyWork {
  const { subject, keys, credentialJob: job, pods, now } = rotation;
  const { secret, behindOnCredentials: behind } = keys;
  const move = secret && dueMove(rotation.api, secret);
  if (!move) return { writes: job ? cancelJob(subject, job, pods) : [], outcome: done };

  const revision = secretValue(secret, CREDENTIAL_REVISION.key);
  if (revision === undefined) return storing(secret, now, {});
  if (behind.length > 0) {
    const outcome = waiting('RotatingKeys', `waiting for ${listSome(behind.map(describeBehind), 3)}`);
    return { outcome, wakeAt: askAgainAt(behind, now) };
  }
  if (move !== 'promote') {
    const name = NAMES.credentialMigrate;
    const pod = holding(revision, setting.podFor(name, image, ['manage', 'credential_migrate']));
    const { writes, outcome } = planJob(
      subject,
      { name, pod, inputs: requestOn(subject.owner), config: setting.config },
      { ...setting, job, pods },
    );
    const running = waiting('RotatingKeys', `Job ${name} is encrypting the credentials again`);
    if (outcome.kind !== 'ready') return { writes, outcome: outcome.cause ? outcome : running };
  }
  return make(move, rotation, secret);
}

function make(move: Move, { subject, keys, now }: Rotation, secret: Secret): KeyWork {
  const next = afterMove(credentialKeysIn(secret), move, keySource(keys.credentialRandom));
  const values = Object.fromEntries(CREDENTIAL_SLOTS.map((slot, index) => [slot, next[index] ?? '']));
  // The request is recorded at the promotion, so a later request causes another rotation.
  const taken = move === 'promote' ? { [ROTATE_CREDENTIALS]: requestOn(subject.owner) } : undefined;
  const message = `Rotated the credential keys; back up Secret ${NAMES.keys} again`;
  return {
    ...storing(secret, now, values, taken),
    notice: move === 'restage' ? { reason: 'CredentialKeysRotated', message } : undefined,
  };
}

function storing(
  secret: Secret,
  now: Date,
  values: Record<string, string>,
  annotations?: Record<string, string>,
): KeyWork {
  const changed = {
    metadata: { ...secret.metadata, annotations: { ...secret.metadata.annotations, ...annotations } },
    data: { ...secret.data, ...secretData({ ...values, [CREDENTIAL_REVISION.key]: now.toISOString() }) },
  };
  return { writes: [update(Secret, changed, secret)], outcome: waiting('RotatingKeys', '') };
}

/** The last request whose rotation is complete. */
export const servedRequest = ({ secret }: KeyInputs, before: string | undefined): string | undefined =>
  !secret || nextMove(credentialKeysIn(secret)) === 'restage' ? before : requestOn(secret) || before;
