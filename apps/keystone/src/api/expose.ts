import type { KeystoneApiWithDefaults } from '@plinth/api-keystone';
import { Route } from '@plinth/api-openstack';
import {
  admission,
  type Exposure,
  exposuresOf,
  type ExposureStep,
  isLoadBalancer,
  ownedMetadata,
  schemeOf,
  servesTls,
  throughMetalLb,
} from '@plinth/openstack';
import { combine, discard, ensure } from '@plinth/runtime';
import type { Inputs } from './inputs';
import { isOlderStyle, KEYSTONE, NAMES } from './profile';

export function exposuresFor(api: KeystoneApiWithDefaults): Exposure[] {
  const isOlder = isOlderStyle(api);
  return exposuresOf(api.spec, isOlder ? KEYSTONE.name : api.metadata.name).map((current) => {
    const exposure = isOlder
      ? { ...current, labels: { [current.endpoint]: 'true' }, annotations: { endpoint: current.endpoint } }
      : current;
    const metalLb = api.spec.externalEndpoints?.find(({ endpoint }) => endpoint === exposure.endpoint);
    return metalLb ? throughMetalLb(exposure, metalLb) : exposure;
  });
}

/** Adds a Route to the Services of an older manifest, whose condition has another name too. */
export function expose(
  { api, subject, exposures, route, hasRoutes }: Inputs,
  services: ExposureStep,
): ExposureStep {
  const { urls } = services;
  const id = isOlderStyle(api) ? 'ExposeServiceReady' : services.id;
  const target = exposures.find((exposure) => exposure.endpoint === 'public' && !isLoadBalancer(exposure));
  if (!isOlderStyle(api) || !hasRoutes || !target)
    return { id, ...combine(services, discard(api, Route, route)), urls };

  const manifest = {
    metadata: ownedMetadata(subject, NAMES.route),
    spec: {
      // Once the cluster has assigned it, it is in the catalog and must stay.
      host: route?.spec.host,
      to: { kind: 'Service', name: target.name },
      port: { targetPort: target.name },
      tls: servesTls(api.spec) ? { termination: 'passthrough' } : undefined,
    },
  };
  const publicUrl = target.override.endpointURL || `${schemeOf(subject)}://${route?.spec.host ?? ''}`;
  return {
    id,
    ...combine(services, ensure(subject.owner, Route, manifest, route), {
      outcome: admission(NAMES.route, route),
    }),
    urls: { ...urls, public: publicUrl },
  };
}
