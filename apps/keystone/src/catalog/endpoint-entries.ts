// A KeystoneEndpoint's entries in the catalog.
import { INTERFACES, type KeystoneEndpoint } from '@plinth/api-keystone';
import { compareText, nameOf, sortedEntries } from '@plinth/api-kubernetes';
import { done, listSome, type Outcome, ready, stalled, summarize } from '@plinth/conditions';
import type { Entity } from '@plinth/keystone-client';
import { invalidSpec } from '@plinth/openstack';
import type { Call, Work } from '@plinth/runtime';
import { making, request } from './connect';
import { type Inputs, isHeldBy, type Registered } from './endpoint-gather';
import { changesTo, isForeign, isOurs, listedIn, markOf, namespaceOf, originOf } from './ownership';

/** Names, by id, endpoints without a mark that may be taken over. */
const ADOPT_ENDPOINTS = 'plinth.internal/adopt-endpoints';
/** Names, by id, the former endpoints that may go. */
const REMOVE_ENDPOINTS = 'plinth.internal/remove-endpoints';

const mayChange = (endpoint: KeystoneEndpoint, entry: Entity) =>
  isOurs(endpoint, entry) ||
  isHeldBy(endpoint, entry) ||
  (!isForeign(endpoint, entry) && listedIn(endpoint, ADOPT_ENDPOINTS).includes(entry.id));

/** An interface's entries, with the one to use first. Every replica picks the same. */
const entriesOf = (endpoint: KeystoneEndpoint, { current }: Registered, name: string) =>
  current
    .filter((entry) => entry.interface === name)
    .sort(
      (a, b) => Number(mayChange(endpoint, b)) - Number(mayChange(endpoint, a)) || compareText(a.id, b.id),
    );

const removal = ({ id, interface: name }: Entity) =>
  request(`delete the ${String(name)} endpoint`, 'DELETE', `/endpoints/${id}`);

function updates(endpoint: KeystoneEndpoint, entry: Entity, wanted: object = {}): Call[] {
  const changes = changesTo(entry, { ...wanted, ...markOf(endpoint, originOf(entry)) });
  if (Object.keys(changes).length === 0) return [];
  const description = `update the ${String(entry.interface)} endpoint`;
  return [request(description, 'PATCH', `/endpoints/${entry.id}`, { endpoint: changes })];
}

function useAsFound(entry: Entity, url: string): Outcome {
  if (entry.url === url && entry.enabled !== false) return done;
  const namespace = namespaceOf(entry);
  const what = `the ${String(entry.interface)} endpoint in ${String(entry.region_id)} ${entry.url === url ? 'is disabled' : `has the URL ${String(entry.url)}`}`;
  return namespace
    ? stalled('EndpointNotOurs', `${what}, and belongs to the namespace ${namespace}`, {
        remedy: 'correct the region or spec.serviceName',
      })
    : stalled('EndpointNotOurs', `${what}, and was made by someone else`, {
        remedy: `correct the spec, or annotate this object with ${ADOPT_ENDPOINTS}=${entry.id}`,
      });
}

function planInterface(
  { endpoint, service }: Inputs,
  found: Registered,
  [name, url]: readonly [string, string],
): Work {
  if (!INTERFACES.includes(name)) {
    const remedy = `the only keys are ${INTERFACES.join(', ')}`;
    return { outcome: invalidSpec(`spec.endpoints.${name}`, `spec.endpoints has the key ${name}`, remedy) };
  }
  const [entry, ...duplicates] = entriesOf(endpoint, found, name);
  const wanted = { url, enabled: true };
  if (!entry) {
    // Given `region` and not `region_id`, Keystone makes a region that it lacks.
    const place = { interface: name, service_id: service?.status?.serviceID, region: found.region };
    const body = { endpoint: { ...wanted, ...place, ...markOf(endpoint, 'created') } };
    return {
      calls: [request(`register the ${name} endpoint`, 'POST', '/endpoints', body)],
      outcome: done,
    };
  }
  if (duplicates.some((duplicate) => duplicate.url !== entry.url)) {
    const message = `the catalog has ${duplicates.length + 1} ${name} endpoints for this service in ${found.region}`;
    return { outcome: stalled('Ambiguous', message, { remedy: 'delete all but one' }) };
  }
  if (!mayChange(endpoint, entry)) return { outcome: useAsFound(entry, url) };
  // Keystone stores a registration twice if it is sent twice, as by two replicas.
  const copies = duplicates.filter((duplicate) => mayChange(endpoint, duplicate));
  return {
    calls: [...copies.map((copy) => removal(copy)), ...updates(endpoint, entry, wanted)],
    outcome: done,
  };
}

function keeping(former: readonly Entity[]): Outcome {
  if (former.length === 0) return done;
  const places = former.map((entry) => `${String(entry.url)} in ${String(entry.region_id)}`).sort();
  const ids = former.map(({ id }) => id).sort();
  return ready('Ready', `endpoints of a former region or service stay: ${listSome(places)}`, {
    remedy: `to let them go, annotate this object with ${REMOVE_ENDPOINTS}=${ids.join()}`,
  });
}

export function planEndpoints(inputs: Inputs): Work {
  const { endpoint, rival, link } = inputs;
  if (rival) {
    const message = `${nameOf(rival)} has the same interface of the same service`;
    return {
      outcome: stalled('Conflict', message, { remedy: 'keep it in one of the two', field: 'spec.endpoints' }),
    };
  }
  if (!link.catalog) return { outcome: done };
  const { found } = link.catalog;
  const interfaces = sortedEntries(endpoint.spec.endpoints).map((each) => planInterface(inputs, found, each));
  const outcome = summarize(interfaces.map((work) => work.outcome));
  if (outcome.kind !== 'ready') return { outcome };
  const going = found.former.filter(({ id }) => listedIn(endpoint, REMOVE_ENDPOINTS).includes(id));
  const staying = found.former.filter((entry) => !going.includes(entry));
  // Nothing is removed before what replaces it has been stored.
  const calls = [
    ...staying.flatMap((entry) => updates(endpoint, entry)),
    ...interfaces.flatMap((work) => work.calls ?? []),
    ...[...found.dropped, ...going].map((entry) => removal(entry)),
  ];
  return making(calls, keeping(staying));
}

export function endpointTeardown({ endpoint, link }: Inputs): Call[] {
  if (!link.catalog) return [];
  const { found } = link.catalog;
  const current = found.current.filter((entry) => isHeldBy(endpoint, entry));
  return [...current, ...found.dropped, ...found.former].map((entry) => removal(entry));
}

export function entriesStatus({ endpoint, service }: Inputs, found: Registered) {
  // The status is all that ties an entry without a mark to this object, so it stays until the mark is there.
  const unmarked = [...found.dropped, ...found.former].filter((entry) => namespaceOf(entry) === undefined);
  const entries = INTERFACES.flatMap(
    (name) => unmarked.find((entry) => entry.interface === name) ?? entriesOf(endpoint, found, name)[0] ?? [],
  );
  const endpoints = entries.map(({ id, url, interface: name }) => ({
    interface: String(name),
    url: String(url),
    id,
  }));
  const unmanaged = entries.filter((entry) => !mayChange(endpoint, entry)).map(({ id }) => id);
  return {
    serviceID: service?.status?.serviceID,
    endpoints,
    endpointIDs: Object.fromEntries(endpoints.map((entry) => [entry.interface, entry.id])),
    formerIDs: found.former.length > 0 ? found.former.map(({ id }) => id).sort() : undefined,
    unmanagedIDs: unmanaged.length > 0 ? unmanaged : undefined,
  };
}
