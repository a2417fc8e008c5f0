import { CronJob, digest, isTerminating } from '@plinth/api-kubernetes';
import { done, summarize } from '@plinth/conditions';
import {
  attachedAddresses,
  checkAttachments,
  checkTls,
  ensure,
  isOutcome,
  networkAnnotations,
  planConfig,
  planDatabase,
  planDeployment,
  planJob,
  planRbac,
  planTopology,
  readValue,
  releaseTopologies,
  releaseUnusedDatabase,
  tlsContent,
} from '@plinth/openstack';
import { inOrder, type Plan, type Step } from '@plinth/runtime';
import { type KeyWork, planKeys } from '../keys/plan';
import { keyCountOf } from '../keys/schedule';
import { planCache, releaseCaches } from './cache';
import { rivalry, specProblems } from './check-input';
import { planClouds } from './clouds';
import { renderConfig, renderScripts } from './config';
import { planExposure, type Urls } from './expose';
import type { Inputs } from './gather';
import { apiPod, bootstrapPod, dbSyncPod, renderCronJob } from './pods';
import { adminOf, isOlderStyle, NAMES } from './profile';

/** What the status says once the step that it rests on is ready. */
export interface Facts {
  readonly hashes: { readonly input: string; readonly dbsync: string; readonly bootstrap: string };
  readonly urls: Urls;
  readonly databaseHostname: string;
  readonly attachments: Record<string, string[]> | undefined;
}

export interface ApiPlan extends Plan {
  /** Absent for an object that does not serve. */
  readonly facts?: Facts;
}

/** A step's id is the type of its condition. */
export function plan(inputs: Inputs): ApiPlan {
  const rival = rivalry(inputs);
  if (rival) return { steps: [{ id: 'InputReady', outcome: rival }] };

  const { api, subject, placement, apiPods, pods, now } = inputs;
  const given = readValue(api.spec.secret, inputs.secret, adminOf(api).passwordKey, 'environment');
  const password = isOutcome(given) ? '' : given;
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
  const topology = planTopology(subject, placement);
  const template = {
    name: NAMES.deployment,
    annotations: networkAnnotations(subject, placement),
    pod: apiPod(inputs, files, inputHash),
  };
  const attached = attachedAddresses(
    subject,
    placement,
    apiPods,
    inputs.deployment?.status?.readyReplicas ?? 0,
  );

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
    { id: 'NetworkAttachmentsReady', outcome: checkAttachments(placement) },
    ...planRbac(subject, inputs.rbac),
    // Before the Deployment, so that new pods never meet an old schema.
    { id: 'DBSyncReady', ...dbSync },
    { id: isOlderStyle(api) ? 'ExposeServiceReady' : 'CreateServiceReady', ...exposure },
    { id: 'BootstrapReady', ...bootstrap },
    ...(topology ? [{ id: 'TopologyReady', ...topology }] : []),
    { id: 'DeploymentReady', ...planDeployment(subject, template, { ...inputs, secrets }) },
  ];
  const unused = [
    ...releaseUnusedDatabase(subject, inputs.database),
    ...releaseCaches(inputs, 'unused'),
    ...releaseTopologies(subject, placement, 'unused'),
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
    {
      id: 'NetworkAttachmentsReady/addresses',
      needs: ['NetworkAttachmentsReady'],
      outcome: attached.outcome,
    },
    // Old pods use them until they are gone.
    {
      id: 'DeploymentReady/release',
      needs: ['DeploymentReady'],
      writes: apiPods.some(isTerminating) ? [] : unused,
      outcome: done,
    },
  ];
  const hashes = { input: inputHash, dbsync: dbSync.hash, bootstrap: bootstrap.hash };
  return {
    steps,
    wakeAt: keys.wakeAt,
    facts: {
      hashes,
      urls: exposure.urls,
      databaseHostname: connection.host,
      attachments: attached.addresses,
    },
  };
}
