import { own } from '@plinth/api-kubernetes';
import type { ServiceStatus } from '@plinth/api-openstack';
import type { Outcome } from '@plinth/conditions';
import type { StepResult } from '@plinth/runtime';
import type { ServiceInputs } from './gather';
import { certificatesDigest, SERVED_CERTIFICATES } from './tls';
import { selectorOf } from './workload/deployment';
import { recordedHash } from './workload/job';

/** What the status says once the step that it rests on is ready. */
export interface ServiceFacts {
  readonly inputHash: string;
  /** Each Job's key in `status.hash`, its hash and its step. */
  readonly jobs: readonly { readonly key: string; readonly hash: string; readonly step: string }[];
  readonly databaseHostname: string;
  readonly release: ServiceStatus['release'];
  readonly attachments: Record<string, string[]> | undefined;
}

export const outcomeIn = (results: readonly StepResult[], id: string): Outcome | undefined =>
  results.find(({ step }) => step.id === id)?.outcome;

/** A fact holds once its step is ready. Until then, the last one that held stays. */
export const onceReady =
  (results: readonly StepResult[]) =>
  <T>(id: string, fact: T, before: T | undefined): T | undefined =>
    outcomeIn(results, id)?.kind === 'ready' ? fact : before;

/** The status fields that every API service has, beside its conditions. */
export function serviceStatus(
  { subject, deployment, tls }: ServiceInputs,
  results: readonly StepResult[],
  facts: ServiceFacts,
) {
  const { metadata, spec, status: before = {} } = subject.owner;
  const after = onceReady(results);
  const served = certificatesDigest(
    tls.filter(({ keys }) => keys.includes('tls.crt')).map(({ secret }) => secret),
  );
  const hashes = [
    [SERVED_CERTIFICATES, after('DeploymentReady', served, own(before.hash, SERVED_CERTIFICATES))] as const,
    ['input', after('ServiceConfigReady', facts.inputHash, before.hash?.input)] as const,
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
    databaseHostname: after('DBReady', facts.databaseHostname, before.databaseHostname),
    lastAppliedTopology: after('DeploymentReady', topology, before.lastAppliedTopology),
    release: after('ReleaseReady/record', facts.release, before.release),
    networkAttachments: facts.attachments,
    readyCount: deployment?.status?.readyReplicas ?? 0,
    selector: Object.entries(selectorOf(subject, deployment))
      .map(([key, value]) => `${key}=${value}`)
      .sort()
      .join(),
  };
}
