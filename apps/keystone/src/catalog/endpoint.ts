import { INTERFACES, KeystoneEndpoint, KeystoneService } from '@plinth/api-keystone';
import { byAge, isTerminating, nameOf, own, sortedEntries } from '@plinth/api-kubernetes';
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
  type Sources,
  type StepResult,
} from '@plinth/runtime';
import { adminOf } from '../api/profile';
import {
  type CatalogOptions,
  connect,
  CONNECTION_TEXTS,
  connectionSteps,
  holdsOf,
  isGoing,
  type Link,
  releaseApis,
  request,
  scheduled,
} from './connect';

const [FINALIZER, ...EARLIER_FINALIZERS] = finalizersOfKind(KeystoneEndpoint);

interface Registered {
  /** The service's endpoints in the region. */
  readonly current: readonly Entity[];
  /** Endpoints that this object made, and that belong to another service, region or interface than it now names. */
  readonly leftovers: readonly Entity[];
  readonly region: string;
}

interface Inputs {
  readonly endpoint: KeystoneEndpoint;
  readonly service: KeystoneService | undefined;
  /** The Services that may carry our finalizer. */
  readonly services: readonly KeystoneService[];
  /** An older Endpoint that has one of the same interfaces of the same Service. */
  readonly rival: KeystoneEndpoint | undefined;
  readonly link: Link<Registered>;
  readonly now: Date;
}

async function gather(
  endpoint: KeystoneEndpoint,
  { read, now }: Sources,
  options: CatalogOptions,
): Promise<Inputs> {
  const {
    metadata: { namespace, name },
    spec,
    status,
  } = endpoint;
  const isHeld = ({ metadata }: KeystoneService) =>
    holdsOf(endpoint).some((finalizer) => metadata.finalizers?.includes(finalizer));
  const services = await read.list(KeystoneService, {
    namespace,
    where: (service) => service.metadata.name === spec.serviceName || isHeld(service),
  });
  const service = services.find(({ metadata }) => metadata.name === spec.serviceName);
  const overlaps = (other: KeystoneEndpoint) =>
    other.spec.serviceName === spec.serviceName &&
    Object.keys(other.spec.endpoints).some((key) => Object.hasOwn(spec.endpoints, key));
  const [oldest] = (await read.list(KeystoneEndpoint, { namespace, where: overlaps })).sort(byAge);

  const link = await connect(endpoint, read, options, async (client, api) => {
    const [{ region }, serviceId] = [adminOf(api), service?.status?.serviceID];
    const inRegion = serviceId
      ? await client.list('endpoints', { service_id: serviceId, region_id: region })
      : [];
    const current = inRegion.filter((entry) => Object.hasOwn(spec.endpoints, String(entry.interface)));
    const others = Object.values(status?.endpointIDs ?? {}).filter(
      (id) => !current.some((entry) => entry.id === id),
    );
    return {
      current,
      region,
      leftovers: (await Promise.all(others.map((id) => client.get('endpoints', id)))).flatMap(
        (entry) => entry ?? [],
      ),
    };
  });
  return {
    endpoint,
    service,
    services,
    rival: oldest?.metadata.name === name ? undefined : oldest,
    link,
    now,
  };
}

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
    const [entry, ...duplicates] = found.current.filter((candidate) => candidate.interface === name);
    if (!INTERFACES.includes(name))
      return {
        outcome: stalled(
          'InvalidSpec',
          `spec.endpoints has the key ${name}; the only keys are ${INTERFACES.join(', ')}`,
        ),
      };
    if (duplicates.length > 0)
      return {
        outcome: stalled(
          'Ambiguous',
          `the catalog has ${duplicates.length + 1} ${name} endpoints for this service in ${found.region}; delete all but one`,
        ),
      };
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
