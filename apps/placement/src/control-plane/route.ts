import { annotationOf, isTerminating, type Labels, type OwnerReference } from '@plinth/api-kubernetes';
import { Route } from '@plinth/api-openstack';
import { done, type Outcome, stalled, waiting } from '@plinth/conditions';
import {
  childMetadata,
  combine,
  ensure,
  isOurs,
  obstacleIn,
  routeHost,
  routeRefusal,
  verbatim,
} from '@plinth/openstack';
import type { Ingress } from './exposure';
import type { Inputs } from './gather';
import { planRouteTls } from './route-tls';
import { NAMES, SERVICE_LABEL, templateOf } from './section';

/** On the PlacementAPI. A Route that is deleted comes back under the host that the catalog has. */
export const ROUTE_HOST = 'plinth.internal/route-host';

const ROUTER_TIMEOUT = 'haproxy.router.openshift.io/timeout';
const OUR_TIMEOUT = 'api.placement.openstack.org/timeout';

export const hostInDomain = ({ plane, settings }: Inputs): string | undefined =>
  settings.publicDomain && `${NAMES.route}-${plane.metadata.namespace ?? ''}.${settings.publicDomain}`;

/** The pair follows `apiTimeout`. The router's alone, or one that differs from its twin, is the user's. */
function annotations({ plane }: Inputs): Labels {
  const { [OUR_TIMEOUT]: twin, ...given } =
    plane.spec.placement?.apiOverride?.route?.metadata?.annotations ?? {};
  if (given[ROUTER_TIMEOUT] !== undefined && given[ROUTER_TIMEOUT] !== twin) return given;
  const timeout = `${templateOf(plane).apiTimeout ?? 60}s`;
  return { ...given, [ROUTER_TIMEOUT]: timeout, [OUR_TIMEOUT]: timeout };
}

function secondOwner({ parent, api }: Inputs): OwnerReference[] {
  if (!api || !isOurs(parent, api) || isTerminating(api)) return [];
  return [
    { apiVersion: api.apiVersion, kind: api.kind, name: api.metadata.name, uid: api.metadata.uid ?? '' },
  ];
}

function admitted({ route }: Inputs, host: string | undefined): Outcome {
  if (!host || routeHost(route) !== host)
    return waiting(
      'Requested',
      `Route ${NAMES.route} has no host yet; if no router assigns one, set one in the override, or use --public-domain`,
    );
  const refusal = routeRefusal(route);
  return refusal === undefined
    ? done
    : verbatim(
        stalled(
          'RouteRefused',
          `OpenStackControlPlane placement route ${NAMES.route} admission failed: ${refusal}`,
        ),
      );
}

export function planRoute(inputs: Inputs): Ingress {
  const { plane, parent, route, api } = inputs;
  // Someone else's host must not reach the catalog.
  const obstacle = obstacleIn(parent, route);
  if (obstacle?.kind === 'stalled') return { keeps: [], outcome: obstacle };
  const override = plane.spec.placement?.apiOverride?.route;
  const { host: usersHost, subdomain, to, ...rest } = override?.spec ?? {};
  // OpenShift assigns a host as the Route is made, so one that exists without a host will get none.
  const fallback = (api && annotationOf(api, ROUTE_HOST)) || (route && hostInDomain(inputs));
  const written = usersHost || route?.spec.host || (subdomain ? undefined : fallback);
  const host = written || routeHost(route) || fallback;
  const { tls, isIssued, ...security } = planRouteTls(inputs, host);

  const metadata = childMetadata(parent, NAMES.route, { ...SERVICE_LABEL, ...override?.metadata?.labels });
  const manifest = {
    metadata: {
      ...metadata,
      annotations: annotations(inputs),
      ownerReferences: [...(metadata.ownerReferences ?? []), ...secondOwner(inputs)],
    },
    spec: {
      port: { targetPort: NAMES.route },
      ...rest,
      host: written,
      subdomain,
      to: { kind: 'Service', name: NAMES.route, ...to },
      tls,
    },
  };
  const work = combine(ensure(parent, Route, manifest, route), security, { outcome: admitted(inputs, host) });
  return {
    ...work,
    ifChanged:
      work.outcome.kind === 'ready'
        ? waiting('Requested', `Route ${NAMES.route} has just changed`)
        : undefined,
    keeps: isIssued ? ['route', 'certificate'] : ['route'],
    host,
    url: host && `${tls ? 'https' : 'http'}://${host}`,
    passesThrough: tls?.termination === 'passthrough',
  };
}
