import { KeystoneApi } from '@plinth/api-keystone';
import {
  onceReady,
  reportFailure,
  reportSteps,
  serviceStatus,
  TEXTS,
  textsFor,
  type Urls,
} from '@plinth/openstack';
import { type Controller, defineController, type StepResult } from '@plinth/runtime';
import { servedRequest } from '../keys/credential-plan';
import { gather, type Inputs, type Options } from './gather';
import { type ApiPlan, plan } from './plan';
import { adminOf, KEYSTONE } from './profile';
import { durableState } from './restore';
import { planOrphaning, planTeardown } from './teardown';

const WORDING = new Map(
  Object.entries({
    ...TEXTS,
    RabbitMqTransportURLReady: textsFor(
      'RabbitMqTransportURL',
      'not started',
      'creation in progress',
      'successfully created',
      'error occured',
    ),
    CredentialKeysReady: textsFor(
      'Credential keys',
      'not checked',
      'rotation in progress',
      'are current',
      'rotation error occurred',
    ),
  }),
);

function report(
  inputs: Inputs,
  results: readonly StepResult[],
  now: Date,
  { facts, externalUrls }: ApiPlan,
): KeystoneApi['status'] {
  const { api } = inputs;
  const before = api.status ?? {};
  const status = { ...before, ...reportSteps(api, results, WORDING, now) };
  const after = onceReady(results);
  const published = (step: string, urls: Urls) => ({
    apiEndpoints: after(step, urls, before.apiEndpoints),
    region: after(step, adminOf(api).region, before.region),
  });
  if (externalUrls)
    return {
      ...status,
      ...published('ServiceConfigReady', externalUrls),
      hash: before.hash ?? {},
      readyCount: 0,
    };
  if (!facts) return status;
  return {
    ...status,
    ...serviceStatus(inputs, results, facts),
    ...published('BootstrapReady', facts.urls),
    transportURLSecret: inputs.bus.secretName || undefined,
    credentialRotation: servedRequest(inputs.keys, before.credentialRotation),
  };
}

export const apiController = (options: Options): Controller =>
  defineController({
    kind: KeystoneApi,
    gather: (api, sources) => gather(api, sources, options),
    plan,
    state: durableState,
    marker: () => ({}),
    finalizer: {
      name: KEYSTONE.finalizers[0],
      aliases: KEYSTONE.finalizers.slice(1),
      plan: planTeardown,
      planOrphaning,
    },
    report,
    reportFailure,
  });
