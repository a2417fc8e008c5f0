import { type ControlPlaneObject, type Endpoint, ENDPOINTS, type Issuance } from '@plinth/api-openstack';

// What `spec.tls` asks for, which all sections share.

export const BUNDLE_NAME = 'combined-ca-bundle';

export const tlsLevelsOf = ({ spec }: ControlPlaneObject) => ({
  ingress: spec.tls?.ingress?.enabled !== false,
  podLevel: spec.tls?.podLevel?.enabled !== false,
});

/** The names of the generated CAs' Issuers, Certificates and Secrets. */
export const ROOT_CAS = ENDPOINTS.map((endpoint) => `rootca-${endpoint}`);

/** The data plane and other operators look an endpoint's Issuer up by this label. */
export const issuerLabel = (endpoint: Endpoint): string => `osp-rootca-issuer-${endpoint}`;

/** One of the two CAs: `public` signs what clients outside see, and `internal` the rest. */
export interface Authority {
  readonly endpoint: Endpoint;
  readonly issuer: string;
  readonly isCustom: boolean;
  readonly issuance: Issuance;
}

export function authorityFor({ spec }: ControlPlaneObject, endpoint: Endpoint): Authority {
  const issuance: Issuance = (endpoint === 'public' ? spec.tls?.ingress : spec.tls?.podLevel?.internal) ?? {};
  const custom = issuance.ca?.customIssuer;
  return { endpoint, issuer: custom || `rootca-${endpoint}`, isCustom: Boolean(custom), issuance };
}

export function authoritiesOf(plane: ControlPlaneObject): Authority[] {
  const { ingress, podLevel } = tlsLevelsOf(plane);
  return ENDPOINTS.filter((endpoint) => podLevel || (ingress && endpoint === 'public')).map((endpoint) =>
    authorityFor(plane, endpoint),
  );
}
