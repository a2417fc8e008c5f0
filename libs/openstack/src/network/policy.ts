import { NetworkPolicy, type NetworkPolicyPeer } from '@plinth/api-kubernetes';
import { discard, ensure, type Work } from '@plinth/runtime';
import type { ServiceInputs } from '../service/inputs';
import { ownedMetadata } from '../service/subject';
import { MONITOR_PORT } from '../workload/pod';

/** OpenShift's DNS pods listen on 5353, and a policy sees the pod's port. */
const DNS_PORTS = [53, 5353];

const CONTROLLERS = { matchLabels: { 'app.kubernetes.io/part-of': 'plinth' } };

const SCHEME_PORTS = new Map(Object.entries({ 'http:': 80, 'https:': 443, 'ldap:': 389, 'ldaps:': 636 }));

/** The ports that these URLs dial. */
export const portsOf = (...urls: readonly (string | undefined)[]): number[] =>
  urls.flatMap((text = '') => {
    if (!URL.canParse(text)) return [];
    const { port, protocol } = new URL(text);
    return Number(port) || (SCHEME_PORTS.get(protocol) ?? []);
  });

/** Plinth's pods. A process outside the cluster leaves in place what one inside has written. */
function controllers({ replica, networkPolicy }: ServiceInputs): NetworkPolicyPeer[] {
  const namespace = replica?.namespace;
  if (namespace)
    return [
      {
        namespaceSelector: { matchLabels: { 'kubernetes.io/metadata.name': namespace } },
        podSelector: CONTROLLERS,
      },
    ];
  const peers = networkPolicy?.spec?.ingress?.[0]?.from ?? [];
  return peers
    .slice(1, 2)
    .filter(({ podSelector }) => podSelector?.matchLabels?.['app.kubernetes.io/part-of'] === 'plinth');
}

const tcp = (port: number) => ({ port, protocol: 'TCP' });

/**
 * `dialled` are the ports that the configuration names. Those that are allowed already stay until `isRolledOut`, as
 * old pods use them.
 */
export function planNetworkPolicy(
  inputs: ServiceInputs,
  dialled: readonly number[],
  isRolledOut: boolean,
): Work {
  const { api, subject, names, networkPolicy: live } = inputs;
  if (!api.spec.networkPolicy) return discard(api, NetworkPolicy, live);
  const { clients = [], monitoring = [], egress = [] } = api.spec.networkPolicy;
  const earlier = isRolledOut ? [] : (live?.spec?.egress?.[0]?.ports ?? []).map(({ port }) => Number(port));
  const ports = [...new Set([...DNS_PORTS, ...dialled, ...earlier])].filter(Boolean).sort((a, b) => a - b);
  const readers = [...controllers(inputs), ...monitoring];
  const spec = {
    podSelector: { matchLabels: { service: subject.profile.name } },
    policyTypes: ['Ingress', 'Egress'],
    ingress: [
      { from: [{ podSelector: {} }, ...controllers(inputs), ...clients], ports: [tcp(subject.profile.port)] },
      // A rule without peers would let everyone in.
      ...(readers.length > 0 ? [{ from: readers, ports: [tcp(MONITOR_PORT)] }] : []),
    ],
    egress: [
      { ports: [...ports.map(tcp), ...DNS_PORTS.map((port) => ({ port, protocol: 'UDP' }))] },
      ...egress,
    ],
  };
  return ensure(api, NetworkPolicy, { metadata: ownedMetadata(subject, names.deployment), spec }, live);
}
