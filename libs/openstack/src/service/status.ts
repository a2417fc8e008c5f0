import { own } from '@plinth/api-kubernetes';
import type { ServiceStatus } from '@plinth/api-openstack';
import type { StepResult } from '@plinth/runtime';
import { onceReady, outcomeIn } from '../conditions';
import type { Urls } from '../exposure';
import { recordIn } from '../release/record';
import { certificatesDigest, SERVED_CERTIFICATES } from '../tls';
import { apiLabelsOf } from '../workload/deployment';
import { recordedHash } from '../workload/job';
import type { RecordedJob } from './hooks';
import type { ServiceInputs } from './inputs';
import { STEPS } from './steps';

/** What the status says once the step that it rests on is ready. */
export interface ServiceFacts {
  readonly inputHash: string;
  readonly jobs: readonly RecordedJob[];
  readonly urls: Urls;
  readonly databaseHostname: string;
  readonly release: ServiceStatus['release'];
  readonly attachments: Record<string, string[]> | undefined;
}

/** The status fields that every API service has, beside its conditions. */
export function serviceStatus(
  { subject, deployment, tls, release }: ServiceInputs,
  results: readonly StepResult[],
  facts: ServiceFacts,
) {
  const { metadata, spec, status: before = {} } = subject.owner;
  const after = onceReady(results);
  const served = certificatesDigest(
    tls.filter(({ keys }) => keys.includes('tls.crt')).map(({ secret }) => secret),
  );
  const hashes = [
    [SERVED_CERTIFICATES, after(STEPS.deployment, served, own(before.hash, SERVED_CERTIFICATES))] as const,
    ['renewed', after(STEPS.deployment, recordIn(release.record).renewed, before.hash?.renewed)] as const,
    ['input', after(STEPS.config, facts.inputHash, before.hash?.input)] as const,
    ...facts.jobs.map(
      ({ key, hash, step }) =>
        [key, recordedHash(before.hash?.[key], hash, outcomeIn(results, step))] as const,
    ),
  ];
  const topology = spec.topologyRef?.name
    ? { name: spec.topologyRef.name, namespace: metadata.namespace }
    : undefined;
  return {
    hash: Object.fromEntries(
      hashes.flatMap(([key, hash]) => (hash === undefined ? [] : [[key, hash] as const])),
    ),
    databaseHostname: after(STEPS.database, facts.databaseHostname, before.databaseHostname),
    lastAppliedTopology: after(STEPS.deployment, topology, before.lastAppliedTopology),
    release: after(STEPS.releaseRecord, facts.release, before.release),
    networkAttachments: facts.attachments,
    readyCount: deployment?.status?.readyReplicas ?? 0,
    selector: Object.entries(apiLabelsOf(subject, deployment))
      .map(([key, value]) => `${key}=${value}`)
      .sort()
      .join(),
  };
}
