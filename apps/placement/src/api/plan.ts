import { digest } from '@plinth/api-kubernetes';
import { done, summarize } from '@plinth/conditions';
import {
  checkAttachments,
  checkTls,
  commonMounts,
  givingUpOn,
  launch,
  planConfig,
  planDatabase,
  planJob,
  planRbac,
  planRollout,
  planServices,
  podSpec,
  releaseDatabase,
  releaseTopologies,
  rivalry,
  selectorOf,
  type ServiceFacts,
  tlsContent,
} from '@plinth/openstack';
import { inOrder, type Plan, type Step } from '@plinth/runtime';
import { specProblems } from './check-input';
import { DATABASE_SECTION, renderConfig, renderScripts } from './config';
import type { Inputs } from './gather';
import { checkKeystone, loginOf } from './identity';
import { planRegistration, releaseRegistration } from './register';

export interface ApiPlan extends Plan {
  /** Absent where nothing could be rendered. */
  readonly facts?: ServiceFacts;
}

/** A step's id is the type of its condition. */
export function plan(inputs: Inputs): ApiPlan {
  const { api, subject, names, image, pods } = inputs;
  const refusal = rivalry(api, inputs.serving) ?? summarize(specProblems(inputs));
  if (refusal.kind !== 'ready') return { steps: [{ id: 'InputReady', outcome: refusal }] };

  const login = loginOf(inputs);
  const { input, database, account, connection } = planDatabase(subject, inputs.database);
  const secrets = [...login.secrets, connection.password];
  const [files, scripts] = [renderConfig(inputs, connection, login), renderScripts(inputs)];
  const inputHash = digest([files, scripts, tlsContent(inputs.tls)]);
  const mounts = commonMounts(subject, files);

  const migration = {
    name: names.dbSync,
    image,
    command: launch(subject, 'manage', 'db', 'sync'),
    env: givingUpOn(DATABASE_SECTION),
  };
  const dbSync = planJob(
    subject,
    {
      name: names.dbSync,
      key: 'dbsync',
      pod: podSpec(subject, migration, mounts),
      inputs: connection,
      config: inputHash,
    },
    { job: inputs.dbSync, pods, secrets },
  );
  const rollout = planRollout(inputs, {
    container: `${api.metadata.name}-api`,
    mounts: [mounts],
    inputHash,
    secrets,
    probes: api.spec.override?.probes,
  });

  const sequence: Step[] = [
    ...planRbac(subject, inputs.rbac),
    { id: 'InputReady', outcome: summarize([login.outcome, input]) },
    { id: 'DBReady', ...database },
    ...(account ? [{ id: 'MariaDBAccountReady', ...account }] : []),
    // Before the configuration, which turns TLS on: a running pod that restarts would find no certificate.
    { id: 'TLSInputReady', outcome: checkTls(subject, inputs.tls) },
    { id: 'ServiceConfigReady/keystone', outcome: checkKeystone(inputs) },
    { id: 'ServiceConfigReady', ...planConfig(subject, inputs.config, files, scripts) },
    {
      id: 'CreateServiceReady',
      ...planServices(subject, inputs.exposures, inputs.services, selectorOf(subject, inputs.deployment)),
    },
    // Before the Deployment, so that new pods never meet an old schema.
    { id: 'DBSyncReady', ...dbSync },
    { id: 'NetworkAttachmentsReady', outcome: checkAttachments(inputs.scheduling) },
    ...rollout.sequence,
  ];
  return {
    steps: [...inOrder(sequence), ...rollout.afterwards, ...planRegistration(inputs)],
    facts: {
      inputHash,
      jobs: [{ key: 'dbsync', hash: dbSync.hash, step: 'DBSyncReady' }],
      databaseHostname: connection.host,
      attachments: rollout.attachments,
    },
  };
}

/** The children go with their owner. The schema stays, and so does whatever the serving PlacementAPI holds. */
export function planTeardown(inputs: Inputs): ApiPlan {
  const { api, subject } = inputs;
  const shared = [...releaseDatabase(subject, inputs.database), ...releaseRegistration(inputs, 'all')];
  const writes = [
    ...releaseTopologies(subject, inputs.scheduling, 'all'),
    ...(rivalry(api, inputs.serving) ? [] : shared),
  ];
  return { steps: [{ id: 'DeletionReady', writes, outcome: done }] };
}
