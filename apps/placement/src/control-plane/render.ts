import { type Manifest, own } from '@plinth/api-kubernetes';
import { type Endpoint, ENDPOINTS } from '@plinth/api-openstack';
import type { PlacementApi } from '@plinth/api-placement';
import { childMetadata } from '@plinth/openstack';
import { ISSUED, secretOf } from './certificates';
import type { Ingress } from './exposure';
import type { Inputs } from './gather';
import { imageToRun } from './image';
import { ROUTE_HOST } from './route';
import { NAMES, SERVICE_LABEL, templateOf, tlsLevelsOf, usersPodSecret, usersUrl } from './section';

/** Says on the PlacementAPI what was asked for and not done. It also makes asking a change, which raises the Event. */
const IGNORED = 'plinth.internal/ignored';

export const asksForCredential = ({ plane }: Inputs): boolean =>
  plane.spec.placement?.applicationCredential?.enabled === true;

function serviceOverrides({ plane }: Inputs, ingress: Ingress | undefined) {
  const given = templateOf(plane).override?.service;
  const overrides = ENDPOINTS.map((endpoint) => {
    const override = own(given, endpoint) ?? {};
    const labels = { ...override.metadata?.labels, osctlplane: '', ...SERVICE_LABEL };
    const url = endpoint === 'public' ? (usersUrl(plane) ?? ingress?.url) : override.endpointURL;
    return [endpoint, { ...override, endpointURL: url, metadata: { ...override.metadata, labels } }] as const;
  });
  return { ...given, ...Object.fromEntries(overrides) };
}

function tlsOf({ plane }: Inputs, bundleName: string | undefined): PlacementApi['spec']['tls'] {
  const certificate = (endpoint: Endpoint) => ({
    secretName: usersPodSecret(plane, endpoint) ?? secretOf(ISSUED[endpoint]),
  });
  const api = tlsLevelsOf(plane).podLevel
    ? { public: certificate('public'), internal: certificate('internal') }
    : undefined;
  const caBundleSecretName = templateOf(plane).tls?.caBundleSecretName || bundleName;
  return api || caBundleSecretName ? { api, caBundleSecretName } : undefined;
}

/** The template, with what it inherits and what the control plane has worked out. */
export function renderApi(
  inputs: Inputs,
  ingress: Ingress | undefined,
  bundleName: string | undefined,
): Manifest<PlacementApi> {
  const { plane, parent } = inputs;
  const template = templateOf(plane);
  const annotations = {
    ...(ingress?.host && { [ROUTE_HOST]: ingress.host }),
    ...(asksForCredential(inputs) && { [IGNORED]: 'spec.placement.applicationCredential' }),
  };
  return {
    metadata: {
      ...childMetadata(parent, NAMES.api),
      annotations: Object.keys(annotations).length > 0 ? annotations : undefined,
    },
    spec: {
      ...template,
      secret: template.secret || (plane.spec.secret ?? ''),
      databaseInstance: template.databaseInstance || (template.externalDatabase ? undefined : 'openstack'),
      containerImage: imageToRun(inputs),
      nodeSelector: template.nodeSelector ?? plane.spec.nodeSelector,
      topologyRef: template.topologyRef ?? plane.spec.topologyRef,
      override: { ...template.override, service: serviceOverrides(inputs, ingress) },
      tls: tlsOf(inputs, bundleName),
    },
  };
}
