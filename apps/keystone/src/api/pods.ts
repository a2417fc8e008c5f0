import type { CronJob, Manifest, PodSpec } from '@plinth/api-kubernetes';
import {
  batchTemplate,
  environment,
  type JobSetting,
  type Mounts,
  ownedMetadata,
  type Urls,
} from '@plinth/openstack';
import type { Inputs } from './inputs';
import { adminOf, NAMES } from './profile';

export function bootstrapPod(inputs: Inputs, { podFor }: JobSetting, image: string, urls: Urls): PodSpec {
  const { user, project, region, passwordKey } = adminOf(inputs.api);
  const env = [
    ...environment({
      OS_BOOTSTRAP_USERNAME: user,
      OS_BOOTSTRAP_PROJECT_NAME: project,
      OS_BOOTSTRAP_SERVICE_NAME: 'keystone',
      OS_BOOTSTRAP_REGION_ID: region,
      OS_BOOTSTRAP_INTERNAL_URL: urls.internal,
      OS_BOOTSTRAP_PUBLIC_URL: urls.public,
      // The administrator's password is the Secret's. It must not expire, nor must setting it lock the user.
      OS_SECURITY_COMPLIANCE__CHANGE_PASSWORD_UPON_FIRST_USE: 'false',
      OS_SECURITY_COMPLIANCE__PASSWORD_EXPIRES_DAYS: '',
      OS_SECURITY_COMPLIANCE__LOCKOUT_FAILURE_ATTEMPTS: '',
    }),
    {
      name: 'OS_BOOTSTRAP_PASSWORD',
      valueFrom: { secretKeyRef: { name: inputs.api.spec.secret, key: passwordKey } },
    },
  ];
  return podFor(NAMES.bootstrap, image, ['manage', 'bootstrap'], {
    asleep: inputs.api.spec.debug?.bootstrap,
    env,
  });
}

export function renderCronJob(inputs: Inputs, { podFor }: JobSetting, image: string): Manifest<CronJob> {
  const { trustFlushArgs, trustFlushSchedule, trustFlushSuspend, debug } = inputs.api.spec;
  const args = ['manage', 'trust_flush', ...trustFlushArgs.split(/\s+/).filter(Boolean)];
  const template = batchTemplate(
    inputs.subject,
    podFor(NAMES.cronJob, image, args, { asleep: debug?.service }),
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

export function extraMounts(api: Inputs['api']): Mounts[] {
  return api.spec.extraMounts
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
