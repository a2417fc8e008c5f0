import type { KeystoneApi } from '@plinth/api-keystone';
import { Route } from '@plinth/api-openstack';
import {
  admission,
  combine,
  discard,
  ensure,
  type Exposure,
  exposuresOf,
  isLoadBalancer,
  ownedMetadata,
  planServices,
  schemeOf,
  selectorOf,
  servesTls,
  throughMetalLb,
  type Urls,
  urlsOf,
  type Work,
} from '@plinth/openstack';
import type { Inputs } from './gather';
import { isOlderStyle, KEYSTONE, NAMES, subjectOf } from './profile';

export function exposuresFor(api: KeystoneApi): Exposure[] {
  const isOlder = isOlderStyle(api);
  return exposuresOf(subjectOf(api), isOlder ? KEYSTONE.name : api.metadata.name).map((current) => {
    const exposure = isOlder
      ? { ...current, labels: { [current.endpoint]: 'true' }, annotations: { endpoint: current.endpoint } }
      : current;
    const metalLb = api.spec.externalEndpoints?.find(({ endpoint }) => endpoint === exposure.endpoint);
    return metalLb ? throughMetalLb(exposure, metalLb) : exposure;
  });
}

/** The Services, and for an older manifest the Route. The URLs hold once the outcome is ready. */
export function planExposure({
  api,
  subject,
  exposures,
  services,
  deployment,
  route,
  hasRoutes,
}: Inputs): Work & { urls: Urls } {
  const served = planServices(subject, exposures, services, selectorOf(subject, deployment));
  const urls = urlsOf(subject, exposures);
  const target = exposures.find((exposure) => exposure.endpoint === 'public' && !isLoadBalancer(exposure));
  if (!isOlderStyle(api) || !hasRoutes || !target)
    return { ...combine(served, discard(subject, Route, route)), urls };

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
    ...combine(served, ensure(subject, Route, manifest, route), { outcome: admission(NAMES.route, route) }),
    urls: { ...urls, public: publicUrl },
  };
}
