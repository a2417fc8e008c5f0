import { KeystoneApi } from '@plinth/api-keystone';
import { onceReady, reportFailure, reportSteps, serviceStatus, TEXTS } from '@plinth/openstack';
import { type Controller, defineController, type StepResult } from '@plinth/runtime';
import { gather, type Inputs, type Options } from './gather';
import { type ApiPlan, plan } from './plan';
import { adminOf, KEYSTONE } from './profile';
import { planTeardown } from './teardown';

function report(
  inputs: Inputs,
  results: readonly StepResult[],
  now: Date,
  { facts }: ApiPlan,
): KeystoneApi['status'] {
  const { api } = inputs;
  const before = api.status ?? {};
  const status = { ...before, ...reportSteps(api, results, new Map(Object.entries(TEXTS)), now) };
  if (!facts) return status;
  const after = onceReady(results);
  return {
    ...status,
    ...serviceStatus(inputs, results, facts),
    apiEndpoints: after('BootstrapReady', facts.urls, before.apiEndpoints),
    region: after('BootstrapReady', adminOf(api).region, before.region),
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
