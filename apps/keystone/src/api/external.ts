import { CronJob, Deployment, NetworkPolicy, PodDisruptionBudget, Service } from '@plinth/api-kubernetes';
import { ENDPOINTS, Route } from '@plinth/api-openstack';
import { done, problemsIn, summarize } from '@plinth/conditions';
import {
  checkCaBundle,
  discardRoute,
  type Extension,
  invalidSpec,
  overrideProblems,
  partOf,
  readValue,
  removeSharedFinalizers,
  SERVING,
  STEPS,
  urlsOf,
} from '@plinth/openstack';
import { combine, discard, inOrder, type Plan } from '@plinth/runtime';
import { administratorCheck } from './administrator';
import { removeCacheFinalizers } from './cache';
import { planClouds } from './clouds';
import type { Inputs } from './inputs';
import { discardBus } from './notifications';
import { adminOf } from './profile';

/** For a Keystone that runs elsewhere: its URLs and the client's files. A workload of ours goes, but its keys and schema stay. */
export function planExternal(inputs: Inputs): Plan & Pick<Extension, 'checks'> {
  const { api, subject, exposures } = inputs;
  const given = readValue(api.spec.secret, inputs.secret, adminOf(api).passwordKey, 'environment');
  const unnamed = ENDPOINTS.filter((endpoint) => !api.spec.override?.service?.[endpoint]?.endpointURL)
    .map((endpoint) => `spec.override.service.${endpoint}.endpointURL`)
    .map((field) => invalidSpec(field, `spec.externalKeystoneAPI needs ${field}`, 'set it'));
  const urls = urlsOf(subject, exposures);
  const removal = combine(
    discard(subject.owner, Deployment, inputs.deployment),
    discard(subject.owner, CronJob, inputs.cronJob),
    discard(subject.owner, PodDisruptionBudget, inputs.budget),
    discard(subject.owner, Route, inputs.route),
    discard(subject.owner, NetworkPolicy, inputs.networkPolicy),
    discardRoute(subject, inputs.wayIn),
    ...inputs.services.map((service) => discard(subject.owner, Service, service)),
  );
  const unused = [
    ...removeSharedFinalizers(inputs),
    ...removeCacheFinalizers(inputs, 'all'),
    ...discardBus(inputs, 'all'),
  ];
  const steps = inOrder([
    { ...STEPS.input, outcome: summarize([...unnamed, ...overrideProblems(subject), ...problemsIn(given)]) },
    { ...STEPS.tls, outcome: checkCaBundle(inputs.tls) },
    {
      ...STEPS.config,
      ...(given.problem ? { outcome: done } : planClouds(inputs, urls.public, given.value)),
    },
    { ...partOf(STEPS.config.id, 'workload'), ...removal },
    { ...partOf(STEPS.config.id, 'unused'), writes: inputs.apiPods.length > 0 ? [] : unused, outcome: done },
  ]);
  const isKnown = steps.slice(0, 2).every(({ outcome }) => outcome.kind === 'ready');
  const login = { url: urls.internal, password: given.value ?? '' };
  return { steps, checks: [isKnown ? administratorCheck(inputs, login) : SERVING] };
}
