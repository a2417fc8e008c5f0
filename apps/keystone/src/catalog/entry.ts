// A KeystoneService's entry in the catalog.
import type { KeystoneService } from '@plinth/api-keystone';
import { nameOf } from '@plinth/api-kubernetes';
import { done, listSome, type Outcome, ready, stalled } from '@plinth/conditions';
import type { Entity } from '@plinth/keystone-client';
import type { Call, Work } from '@plinth/runtime';
import { making, request } from './connect';
import {
  changesTo,
  isForeign,
  isInherited,
  isMarkedFor,
  isOurs,
  isSameName,
  markOf,
  namespaceOf,
  NO_OWNER,
  originOf,
} from './ownership';
import type { Inputs } from './service-gather';

const wantedBy = ({ spec }: KeystoneService) => ({
  type: spec.serviceType,
  name: spec.serviceName,
  enabled: spec.enabled,
  description: spec.serviceDescription ?? '',
});

/** The fields that clients rely on, and in which the entry differs from the spec. */
const differences = ({ spec }: KeystoneService, entry: Entity): string[] => [
  ...(isSameName(entry.type, spec.serviceType) ? [] : ['serviceType']),
  ...(entry.name === spec.serviceName ? [] : ['serviceName']),
  ...((entry.enabled !== false) === spec.enabled ? [] : ['enabled']),
];

/** It is ours, was kept for this object before there were marks, or was left to the others by its namespace. */
function mayChange(service: KeystoneService, entry: Entity): boolean {
  const { serviceID, unmanagedIDs } = service.status ?? {};
  const wasLeft = entry.plinth_origin !== undefined && namespaceOf(entry) === undefined;
  return isOurs(service, entry) || wasLeft || isInherited(entry, [serviceID], unmanagedIDs);
}

function useAsFound(service: KeystoneService, entry: Entity): Outcome {
  const namespace = namespaceOf(entry);
  const whose = namespace ? `belongs to the namespace ${namespace}` : 'was made by someone else';
  const fields = differences(service, entry);
  if (fields.length === 0) return ready('Ready', `it ${whose}, and is used as it is`);
  return stalled(
    'EntryNotOurs',
    `the service ${String(entry.name)} (${entry.id}) ${whose} and is never changed, but differs in ${fields.join(' and ')}`,
    { remedy: 'correct the spec, or change the entry where it was made' },
  );
}

const update = ({ id, name }: Entity, service: object) =>
  request(`update the service ${String(name)}`, 'PATCH', `/services/${id}`, { service });

const removal = ({ id, name }: Entity) =>
  request(`delete the service ${String(name)}`, 'DELETE', `/services/${id}`);

export function planEntry({ service, rival, link, region }: Inputs): Work {
  if (!link.catalog) return { outcome: done };
  const { found } = link.catalog;
  const { entry, endpoints, hasMoreEndpoints, copies } = found;
  // Two objects on one entry would undo each other's changes for ever.
  if (rival) {
    const message = `${nameOf(rival)} has the same serviceName and serviceType`;
    return {
      outcome: stalled('Conflict', message, {
        remedy: 'change one, or delete it',
        field: 'spec.serviceName',
      }),
    };
  }
  const wanted = wantedBy(service);
  if (!entry) {
    const body = { service: { ...wanted, ...markOf(service, 'created') } };
    return making([request(`register the service ${wanted.name}`, 'POST', '/services', body)]);
  }
  if (!mayChange(service, entry)) return { outcome: useAsFound(service, entry) };

  const fields = differences(service, entry);
  const theirs = endpoints.filter((each) =>
    namespaceOf(each) ? isForeign(service, each) : !isSameName(each.region_id, region),
  );
  if (fields.length > 0 && (theirs.length > 0 || hasMoreEndpoints)) {
    const regions = listSome(theirs.map(({ region_id }) => String(region_id))) || 'other regions';
    const message = `the service ${String(entry.name)} has endpoints of others, in ${regions}, so its ${fields.join(' and ')} cannot change from here`;
    return {
      outcome: stalled('EntryShared', message, {
        remedy: 'correct the spec, or change the entry in Keystone',
      }),
    };
  }
  const changes = changesTo(entry, { ...wanted, ...markOf(service, originOf(entry)) });
  // Copies are removed only once the entry is as the spec says, since a renamed entry has other namesakes.
  return making(
    Object.keys(changes).length > 0 ? [update(entry, changes)] : copies.map((copy) => removal(copy)),
  );
}

/** Deleting a service deletes its endpoints, so one that has any is left to whoever still uses it. */
export function entryTeardown({ service, others, link }: Inputs): Call[] {
  if (!link.catalog) return [];
  const { found } = link.catalog;
  const { entry, endpoints } = found;
  if (!entry || !isMarkedFor(service, entry)) return [];
  const isNeeded =
    endpoints.length > 0 ||
    entry.type === 'identity' ||
    others.some(({ status }) => status?.serviceID === entry.id);
  return [originOf(entry) === 'created' && !isNeeded ? removal(entry) : update(entry, NO_OWNER)];
}

export function entryStatus({ service, rival, link }: Inputs) {
  const { serviceID, unmanagedIDs } = service.status ?? {};
  if (!link.catalog) return { serviceID, unmanagedIDs };
  const { entry } = link.catalog.found;
  if (!entry || (rival && entry.id !== serviceID) || entry.id === rival?.status?.serviceID) return {};
  return { serviceID: entry.id, unmanagedIDs: mayChange(service, entry) ? undefined : [entry.id] };
}
