import { INTERFACES, KeystoneEndpoint, KeystoneService } from '@plinth/api-keystone';
import { compareText, isTerminating, nameOf, own, sortedEntries } from '@plinth/api-kubernetes';
import { done, type Outcome, ready, stalled, waiting } from '@plinth/conditions';
import {
  type Entity,
  finalizersOfKind,
  hold,
  missing,
  release,
  reportFailure,
  reportSteps,
  textsFor,
  whyNotReady,
  type Work,
} from '@plinth/openstack';
import {
  type Call,
  type Controller,
  defineController,
  inOrder,
  type Plan,
  type StepResult,
} from '@plinth/runtime';
import {
  type CatalogOptions,
  CONNECTION_TEXTS,
  connectionSteps,
  holdsOf,
  isGoing,
  releaseApis,
  request,
  scheduled,
} from './connect';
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

const removal = ({ link }: Inputs, entries: readonly Entity[]): Call[] =>
  entries.flatMap(({ id, interface: name }) =>
    link.catalog
      ? request(link.catalog.client, `delete the ${String(name)} endpoint`, 'DELETE', `/endpoints/${id}`)
      : [],
  );

function planEndpoints(inputs: Inputs): Work {
  const { endpoint, service, rival, link } = inputs;
  if (rival)
    return {
      outcome: stalled(
        'Conflict',
        `${nameOf(rival)} has the same interface of the same service; keep it in one of the two`,
      ),
    };
  if (!link.catalog) return { outcome: done };
  const { client, found } = link.catalog;
  const calls = removal(inputs, found.leftovers);
  for (const [name, url] of sortedEntries(endpoint.spec.endpoints)) {
    // Every replica keeps the same one.
    const [entry, ...duplicates] = found.current
      .filter((candidate) => candidate.interface === name)
      .sort((a, b) => compareText(a.id, b.id));
    if (!INTERFACES.includes(name))
      return {
        outcome: stalled(
          'InvalidSpec',
          `spec.endpoints has the key ${name}; the only keys are ${INTERFACES.join(', ')}`,
        ),
      };
    if (duplicates.some((duplicate) => duplicate.url !== entry?.url))
      return {
        outcome: stalled(
          'Ambiguous',
          `the catalog has ${duplicates.length + 1} ${name} endpoints for this service in ${found.region}; delete all but one`,
        ),
      };
    // Keystone stores a registration twice if it is sent twice, as by two replicas.
    calls.push(...removal(inputs, duplicates));
    const wanted = { url, enabled: true };
    if (!entry) {
      const body = {
        endpoint: {
          ...wanted,
          interface: name,
          service_id: service?.status?.serviceID,
          region_id: found.region,
        },
      };
      calls.push(request(client, `register the ${name} endpoint`, 'POST', '/endpoints', body));
    } else if (entry.url !== url || entry.enabled === false) {
      calls.push(
        request(client, `update the ${name} endpoint`, 'PATCH', `/endpoints/${entry.id}`, {
          endpoint: wanted,
        }),
      );
    }
  }
  return { calls, outcome: calls.length > 0 ? waiting('Requested', '') : done };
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

function planTeardown(inputs: Inputs, options: CatalogOptions): Plan {
  const { endpoint, services, rival, link, now } = inputs;
  const { current = [], leftovers = [] } = link.catalog?.found ?? {};
  const needsKeystone = !isGoing(link) && Object.keys(endpoint.status?.endpointIDs ?? {}).length > 0;
  const steps = [
    ...(needsKeystone ? connectionSteps(endpoint, { ...link, api: undefined }) : []),
    {
      id: 'DeletionReady/catalog',
      calls: removal(inputs, rival ? leftovers : [...current, ...leftovers]),
      outcome: done,
    },
    {
      id: 'DeletionReady/release',
      writes: [...release(KeystoneService, services, holdsOf(endpoint)), ...releaseApis(endpoint, link)],
      outcome: done,
    },
  ];
  return scheduled(inOrder(steps), link, now, options);
}

function report(
  { endpoint, service, rival, link }: Inputs,
  results: readonly StepResult[],
  now: Date,
): KeystoneEndpoint['status'] {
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
  if (!link.catalog || rival) return status;
  // A leftover's id stays on record until it is gone, or nothing would find it again.
  const { current, leftovers } = link.catalog.found;
  const byInterface = Object.fromEntries(
    [...current, ...leftovers].map((entry) => [String(entry.interface), entry]),
  );
  const endpoints = INTERFACES.flatMap((name) => {
    const entry = own(byInterface, name);
    return entry ? [{ interface: name, url: String(entry.url), id: entry.id }] : [];
  });
  return {
    ...status,
    serviceID: service?.status?.serviceID,
    endpoints,
    endpointIDs: Object.fromEntries(endpoints.map((entry) => [entry.interface, entry.id])),
  };
}

export const endpointController = (options: CatalogOptions): Controller =>
  defineController({
    kind: KeystoneEndpoint,
    gather: (endpoint, sources) => gather(endpoint, sources, options),
    plan: (inputs) => plan(inputs, options),
    finalizer: {
      name: FINALIZER,
      aliases: EARLIER_FINALIZERS,
      plan: (inputs) => planTeardown(inputs, options),
    },
    report,
    reportFailure,
  });
