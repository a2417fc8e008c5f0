import {
  annotationOf,
  isControlledBy,
  isTerminating,
  type Labels,
  type OwnerReference,
} from '@plinth/api-kubernetes';
import { Route, serviceFields } from '@plinth/api-openstack';
import { done, type Outcome, stalled, waiting } from '@plinth/conditions';
import { childMetadata, combine, ensure, obstacleIn } from '@plinth/runtime';
import { verbatim } from '../outcomes';
import { routeHost, routeRefusal } from '../routes';
import { hostInDomain, type Ingress } from './ingress';
import type { SectionInputs } from './inputs';
import { planRouteTls } from './route-tls';
import { routeName, type Section, serviceLabel, templateOf } from './section';

/** On the service's object. A Route that is deleted comes back under the host that the catalog has. */
export const ROUTE_HOST = 'plinth.internal/route-host';

const ROUTER_TIMEOUT = 'haproxy.router.openshift.io/timeout';

/** Both timeout annotations follow `apiTimeout`. The router's is the user's if it stands alone or differs from ours. */
function annotations(section: Section): Labels {
  const ourKey = `api.${section.profile.name}.openstack.org/timeout`;
  const { [ourKey]: ours, ...given } = section.spec?.apiOverride?.route?.metadata?.annotations ?? {};
  if (given[ROUTER_TIMEOUT] !== undefined && given[ROUTER_TIMEOUT] !== ours) return given;
  const timeout = `${templateOf(section).apiTimeout ?? serviceFields.apiTimeout.default}s`;
  return { ...given, [ROUTER_TIMEOUT]: timeout, [ourKey]: timeout };
}

function secondOwner({ plane, api }: SectionInputs): OwnerReference[] {
  if (!api || !isControlledBy(api, plane) || isTerminating(api)) return [];
  return [
    { apiVersion: api.apiVersion, kind: api.kind, name: api.metadata.name, uid: api.metadata.uid ?? '' },
  ];
}

function admitted(inputs: SectionInputs, host: string | undefined): Outcome {
  const { profile, route } = inputs;
  const name = routeName(inputs);
  const awaited = { kind: Route.kind, name };
  const remedy = 'if no router assigns one, set one in the override, or use --public-domain';
  if (!host || routeHost(route) !== host)
    return waiting('WaitingForRouter', `Route ${name} has no host yet`, { remedy, awaited });
  const refusal = routeRefusal(route);
  if (refusal === undefined) return done;
  const cause = `OpenStackControlPlane ${profile.name} route ${name} admission failed: ${refusal}`;
  return verbatim(stalled('RouteRefused', cause, { awaited }));
}

export function planRoute(inputs: SectionInputs): Ingress {
  const { plane, spec, route, api } = inputs;
  const name = routeName(inputs);
  // Someone else's host must not reach the catalog.
  const obstacle = obstacleIn(plane, route);
  if (obstacle?.kind === 'stalled') return { keeps: [], outcome: obstacle };
  const override = spec?.apiOverride?.route;
  const { host: usersHost, subdomain, to, ...rest } = override?.spec ?? {};
  // OpenShift assigns a host as the Route is made, so one that exists without a host will get none.
  const fallback = (api && annotationOf(api, ROUTE_HOST)) || (route && hostInDomain(inputs));
  const written = usersHost || route?.spec.host || (subdomain ? undefined : fallback);
  const host = written || routeHost(route) || fallback;
  const { tls, isIssued, ...security } = planRouteTls(inputs, host);

  const metadata = childMetadata(plane, name, { ...serviceLabel(inputs), ...override?.metadata?.labels });
  const manifest = {
    metadata: {
      ...metadata,
      annotations: annotations(inputs),
      ownerReferences: [...(metadata.ownerReferences ?? []), ...secondOwner(inputs)],
    },
    spec: {
      port: { targetPort: name },
      ...rest,
      host: written,
      subdomain,
      to: { kind: 'Service', name, ...to },
      tls,
    },
  };
  const work = combine(ensure(plane, Route, manifest, route), security, { outcome: admitted(inputs, host) });
  return {
    ...work,
    ifChanged:
      work.outcome.kind === 'ready' ? waiting('InProgress', `Route ${name} has just changed`) : undefined,
    keeps: isIssued ? ['route', 'certificate'] : ['route'],
    host,
    url: host && `${tls ? 'https' : 'http'}://${host}`,
    passesThrough: tls?.termination === 'passthrough',
  };
}
