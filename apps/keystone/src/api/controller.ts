import { KeystoneApi } from '@plinth/api-keystone';
import { recordedHash, reportFailure, reportSteps, selectorOf, TEXTS } from '@plinth/openstack';
import { type Controller, defineController, type StepResult } from '@plinth/runtime';
import { gather, type Inputs, type Options } from './gather';
import { type ApiPlan, plan } from './plan';
import { adminOf, KEYSTONE } from './profile';
import { planTeardown } from './teardown';

function report(
  { api, subject, deployment }: Inputs,
  results: readonly StepResult[],
  now: Date,
  { facts }: ApiPlan,
): KeystoneApi['status'] {
  const before = api.status ?? {};
  const status = { ...before, ...reportSteps(api, results, new Map(Object.entries(TEXTS)), now) };
  if (!facts) return status;
  const outcomeOf = (id: string) => results.find(({ step }) => step.id === id)?.outcome;
  /** A fact holds once its step is ready. Until then, the last one that held stays. */
  const after = <T>(id: string, fact: T, otherwise: T | undefined) =>
    outcomeOf(id)?.kind === 'ready' ? fact : otherwise;
  const hashes = Object.entries({
    input: after('ServiceConfigReady', facts.hashes.input, before.hash?.input),
    dbsync: recordedHash(before.hash?.dbsync, facts.hashes.dbsync, outcomeOf('DBSyncReady')),
    bootstrap: recordedHash(before.hash?.bootstrap, facts.hashes.bootstrap, outcomeOf('BootstrapReady')),
  }).flatMap(([key, hash]) => (hash === undefined ? [] : [[key, hash] as const]));
  const topology = api.spec.topologyRef?.name
    ? { name: api.spec.topologyRef.name, namespace: api.metadata.namespace }
    : undefined;
  return {
    ...status,
    hash: Object.fromEntries(hashes),
    databaseHostname: after('DBReady', facts.databaseHostname, before.databaseHostname),
    apiEndpoints: after('BootstrapReady', facts.urls, before.apiEndpoints),
    region: after('BootstrapReady', adminOf(api).region, before.region),
    lastAppliedTopology: after('DeploymentReady', topology, before.lastAppliedTopology),
    networkAttachments: facts.attachments,
    readyCount: deployment?.status?.readyReplicas ?? 0,
    selector: Object.entries(selectorOf(subject, deployment))
      .map(([key, value]) => `${key}=${value}`)
      .sort()
      .join(),
  };
}

export const apiController = (options: Options): Controller =>
  defineController({
    kind: KeystoneApi,
    gather: (api, sources) => gather(api, sources, options),
    plan,
    finalizer: { name: KEYSTONE.finalizers[0], aliases: KEYSTONE.finalizers.slice(1), plan: planTeardown },
    report,
    reportFailure,
  });
