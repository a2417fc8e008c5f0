import { type KubeObject, type Labels, own, Service } from '@plinth/api-kubernetes';
import {
  type Endpoint,
  ENDPOINTS,
  type MetalLbEndpoint,
  type ServiceOverride,
  type ServiceSpec,
} from '@plinth/api-openstack';
import { done, waiting } from '@plinth/conditions';
import { beside, combine, discard, ensure, type Reader, type Work } from '@plinth/runtime';
import { labelsOf, ownedMetadata, type Subject } from './service/subject';
import { servesTls } from './tls';

/** One endpoint's Service. */
export interface Exposure {
  readonly endpoint: Endpoint;
  readonly name: string;
  readonly labels: Labels;
  readonly annotations: Labels;
  readonly override: ServiceOverride;
}

export const hostOf = (owner: KubeObject, { name }: Exposure): string =>
  `${name}.${owner.metadata.namespace ?? ''}.svc`;

export const schemeOf = ({ owner }: Subject): string => (servesTls(owner.spec) ? 'https' : 'http');

export const urlOf = (subject: Subject, exposure: Exposure): string =>
  exposure.override.endpointURL ||
  `${schemeOf(subject)}://${hostOf(subject.owner, exposure)}:${subject.profile.port}`;

export type Urls = Readonly<Record<Endpoint, string>>;

export function urlsOf(subject: Subject, exposures: readonly Exposure[]): Urls {
  const urlFor = (endpoint: Endpoint) =>
    exposures
      .filter((exposure) => exposure.endpoint === endpoint)
      .map((exposure) => urlOf(subject, exposure))[0] ?? '';
  return { public: urlFor('public'), internal: urlFor('internal') };
}

const INGRESS = 'core.openstack.org/ingress_create';

const isClusterIp = (override: ServiceOverride) => (override.spec?.type || 'ClusterIP') === 'ClusterIP';

/** Whether the Service asks for a Route. The user's annotation can only decline one, as no other type needs it. */
export const wantsIngress = ({ annotations, override }: Exposure): boolean =>
  isClusterIp(override) && (own(override.metadata?.annotations, INGRESS) ?? annotations[INGRESS]) === 'true';

export const isLoadBalancer = ({ override }: Exposure): boolean => override.spec?.type === 'LoadBalancer';

/** The Services `<prefix>-public` and `<prefix>-internal`, with the spec's overrides. */
export const exposuresOf = (spec: ServiceSpec, prefix: string): Exposure[] =>
  ENDPOINTS.map((endpoint) => {
    const override = own(spec.override?.service, endpoint) ?? {};
    const annotations = { endpoint, [INGRESS]: String(endpoint === 'public' && isClusterIp(override)) };
    return { endpoint, name: `${prefix}-${endpoint}`, labels: { endpoint }, annotations, override };
  });

export function throughMetalLb(
  exposure: Exposure,
  { ipAddressPool, sharedIP, sharedIPKey, loadBalancerIPs = [] }: MetalLbEndpoint,
): Exposure {
  const annotations = {
    ...exposure.annotations,
    'metallb.universe.tf/address-pool': ipAddressPool,
    ...(loadBalancerIPs.length > 0 && { 'metallb.universe.tf/loadBalancerIPs': loadBalancerIPs.join(',') }),
    ...(sharedIP && { 'metallb.universe.tf/allow-shared-ip': sharedIPKey || ipAddressPool }),
  };
  return {
    ...exposure,
    annotations,
    override: { ...exposure.override, spec: { ...exposure.override.spec, type: 'LoadBalancer' } },
  };
}

/** The Services that have the wanted names, and any others of this service. */
export async function gatherServices(
  subject: Subject,
  exposures: readonly Exposure[],
  read: Reader,
): Promise<Service[]> {
  const [labelled, ...named] = await Promise.all([
    read.list(Service, {
      namespace: subject.owner.metadata.namespace,
      labels: { service: subject.profile.name },
    }),
    ...exposures.map(async ({ name }) => [await read.get(Service, beside(subject.owner, name))]),
  ]);
  return [
    ...new Map(
      [...labelled, ...named.flat()].flatMap((live) => (live ? [[live.metadata.name, live] as const] : [])),
    ).values(),
  ];
}

/** `selector` is the Deployment's, which an earlier operator may have fixed. */
export function planServices(
  subject: Subject,
  exposures: readonly Exposure[],
  services: readonly Service[],
  selector: Labels,
): Work {
  const wanted = exposures.map((exposure) => {
    const { name, labels, annotations, override } = exposure;
    const live = services.find(({ metadata }) => metadata.name === name);
    const dnsName = isLoadBalancer(exposure) && {
      'dnsmasq.network.openstack.org/hostname': hostOf(subject.owner, exposure),
    };
    const { port } = subject.profile;
    const manifest = {
      metadata: {
        ...ownedMetadata(subject, name, { ...override.metadata?.labels, ...labelsOf(subject), ...labels }),
        annotations: { ...annotations, ...dnsName, ...override.metadata?.annotations },
      },
      spec: {
        type: 'ClusterIP',
        ...override.spec,
        selector,
        ports: [{ name, port, targetPort: port, protocol: 'TCP' }],
      },
    };
    const isPending = isLoadBalancer(exposure) && !live?.status?.loadBalancer?.ingress?.length;
    const pending = waiting(
      'WaitingForLoadBalancer',
      `Service ${name} has no address from its load balancer yet`,
      { awaited: { kind: Service.kind, name } },
    );
    return combine(ensure(subject.owner, Service, manifest, live), { outcome: isPending ? pending : done });
  });
  const leftovers = services.filter(({ metadata }) => !exposures.some(({ name }) => name === metadata.name));
  return combine(...wanted, ...leftovers.map((live) => discard(subject.owner, Service, live)));
}
