import { KeystoneEndpoint, KeystoneService } from '@plinth/api-keystone';
import { isTerminating, nameOf, sortedEntries } from '@plinth/api-kubernetes';
import { awaiting, done, type Outcome, ready, waiting } from '@plinth/conditions';
import {
  absent,
  addFinalizer,
  finalizersOfKind,
  partOf,
  removeFinalizers,
  reportFailure,
  reportSteps,
  STEPS,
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
  finalizersOfDependant,
  isKeystoneGone,
  removeApiFinalizers,
  scheduled,
  sendCall,
} from './connect';
import { endpointTeardown, entriesStatus, planEndpoints } from './endpoint-entries';
import { gather, type Inputs } from './endpoint-gather';

const [FINALIZER, ...EARLIER_FINALIZERS] = finalizersOfKind(KeystoneEndpoint);

function serviceOutcome({ endpoint, service }: Inputs): Outcome {
  if (!service)
    return absent(KeystoneService, endpoint.spec.serviceName, 'create it, or correct spec.serviceName');
  const cause = isTerminating(service)
    ? 'it is being deleted, and waits for this object'
    : whyNotReady(service);
  if (cause === undefined) return ready('Ready', 'Setup complete');
  // A Service that is being deleted waits for this object, and not the other way round.
  const awaited = isTerminating(service) ? undefined : awaiting(service);
  return waiting('WaitingForService', `${nameOf(service)}: ${cause}`, { awaited });
}

function plan(inputs: Inputs, options: CatalogOptions): Plan {
  const { endpoint, service, services, link, now } = inputs;
  const holds = [
    ...removeFinalizers(
      KeystoneService,
      services.filter((other) => other !== service),
      finalizersOfDependant(endpoint),
    ),
    ...(service ? addFinalizer(KeystoneService, service, finalizersOfDependant(endpoint)) : []),
  ];
  const steps = [
    ...connectionSteps(endpoint, link),
    { id: 'KeystoneServiceReady', writes: holds, outcome: serviceOutcome(inputs) },
    { id: 'KeystoneServiceOSEndpointsReady', ...planEndpoints(inputs) },
  ];
  return scheduled(inOrder(steps), link, now, options);
}

const finalizerStep = ({ endpoint, services, link }: Inputs): Step => ({
  ...STEPS.finalizers,
  writes: [
    ...removeFinalizers(KeystoneService, services, finalizersOfDependant(endpoint)),
    ...removeApiFinalizers(endpoint, link),
  ],
  outcome: done,
});

function planTeardown(inputs: Inputs, options: CatalogOptions): Plan {
  const { endpoint, link, now } = inputs;
  const needsKeystone = !isKeystoneGone(link) && endpoint.status?.endpointIDs !== undefined;
  const steps = [
    ...(needsKeystone ? connectionSteps(endpoint, { ...link, api: undefined }) : []),
    { ...partOf('DeletionReady', 'catalog'), calls: endpointTeardown(inputs), outcome: done },
    finalizerStep(inputs),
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
    send: (call, { link }, guard) => sendCall(call, link, options, guard),
    marker: () => ({}),
    additions: { status: ['formerIDs', 'unmanagedIDs'] },
    finalizer: {
      name: FINALIZER,
      aliases: EARLIER_FINALIZERS,
      plan: (inputs) => planTeardown(inputs, options),
      planOrphaning: (inputs) => ({ steps: [finalizerStep(inputs)] }),
    },
    report,
    reportFailure,
  });
