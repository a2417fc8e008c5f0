import { KeystoneEndpoint, KeystoneService } from '@plinth/api-keystone';
import { byAge } from '@plinth/api-kubernetes';
import type { Entity } from '@plinth/openstack';
import type { Sources } from '@plinth/runtime';
import { adminOf } from '../api/profile';
import { type CatalogOptions, connect, holdsOf, type Link } from './connect';

interface Registered {
  /** The service's endpoints in the region. */
  readonly current: readonly Entity[];
  /** Endpoints that this object made, and that belong to another service, region or interface than it now names. */
  readonly leftovers: readonly Entity[];
  readonly region: string;
}

export interface Inputs {
  readonly endpoint: KeystoneEndpoint;
  readonly service: KeystoneService | undefined;
  /** The Services that may carry our finalizer. */
  readonly services: readonly KeystoneService[];
  /** An older Endpoint that has one of the same interfaces of the same Service. */
  readonly rival: KeystoneEndpoint | undefined;
  readonly link: Link<Registered>;
  readonly now: Date;
}

export async function gather(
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
