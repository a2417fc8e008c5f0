import { own } from '@plinth/api-kubernetes';
import { type Endpoint, ENDPOINTS, type ServiceSpec } from '@plinth/api-openstack';
import { childMetadata } from '@plinth/runtime';
import type { Ingress } from './ingress';
import { ROUTE_HOST } from './route';
import {
  certificateNames,
  secretOf,
  type Section,
  serviceLabel,
  templateOf,
  usersPodSecret,
  usersUrl,
} from './section';
import { tlsLevelsOf } from './tls-levels';

function serviceOverrides(section: Section, ingress: Ingress | undefined) {
  const given = templateOf(section).override?.service;
  const overrides = ENDPOINTS.map((endpoint) => {
    const override = own(given, endpoint) ?? {};
    const labels = { ...override.metadata?.labels, osctlplane: '', ...serviceLabel(section) };
    const url = endpoint === 'public' ? (usersUrl(section) ?? ingress?.url) : override.endpointURL;
    return [endpoint, { ...override, endpointURL: url, metadata: { ...override.metadata, labels } }] as const;
  });
  return { ...given, ...Object.fromEntries(overrides) };
}

function tlsOf(section: Section, bundleName: string | undefined): ServiceSpec['tls'] {
  const certificate = (endpoint: Endpoint) => ({
    secretName: usersPodSecret(section, endpoint) ?? secretOf(certificateNames(section)[endpoint]),
  });
  const api = tlsLevelsOf(section.plane).podLevel
    ? { public: certificate('public'), internal: certificate('internal') }
    : undefined;
  const caBundleSecretName = templateOf(section).tls?.caBundleSecretName || bundleName;
  return api || caBundleSecretName ? { api, caBundleSecretName } : undefined;
}

export type SectionManifest = ReturnType<typeof renderSection>;

/** The service's object: the template, with what it inherits and what the control plane has worked out. */
export function renderSection(
  section: Section,
  ingress: Ingress | undefined,
  bundleName: string | undefined,
) {
  const { profile, plane } = section;
  const template = templateOf(section);
  return {
    metadata: {
      ...childMetadata(plane, profile.name),
      annotations: ingress?.host ? { [ROUTE_HOST]: ingress.host } : undefined,
    },
    spec: {
      ...template,
      secret: template.secret || (plane.spec.secret ?? ''),
      databaseInstance: template.databaseInstance || (template.externalDatabase ? undefined : 'openstack'),
      nodeSelector: template.nodeSelector ?? plane.spec.nodeSelector,
      topologyRef: template.topologyRef ?? plane.spec.topologyRef,
      override: { ...template.override, service: serviceOverrides(section, ingress) },
      tls: tlsOf(section, bundleName),
    },
  };
}
