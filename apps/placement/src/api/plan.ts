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
  planRbac,
  planRelease,
  planRollout,
  planSchemaSync,
  planServices,
  podSpec,
  releaseDatabase,
  releaseTopologies,
  rivalry,
  saltOf,
  selectorOf,
  type ServiceFacts,
  tlsContent,
} from '@plinth/openstack';
import { inOrder, type Plan, type Step } from '@plinth/runtime';
import { specProblems } from './check-input';
import { DATABASE_SECTION, renderConfig, renderScripts } from './config';
import type { Inputs } from './gather';
import { checkKeystone, loginOf } from './identity';
import { SYNC_SCHEMA } from './profile';
import { planRegistration, releaseRegistration } from './register';

export interface ApiPlan extends Plan {
  /** Absent where nothing could be rendered. */
  readonly facts?: ServiceFacts;
}

/** A step's id is the type of its condition. */
export function plan(inputs: Inputs): ApiPlan {
  const { api, subject, names } = inputs;
  const refusal = rivalry(api, inputs.serving) ?? summarize(specProblems(inputs));
  if (refusal.kind !== 'ready') return { steps: [{ id: 'InputReady', outcome: refusal }] };

  const login = loginOf(inputs);
  const { input, database, account, connection } = planDatabase(subject, inputs.database);
  const secrets = [...login.secrets, connection.password];
  const files = renderConfig(inputs, connection, login);
  const scripts = renderScripts(inputs);
  const inputHash = digest([saltOf(inputs.secret), files, scripts, tlsContent(inputs.tls)]);
  const mounts = commonMounts(subject, files);

  const podFor = (name: string, image: string, args: readonly string[]) =>
    podSpec(
      subject,
      { name, image, command: launch(subject, ...args), env: givingUpOn(DATABASE_SECTION) },
      mounts,
    );
  const jobs = { podFor, config: inputHash, secrets };
  const release = planRelease(inputs, jobs);
  const pod = podFor(names.dbSync, release.image, SYNC_SCHEMA);
  const schema = planSchemaSync(inputs, jobs, release, { pod, connection });
  const rollout = planRollout(inputs, {
    container: `${api.metadata.name}-api`,
    image: release.image,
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
    ...schema.sequence,
    { id: 'NetworkAttachmentsReady', outcome: checkAttachments(inputs.scheduling) },
    ...rollout.sequence,
  ];
  return {
    steps: [...inOrder(sequence), ...rollout.afterwards, ...release.afterwards, ...planRegistration(inputs)],
    irreversible: release.irreversible,
    facts: {
      inputHash,
      jobs: [schema.job],
      release: release.status,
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
