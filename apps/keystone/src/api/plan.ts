import { CronJob } from '@plinth/api-kubernetes';
import { done } from '@plinth/conditions';
import {
  checkAttachments,
  checkTls,
  ensure,
  type JobSetting,
  planConfig,
  planJob,
  planRbac,
  planRelease,
  planRollout,
  planSchemaSync,
  rivalry,
  saltOf,
  type ServiceFacts,
  servingAmong,
  type Urls,
} from '@plinth/openstack';
import { inOrder, type Plan, type Step } from '@plinth/runtime';
import { planCredentialKeys } from '../keys/credential-plan';
import { requestOn } from '../keys/credentials';
import { type KeyWork, planKeys } from '../keys/plan';
import { checkAdministrator } from './administrator';
import { releaseCaches } from './cache';
import { mayKeepKeys } from './check-input';
import { planClouds } from './clouds';
import { configure } from './configure';
import { planExposure } from './expose';
import { planExternal } from './external';
import type { Inputs } from './gather';
import { releaseBus } from './notifications';
import { bootstrapPod, dbSyncPod, extraMounts, jobPod, mountsFor, renderCronJob } from './pods';
import { isOlderStyle, NAMES } from './profile';
import { signOfSchema } from './restore';

export interface ApiPlan extends Plan {
  /** Absent for an object that runs no Keystone. */
  readonly facts?: ServiceFacts & { readonly urls: Urls };
  readonly externalUrls?: Urls;
}

const stepIf = (id: string, work: Omit<Step, 'id'> | undefined): Step[] => (work ? [{ id, ...work }] : []);

/** A step's id is the type of its condition. */
export function plan(inputs: Inputs): ApiPlan {
  const { api, subject, apiPods, pods, now } = inputs;
  const rival = rivalry(api, servingAmong(inputs.apis));
  if (rival) return { steps: [{ id: 'InputReady', outcome: rival }] };
  if (api.spec.externalKeystoneAPI) return planExternal(inputs);

  const exposure = planExposure(inputs);
  const config = configure(inputs, exposure.urls);
  const { password, files, inputHash, secrets } = config;
  const { database, account, connection } = config.database;
  const keys: KeyWork = mayKeepKeys(inputs, config.isSpecValid)
    ? planKeys({ api, keys: inputs.keys, apiPods, signOfSchema: signOfSchema(inputs), now })
    : { outcome: done };

  const mounts = mountsFor(inputs, files);
  const jobs: JobSetting = {
    podFor: (name, image, args) => jobPod(inputs, { image, mounts }, { name, args }),
    config: inputHash,
    secrets,
  };
  const release = planRelease(inputs, jobs);
  const software = { image: release.image, mounts };
  const schema = planSchemaSync(inputs, jobs, release, { pod: dbSyncPod(inputs, software), connection });
  // Bootstrap also resets the administrator's password, and adds a new release's default roles.
  const bootstrapRun = {
    name: NAMES.bootstrap,
    key: 'bootstrap',
    pod: bootstrapPod(inputs, software, exposure.urls),
    inputs: [connection, password],
    salt: saltOf(inputs.secret),
    release: release.release,
    config: inputHash,
  };
  const bootstrap = planJob(subject, bootstrapRun, { job: inputs.bootstrap, pods, secrets });
  const rollout = planRollout(inputs, {
    container: 'keystone-api',
    image: release.image,
    mounts: [mounts, ...extraMounts(inputs), config.realms.mounts],
    inputHash,
    secrets,
    asleep: api.spec.debug?.service,
    releases: [...releaseCaches(inputs, 'unused'), ...releaseBus(inputs, 'unused')],
  });
  const credentials = planCredentialKeys(inputs, jobs, release.image);
  const isRotating =
    requestOn(api) !== '' || credentials.outcome.kind !== 'ready' || credentials.writes?.length;

  const sequence: Step[] = [
    { id: 'InputReady', outcome: config.input },
    { id: 'DBReady', ...database },
    // The backup that brings lost keys brings the account too.
    ...stepIf(
      'MariaDBAccountReady',
      account && { ...account, needs: inputs.database.account ? [] : ['ServiceConfigReady/keys'] },
    ),
    ...stepIf('RabbitMqTransportURLReady', config.notifications.work),
    { id: 'MemcachedReady', ...config.cache },
    { id: 'TLSInputReady', outcome: checkTls(subject, inputs.tls) },
    { id: 'ServiceConfigReady/templates', outcome: config.templates },
    {
      id: 'ServiceConfigReady',
      ...planConfig(subject, inputs.config, files, config.scripts),
      needs: ['ServiceConfigReady/keys'],
    },
    { id: 'NetworkAttachmentsReady', outcome: checkAttachments(inputs.scheduling) },
    ...planRbac(subject, inputs.rbac),
    // Before the Deployment, so that new pods never meet an old schema.
    ...schema.sequence,
    { id: isOlderStyle(api) ? 'ExposeServiceReady' : 'CreateServiceReady', ...exposure },
    { id: 'BootstrapReady/administrator', outcome: checkAdministrator(inputs) },
    { id: 'BootstrapReady', ...bootstrap },
    ...rollout.sequence,
  ];
  const steps: Step[] = [
    // Apart from the sequence, so that a database or a cache that is down does not stop rotation.
    { id: 'ServiceConfigReady/keys', ...keys },
    ...inOrder(sequence),
    {
      id: 'CronJobReady',
      needs: ['BootstrapReady'],
      ...ensure(subject, CronJob, renderCronJob(inputs, software), inputs.cronJob),
    },
    // Only once Keystone has the password.
    {
      id: 'BootstrapReady/clouds',
      needs: ['BootstrapReady'],
      ...(bootstrap.outcome.kind === 'ready'
        ? planClouds(inputs, exposure.urls.public, password)
        : { outcome: done }),
    },
    ...rollout.afterwards,
    ...release.afterwards,
    // Not while pods come and go, nor on a schema between two releases.
    ...(isRotating
      ? [
          {
            id: 'CredentialKeysReady',
            needs: ['DeploymentReady', ...(release.status?.step ? ['ReleaseReady'] : [])],
            ...credentials,
          },
        ]
      : []),
  ];
  const [wakeAt] = [keys.wakeAt, credentials.wakeAt].flatMap((time) => time ?? []).sort((a, b) => +a - +b);
  return {
    steps,
    wakeAt,
    irreversible: release.irreversible,
    facts: {
      inputHash,
      jobs: [schema.job, { key: 'bootstrap', hash: bootstrap.hash, step: 'BootstrapReady' }],
      release: release.status,
      urls: exposure.urls,
      databaseHostname: connection.host,
      attachments: rollout.attachments,
    },
  };
}
