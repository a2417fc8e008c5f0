import type { CronJob, EnvVar, Manifest, PodSpec } from '@plinth/api-kubernetes';
import {
  batchTemplate,
  commonMounts,
  environment,
  type Files,
  givingUpOn,
  joinMounts,
  launch,
  type Mounts,
  ownedMetadata,
  podSpec,
  SLEEP,
  type Urls,
} from '@plinth/openstack';
import { keyMounts } from '../keys/mounts';
import { ringIn } from '../keys/ring';
import { keyCountOf } from '../keys/schedule';
import type { Inputs } from './gather';
import { adminOf, NAMES } from './profile';

/** What every pod mounts. */
export const mountsFor = ({ api, subject, keys }: Inputs, files: Files): Mounts =>
  joinMounts(
    commonMounts(subject, files),
    keyMounts(Math.max(keyCountOf(api), keys.secret ? ringIn(keys.secret).length : 0)),
  );

/** What the pods of Jobs run, and what they mount. */
export interface Software {
  readonly image: string;
  readonly mounts: Mounts;
}

export function jobPod(
  inputs: Inputs,
  { image, mounts }: Software,
  container: { name: string; args: readonly string[]; asleep?: boolean; env?: EnvVar[] },
): PodSpec {
  const { name, args, asleep, env = [] } = container;
  const command = asleep ? SLEEP : launch(inputs.subject, ...args);
  return podSpec(inputs.subject, { name, image, command, env: [...givingUpOn('database'), ...env] }, mounts);
}

export const dbSyncPod = (inputs: Inputs, software: Software): PodSpec =>
  jobPod(inputs, software, {
    name: NAMES.dbSync,
    args: ['manage', 'db_sync'],
    asleep: inputs.api.spec.debug?.dbSync,
  });

export function bootstrapPod(inputs: Inputs, software: Software, urls: Urls): PodSpec {
  const { user, project, region, passwordKey } = adminOf(inputs.api);
  const env = [
    ...environment({
      OS_BOOTSTRAP_USERNAME: user,
      OS_BOOTSTRAP_PROJECT_NAME: project,
      OS_BOOTSTRAP_SERVICE_NAME: 'keystone',
      OS_BOOTSTRAP_REGION_ID: region,
      OS_BOOTSTRAP_INTERNAL_URL: urls.internal,
      OS_BOOTSTRAP_PUBLIC_URL: urls.public,
    }),
    {
      name: 'OS_BOOTSTRAP_PASSWORD',
      valueFrom: { secretKeyRef: { name: inputs.api.spec.secret, key: passwordKey } },
    },
  ];
  return jobPod(inputs, software, {
    name: NAMES.bootstrap,
    args: ['manage', 'bootstrap'],
    asleep: inputs.api.spec.debug?.bootstrap,
    env,
  });
}

export function renderCronJob(inputs: Inputs, software: Software): Manifest<CronJob> {
  const {
    trustFlushArgs = '',
    trustFlushSchedule = '1 * * * *',
    trustFlushSuspend = false,
    debug,
  } = inputs.api.spec;
  const args = ['manage', 'trust_flush', ...trustFlushArgs.split(/\s+/).filter(Boolean)];
  const template = batchTemplate(
    inputs.subject,
    jobPod(inputs, software, { name: NAMES.cronJob, args, asleep: debug?.service }),
    'Never',
  );
  return {
    metadata: ownedMetadata(inputs.subject, NAMES.cronJob),
    spec: {
      schedule: trustFlushSchedule,
      suspend: trustFlushSuspend,
      concurrencyPolicy: 'Forbid',
      jobTemplate: { spec: { template } },
    },
  };
}

export function extraMounts({ api }: Inputs): Mounts[] {
  return (api.spec.extraMounts ?? [])
    .flatMap(({ extraVol }) => extraVol)
    .filter(
      ({ propagation = [] }) =>
        propagation.length === 0 || propagation.some((target) => ['All', 'Keystone'].includes(target)),
    )
    .map(({ volumes, mounts }) => ({
      volumes: volumes.map(({ name = '', ...source }) => ({ name, ...source })),
      mounts,
    }));
}
