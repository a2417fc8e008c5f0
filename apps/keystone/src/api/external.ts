import { CronJob, Deployment, PodDisruptionBudget, Service } from '@plinth/api-kubernetes';
import { ENDPOINTS, Route } from '@plinth/api-openstack';
import { done, summarize } from '@plinth/conditions';
import {
  checkCaBundle,
  combine,
  discard,
  invalidSpec,
  isOutcome,
  overrideProblems,
  readValue,
  textOf,
  urlsOf,
} from '@plinth/openstack';
import { inOrder } from '@plinth/runtime';
import { planClouds } from './clouds';
import type { Inputs } from './gather';
import { releaseBus } from './notifications';
import type { ApiPlan } from './plan';
import { adminOf } from './profile';
import { releaseNeighbours } from './teardown';

/** For a Keystone that runs elsewhere: its URLs and the client's files. A workload of ours goes, but its keys and schema stay. */
export function planExternal(inputs: Inputs): ApiPlan {
  const { api, subject, exposures } = inputs;
  const given = readValue(api.spec.secret, inputs.secret, adminOf(api).passwordKey, 'environment');
  const unnamed = ENDPOINTS.filter((endpoint) => !api.spec.override?.service?.[endpoint]?.endpointURL).map(
    (endpoint) =>
      invalidSpec(`spec.externalKeystoneAPI needs spec.override.service.${endpoint}.endpointURL; set it`),
  );
  const urls = urlsOf(subject, exposures);
  const removal = combine(
    discard(subject, Deployment, inputs.deployment),
    discard(subject, CronJob, inputs.cronJob),
    discard(subject, PodDisruptionBudget, inputs.budget),
    discard(subject, Route, inputs.route),
    ...inputs.services.map((service) => discard(subject, Service, service)),
  );
  const releases = [...releaseNeighbours(inputs), ...releaseBus(inputs, 'all')];
  const steps = inOrder([
    {
      id: 'InputReady',
      outcome: summarize([...unnamed, ...overrideProblems(subject), ...(isOutcome(given) ? [given] : [])]),
    },
    { id: 'TLSInputReady', outcome: checkCaBundle(inputs.tls) },
    { id: 'ServiceConfigReady', ...planClouds(inputs, urls.public, textOf(given)) },
    { id: 'ServiceConfigReady/workload', ...removal },
    { id: 'ServiceConfigReady/release', writes: inputs.apiPods.length > 0 ? [] : releases, outcome: done },
  ]);
  return { steps, externalUrls: urls };
}
