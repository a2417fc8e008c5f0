import { KeystoneEndpoint, KeystoneService } from '@plinth/api-keystone';
import { isTerminating, nameOf, sortedEntries } from '@plinth/api-kubernetes';
import { done, type Outcome, ready, waiting } from '@plinth/conditions';
import {
  finalizersOfKind,
  hold,
  missing,
  release,
  reportFailure,
  reportSteps,
  textsFor,
  whyNotReady,
} from '@plinth/openstack';
import {
  type Controller,
  defineController,
  inOrder,
  type Plan,
  type Step,
  type StepResult,
} from '@plinth/runtime';
import {
  type CatalogOptions,
  CONNECTION_TEXTS,
  connectionSteps,
  holdsOf,
  isGoing,
  releaseApis,
  scheduled,
} from './connect';
import { endpointTeardown, entriesStatus, planEndpoints } from './endpoint-entries';
import { gather, type Inputs } from './endpoint-gather';

const [FINALIZER, ...EARLIER_FINALIZERS] = finalizersOfKind(KeystoneEndpoint);

function serviceOutcome({ endpoint, service }: Inputs): Outcome {
  if (!service)
    return missing(
      `${KeystoneService.kind} ${endpoint.spec.serviceName} does not exist; create it, or correct spec.serviceName`,
    );
  const cause = isTerminating(service)
    ? 'it is being deleted, and waits for this object'
    : whyNotReady(service);
  return cause === undefined
    ? ready('Ready', 'Setup complete')
    : waiting('Requested', `${nameOf(service)}: ${cause}`);
}

function plan(inputs: Inputs, options: CatalogOptions): Plan {
  const { endpoint, service, services, link, now } = inputs;
  const holds = [
    ...release(
      KeystoneService,
      services.filter((other) => other !== service),
      holdsOf(endpoint),
    ),
    ...(service ? hold(KeystoneService, service, holdsOf(endpoint)) : []),
  ];
  const steps = [
    ...connectionSteps(endpoint, link),
    { id: 'KeystoneServiceReady', writes: holds, outcome: serviceOutcome(inputs) },
    { id: 'KeystoneServiceOSEndpointsReady', ...planEndpoints(inputs) },
  ];
  return scheduled(inOrder(steps), link, now, options);
}

const releaseStep = ({ endpoint, services, link }: Inputs): Step => ({
  id: 'DeletionReady/release',
  writes: [...release(KeystoneService, services, holdsOf(endpoint)), ...releaseApis(endpoint, link)],
  outcome: done,
});

function planTeardown(inputs: Inputs, options: CatalogOptions): Plan {
  const { endpoint, link, now } = inputs;
  const needsKeystone = !isGoing(link) && endpoint.status?.endpointIDs !== undefined;
  const steps = [
    ...(needsKeystone ? connectionSteps(endpoint, { ...link, api: undefined }) : []),
    { id: 'DeletionReady/catalog', calls: endpointTeardown(inputs), outcome: done },
    releaseStep(inputs),
  ];
  return scheduled(inOrder(steps), link, now, options);
}

function report(inputs: Inputs, results: readonly StepResult[], now: Date): KeystoneEndpoint['status'] {
  const { endpoint, service, rival, link } = inputs;
  const urls = sortedEntries(endpoint.spec.endpoints).map(([name, url]) => `${name}:${url}`);
  const texts = new Map([
    ...CONNECTION_TEXTS,
    [
      'KeystoneServiceOSEndpointsReady',
      textsFor(
        'Keystone Endpoints',
        'registration not started',
        'not yet ready',
        `ready: [${urls.join(' ')}]`,
        'error occured',
      ),
    ],
  ]);
  const status = { ...endpoint.status, ...reportSteps(endpoint, results, texts, now) };
  if (!link.catalog || rival || service?.status?.serviceID === undefined) return status;
  return { ...status, ...entriesStatus(inputs, link.catalog.found) };
}

export const endpointController = (options: CatalogOptions): Controller =>
  defineController({
    kind: KeystoneEndpoint,
    gather: (endpoint, sources) => gather(endpoint, sources, options),
    plan: (inputs) => plan(inputs, options),
    marker: () => ({}),
    finalizer: {
      name: FINALIZER,
      aliases: EARLIER_FINALIZERS,
      plan: (inputs) => planTeardown(inputs, options),
      planOrphaning: (inputs) => ({ steps: [releaseStep(inputs)] }),
    },
    report,
    reportFailure,
  });
