import { type Labels, own } from '@plinth/api-kubernetes';
import { type ControlPlaneObject, type Endpoint, ENDPOINTS, type SectionSpec } from '@plinth/api-openstack';
import { type Exposure, exposuresOf } from '../exposure';
import type { Profile } from '../service/subject';

// What the control plane's spec asks of one service. Nothing here looks at our own output, which could not be told from the user's.

/** One service's part of a control plane. Its key in the spec is the profile's name. */
export interface Section {
  readonly profile: Profile;
  readonly plane: ControlPlaneObject;
  /** Undefined where the control plane has no such section. */
  readonly spec: SectionSpec | undefined;
}

export const isEnabled = ({ spec }: Section): boolean => spec !== undefined && spec.enabled !== false;

export const templateOf = ({ spec }: Section) => spec?.template ?? {};

/** The path of the section, or of a field in it. */
export const fieldOf = ({ profile }: Section, ...path: string[]): string =>
  ['spec', profile.name, ...path].join('.');

export const serviceLabel = ({ profile }: Section): Labels => ({ 'osctlplane-service': profile.name });

/** The name of the Route or HTTPRoute, and of the Service behind it. */
export const routeName = ({ profile }: Section): string => `${profile.name}-public`;

/** The Certificates that can be the section's. */
export const certificateNames = ({ profile: { name } }: Section) => ({
  public: `${name}-public-svc`,
  internal: `${name}-internal-svc`,
  route: `${name}-public-route`,
});

export const secretOf = (certificate: string): string => `cert-${certificate}`;

export const exposuresIn = (section: Section): Exposure[] =>
  exposuresOf(templateOf(section), section.profile.name);

export const usersUrl = (section: Section): string | undefined =>
  own(templateOf(section).override?.service, 'public')?.endpointURL || undefined;

export const usersPodSecret = (section: Section, endpoint: Endpoint): string | undefined =>
  templateOf(section).tls?.api?.[endpoint]?.secretName || undefined;

export const usersRouteSecret = ({ spec }: Section): string | undefined =>
  spec?.apiOverride?.tls?.secretName || undefined;

export const usersSecrets = (section: Section): string[] =>
  [usersRouteSecret(section), ...ENDPOINTS.map((endpoint) => usersPodSecret(section, endpoint))].flatMap(
    (name) => name ?? [],
  );
