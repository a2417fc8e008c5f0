// What the control plane's spec asks for. Nothing here looks at our own output, which could not be told from the user's.
import { isRecord, own } from '@plinth/api-kubernetes';
import { type Endpoint, ENDPOINTS } from '@plinth/api-openstack';
import type { CoreControlPlane, Issuance } from '@plinth/api-placement';
import { exposuresOf, type Exposure, type Subject } from '@plinth/openstack';
import { PLACEMENT } from '../api/profile';

export const NAMES = { api: 'placement', route: 'placement-public', bundle: 'combined-ca-bundle' } as const;

/** The two conditions that are ours in any mode. They start the ids of the plan's steps. */
export const API = 'OpenStackControlPlanePlacementAPIReady';
export const EXPOSE = 'OpenStackControlPlaneExposePlacementAPIReady';

export const SERVICE_LABEL = { 'osctlplane-service': PLACEMENT.name };

/** The original's, on both `core` kinds. Nobody else would ever remove them. */
export const INHERITED_FINALIZERS = {
  name: 'openstack.org/openstackcontrolplane',
  aliases: ['openstack.org/openstackversion'],
  inherited: true,
};

export const isEnabled = ({ spec }: CoreControlPlane): boolean =>
  spec.placement !== undefined && spec.placement.enabled !== false;

export const templateOf = ({ spec }: CoreControlPlane) => spec.placement?.template ?? {};

export const tlsLevelsOf = ({ spec }: CoreControlPlane) => ({
  ingress: spec.tls?.ingress?.enabled !== false,
  podLevel: spec.tls?.podLevel?.enabled !== false,
});

/** The names of the generated CAs' Issuers, Certificates and Secrets. */
export const ROOT_CAS = ENDPOINTS.map((endpoint) => `rootca-${endpoint}`);

/** One of the two CAs: `public` signs what clients outside see, and `internal` the rest. */
export interface Authority {
  readonly endpoint: Endpoint;
  readonly issuer: string;
  readonly isCustom: boolean;
  readonly issuance: Issuance;
}

export function authorityFor({ spec }: CoreControlPlane, endpoint: Endpoint): Authority {
  const issuance: Issuance = (endpoint === 'public' ? spec.tls?.ingress : spec.tls?.podLevel?.internal) ?? {};
  const custom = issuance.ca?.customIssuer;
  return { endpoint, issuer: custom || `rootca-${endpoint}`, isCustom: Boolean(custom), issuance };
}

export function authoritiesOf(plane: CoreControlPlane): Authority[] {
  const { ingress, podLevel } = tlsLevelsOf(plane);
  return ENDPOINTS.filter((endpoint) => podLevel || (ingress && endpoint === 'public')).map((endpoint) =>
    authorityFor(plane, endpoint),
  );
}

/** The PlacementAPI as the template describes it, for the names of its Services. */
export const serviceOf = (plane: CoreControlPlane): Subject => ({
  profile: PLACEMENT,
  owner: { ...plane, spec: templateOf(plane), status: undefined },
});

export const exposuresFor = (plane: CoreControlPlane): Exposure[] =>
  exposuresOf(serviceOf(plane), PLACEMENT.name);

export const usersUrl = (plane: CoreControlPlane): string | undefined =>
  own(templateOf(plane).override?.service, 'public')?.endpointURL || undefined;

export const usersPodSecret = (plane: CoreControlPlane, endpoint: Endpoint): string | undefined =>
  templateOf(plane).tls?.api?.[endpoint]?.secretName || undefined;

export const usersRouteSecret = ({ spec }: CoreControlPlane): string | undefined =>
  spec.placement?.apiOverride?.tls?.secretName || undefined;

export const usersSecrets = (plane: CoreControlPlane): string[] =>
  [usersRouteSecret(plane), ...ENDPOINTS.map((endpoint) => usersPodSecret(plane, endpoint))].flatMap(
    (name) => name ?? [],
  );

const NOT_SERVICES = [
  'applicationCredential',
  'messagingBus',
  'nodeSelector',
  'notificationsBus',
  'placement',
  'tls',
  'topologyRef',
];
const OFF_UNLESS_ENABLED = [
  'designate',
  'heat',
  'horizon',
  'ironic',
  'manila',
  'octavia',
  'redis',
  'watcher',
];

/** The other services that the spec enables. */
export const unmanagedSections = ({ spec }: CoreControlPlane): string[] =>
  Object.entries(spec)
    .filter(
      ([name, section]) =>
        isRecord(section) &&
        !NOT_SERVICES.includes(name) &&
        (own(section, 'enabled') ?? !OFF_UNLESS_ENABLED.includes(name)),
    )
    .map(([name]) => name)
    .sort();
