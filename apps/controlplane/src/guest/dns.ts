import { type ControlPlane, VIP_ROLE } from '@plinth/api-director';
import type { Network } from '../hosts/networks';
import { holderOf } from '../hosts/rivals';

export interface Dns {
  readonly domain: string;
  readonly servers: readonly string[];
  readonly searches: readonly string[];
}

interface DnsFields {
  readonly domainName?: string;
  readonly dnsServers?: readonly string[];
  readonly dnsSearchDomains?: readonly string[];
}

/** Each field is the object's own, else the ControlPlane's, else the NetConfig's. Empty counts as unset. */
export function dnsOf(fields: DnsFields, planes: readonly ControlPlane[], networks: readonly Network[]): Dns {
  const sources: (DnsFields | undefined)[] = [
    fields,
    holderOf(VIP_ROLE, planes)?.spec,
    networks[0]?.config.spec,
  ];
  const first = <Field extends keyof DnsFields>(field: Field) =>
    sources.find((source) => source?.[field]?.length)?.[field];
  return {
    domain: first('domainName') ?? 'localdomain',
    servers: first('dnsServers') ?? [],
    searches: first('dnsSearchDomains') ?? [],
  };
}

/** Kubernetes refuses a pod with more, and resolvers read no more. */
const MAX_POD_SERVERS = 3;

/** The DNS fields of a pod or a VM's pod. */
export const podDns = ({ servers, searches }: Dns) =>
  servers.length > 0 && {
    dnsPolicy: 'None',
    dnsConfig: {
      nameservers: servers.slice(0, MAX_POD_SERVERS),
      searches: searches.length > 0 ? [...searches] : undefined,
    },
  };
