import { KeystoneEndpoint, KeystoneService } from '@plinth/api-keystone';
import { byAge } from '@plinth/api-kubernetes';
import type { Entity } from '@plinth/keystone-client';
import type { Index, Sources } from '@plinth/runtime';
import { adminOf } from '../api/profile';
import { type CatalogOptions, connect, finalizersOfDependant, type Link } from './connect';
import { listEndpoints, listEndpointsWith } from './endpoint-lists';
import { isInherited, isMarkedFor } from './ownership';

export interface Registered {
  /** The service's endpoints in the region, for the interfaces of the spec. They may be anyone's. */
  readonly current: readonly Entity[];
  /** This object's endpoints for interfaces that the spec no longer has. */
  readonly dropped: readonly Entity[];
  /** This object's endpoints of another service or region than it now has. */
  readonly former: readonly Entity[];
  readonly region: string;
}

/** It has this object's mark, or was kept for it before there were marks. */
export const isHeldBy = (endpoint: KeystoneEndpoint, entry: Entity): boolean =>
  isMarkedFor(endpoint, entry) ||
  isInherited(entry, Object.values(endpoint.status?.endpointIDs ?? {}), endpoint.status?.unmanagedIDs);

export interface Inputs {
  readonly endpoint: KeystoneEndpoint;
  readonly service: KeystoneService | undefined;
  /** The Services that may carry our finalizer. */
  readonly services: readonly KeystoneService[];
  /** Another Endpoint that was first to have one of the same interfaces of the same Service. */
  readonly rival: KeystoneEndpoint | undefined;
  readonly link: Link<Registered>;
  readonly now: Date;
}

const BY_NAME_OR_FINALIZER: Index<KeystoneService> = ({ metadata }) => [
  metadata.name,
  ...(metadata.finalizers ?? []),
];
const BY_SERVICE: Index<KeystoneEndpoint> = ({ spec }) => [spec.serviceName];

export async function gather(
  endpoint: KeystoneEndpoint,
  { read, now }: Sources,
  options: CatalogOptions,
): Promise<Inputs> {
  const {
    metadata: { namespace, name },
    spec,
  } = endpoint;
  const services = await read.list(KeystoneService, {
    namespace,
    indexed: { by: BY_NAME_OR_FINALIZER, keys: [spec.serviceName, ...finalizersOfDependant(endpoint)] },
  });
  const service = services.find(({ metadata }) => metadata.name === spec.serviceName);
  const overlaps = (other: KeystoneEndpoint) =>
    Object.keys(other.spec.endpoints).some((key) => Object.hasOwn(spec.endpoints, key));
  const serviceId = service?.status?.serviceID;
  const isEstablished = ({ status }: KeystoneEndpoint) =>
    Number(serviceId !== undefined && status?.serviceID === serviceId);
  const [first] = (
    await read.list(KeystoneEndpoint, {
      namespace,
      indexed: { by: BY_SERVICE, keys: [spec.serviceName] },
      where: overlaps,
    })
  ).sort((a, b) => isEstablished(b) - isEstablished(a) || byAge(a, b));

  const link = await connect(endpoint, read, options, async (client, api) => {
    const { region } = adminOf(api);
    const inRegion = serviceId
      ? (await listEndpoints(client, { service_id: serviceId, region_id: region })).items
      : [];
    const isWanted = (entry: Entity) => Object.hasOwn(spec.endpoints, String(entry.interface));
    const { endpointIDs = {}, formerIDs = [] } = endpoint.status ?? {};
    const held = (await listEndpointsWith(client, [...Object.values(endpointIDs), ...formerIDs])).filter(
      (entry) => isHeldBy(endpoint, entry),
    );
    return {
      current: inRegion.filter(isWanted),
      dropped: inRegion.filter((entry) => !isWanted(entry) && isHeldBy(endpoint, entry)),
      former: held.filter((entry) => !inRegion.some(({ id }) => id === entry.id)),
      region,
    };
  });
  return {
    endpoint,
    service,
    services,
    rival: first?.metadata.name === name ? undefined : first,
    link,
    now,
  };
}
