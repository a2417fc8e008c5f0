import type { KeystoneApi } from '@plinth/api-keystone';
import { nameOf } from '@plinth/api-kubernetes';
import { type Endpoint, Route } from '@plinth/api-openstack';
import { done, type Outcome, stalled, waiting } from '@plinth/conditions';
import {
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
  urlOf,
  type Work,
} from '@plinth/openstack';
import type { Inputs } from './gather';
import { isOlderStyle, KEYSTONE, NAMES, subjectOf } from './profile';

export type Urls = Readonly<Record<Endpoint, string>>;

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
  const urlFor = (endpoint: Endpoint) =>
    exposures
      .filter((exposure) => exposure.endpoint === endpoint)
      .map((exposure) => urlOf(subject, exposure))[0] ?? '';
  const urls = { public: urlFor('public'), internal: urlFor('internal') };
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
    ...combine(served, ensure(subject, Route, manifest, route), { outcome: admission(route) }),
    urls: { ...urls, public: publicUrl },
  };
}

function admission(route: Route | undefined): Outcome {
  if (!route?.spec.host) return waiting('Requested', `Route ${NAMES.route} has no host yet`);
  const verdicts = (route.status?.ingress ?? []).flatMap(({ conditions = [] }) =>
    conditions.filter(({ type }) => type === 'Admitted'),
  );
  const [refusal] = verdicts.every(({ status }) => status === 'False') ? verdicts : [];
  return refusal
    ? stalled('RouteRefused', `the router refuses ${nameOf(route)}: ${refusal.message ?? ''}`)
    : done;
}
