import { CronJob, digest } from '@plinth/api-kubernetes';
import { done, summarize } from '@plinth/conditions';
import {
  checkAttachments,
  checkTls,
  ensure,
  isOutcome,
  planConfig,
  planDatabase,
  planJob,
  planRbac,
  planRollout,
  readValue,
  rivalry,
  type ServiceFacts,
  servingAmong,
  textOf,
  tlsContent,
  type Urls,
} from '@plinth/openstack';
import { inOrder, type Plan, type Step } from '@plinth/runtime';
import { type KeyWork, planKeys } from '../keys/plan';
import { keyCountOf } from '../keys/schedule';
import { planCache, releaseCaches } from './cache';
import { specProblems } from './check-input';
import { planClouds } from './clouds';
import { renderConfig, renderScripts } from './config';
import { planExposure } from './expose';
import type { Inputs } from './gather';
import { apiMounts, bootstrapPod, dbSyncPod, renderCronJob } from './pods';
import { adminOf, isOlderStyle, NAMES } from './profile';

export interface ApiPlan extends Plan {
  /** Absent for an object that does not serve. */
  readonly facts?: ServiceFacts & { readonly urls: Urls };
}

/** A step's id is the type of its condition. */
export function plan(inputs: Inputs): ApiPlan {
  const rival = rivalry(inputs.api, servingAmong(inputs.apis));
  if (rival) return { steps: [{ id: 'InputReady', outcome: rival }] };

  const { api, subject, apiPods, pods, now } = inputs;
  const given = readValue(api.spec.secret, inputs.secret, adminOf(api).passwordKey, 'environment');
  const password = textOf(given);
  const { input, database, account, connection } = planDatabase(subject, inputs.database);
  const secrets = [password, connection.password];
  const cache = planCache(inputs);
  const [files, scripts] = [
    renderConfig(inputs, connection, cache.options, keyCountOf(api)),
    renderScripts(inputs),
  ];
  // Neither the keys nor their number: pods follow those without a restart.
  const inputHash = digest([
    password,
    renderConfig(inputs, connection, cache.options),
    scripts,
    tlsContent(inputs.tls),
  ]);

  const hasServed = api.status?.hash?.bootstrap !== undefined || inputs.deployment !== undefined;
  const problems = specProblems(inputs);
  const keys: KeyWork =
    problems.length > 0 ? { outcome: done } : planKeys({ api, keys: inputs.keys, apiPods, hasServed, now });
  const exposure = planExposure(inputs);
  const dbSync = planJob(
    subject,
    {
      name: NAMES.dbSync,
      key: 'dbsync',
      pod: dbSyncPod(inputs, files),
      inputs: connection,
      config: inputHash,
    },
    { job: inputs.dbSync, pods, secrets },
  );
  // Bootstrap also resets the administrator's password.
  const bootstrapRun = {
    name: NAMES.bootstrap,
    key: 'bootstrap',
    pod: bootstrapPod(inputs, files, exposure.urls),
    inputs: [connection, password],
    config: inputHash,
  };
  const bootstrap = planJob(subject, bootstrapRun, { job: inputs.bootstrap, pods, secrets });
  const rollout = planRollout(inputs, {
    container: 'keystone-api',
    mounts: apiMounts(inputs, files),
    inputHash,
    secrets,
    asleep: api.spec.debug?.service,
    releases: releaseCaches(inputs, 'unused'),
  });

  const sequence: Step[] = [
    { id: 'InputReady', outcome: summarize([...problems, ...(isOutcome(given) ? [given] : []), input]) },
    { id: 'DBReady', ...database },
    ...(account ? [{ id: 'MariaDBAccountReady', ...account }] : []),
    { id: 'MemcachedReady', ...cache },
    { id: 'TLSInputReady', outcome: checkTls(subject, inputs.tls) },
    {
      id: 'ServiceConfigReady',
      ...planConfig(subject, inputs.config, files, scripts),
      needs: ['ServiceConfigReady/keys'],
    },
    { id: 'NetworkAttachmentsReady', outcome: checkAttachments(inputs.scheduling) },
    ...planRbac(subject, inputs.rbac),
    // Before the Deployment, so that new pods never meet an old schema.
    { id: 'DBSyncReady', ...dbSync },
    { id: isOlderStyle(api) ? 'ExposeServiceReady' : 'CreateServiceReady', ...exposure },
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
      ...ensure(subject, CronJob, renderCronJob(inputs, files), inputs.cronJob),
    },
    // Only once Keystone has the password.
    {
      id: 'BootstrapReady/clouds',
      needs: ['BootstrapReady'],
      ...planClouds(inputs, exposure.urls.public, password),
    },
    ...rollout.afterwards,
  ];
  const jobs = [
    { key: 'dbsync', hash: dbSync.hash, step: 'DBSyncReady' },
    { key: 'bootstrap', hash: bootstrap.hash, step: 'BootstrapReady' },
  ];
  return {
    steps,
    wakeAt: keys.wakeAt,
    facts: {
      inputHash,
      jobs,
      urls: exposure.urls,
      databaseHostname: connection.host,
      attachments: rollout.attachments,
    },
  };
}
