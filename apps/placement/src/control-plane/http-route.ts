import { nameOf } from '@plinth/api-kubernetes';
import { type GatewayRef, HttpRoute } from '@plinth/api-openstack';
import { done, findCondition, type Outcome, stalled, waiting } from '@plinth/conditions';
import { childMetadata, combine, ensure, missing, obstacleIn } from '@plinth/openstack';
import { PLACEMENT } from '../api/profile';
import type { Ingress } from './exposure';
import type { Inputs } from './gather';
import { hostInDomain } from './route';
import { NAMES, SERVICE_LABEL, tlsLevelsOf } from './section';

const unanswered = ({ name }: GatewayRef) =>
  waiting('Requested', `Gateway ${name} has not accepted HTTPRoute ${NAMES.route} yet`);

function acceptance(route: HttpRoute | undefined, gateway: GatewayRef): Outcome {
  if (!route) return unanswered(gateway);
  const said = (route.status?.parents ?? [])
    .filter(
      ({ parentRef: { name, namespace = route.metadata.namespace } }) =>
        name === gateway.name && namespace === gateway.namespace,
    )
    .flatMap(({ conditions = [] }) => conditions)
    .filter(
      ({ observedGeneration = route.metadata.generation }) =>
        observedGeneration === route.metadata.generation,
    );
  const accepted = findCondition(said, 'Accepted');
  if (accepted?.status === 'False')
    return stalled(
      'RouteRefused',
      `Gateway ${gateway.name} refuses ${nameOf(route)}: ${accepted.message ?? ''}`,
    );
  const backend = findCondition(said, 'ResolvedRefs');
  if (backend?.status === 'False')
    return waiting('Requested', `${nameOf(route)} has no backend yet: ${backend.message ?? ''}`);
  return accepted?.status === 'True' ? done : unanswered(gateway);
}

/** The Gateway's listener holds the certificate. Attaching by port keeps Placement off a plain listener while TLS is on. */
export function planHttpRoute(inputs: Inputs, gateway: GatewayRef): Ingress {
  const { plane, parent, httpRoute, installed } = inputs;
  if (!installed.httpRoutes)
    return {
      keeps: [],
      outcome: missing('the Gateway API is not installed; install it, or run without --gateway'),
    };
  // Its host may be another, and ours would then lead nowhere.
  const obstacle = obstacleIn(parent, httpRoute);
  if (obstacle?.kind === 'stalled') return { keeps: [], outcome: obstacle };
  const override = plane.spec.placement?.apiOverride?.route;
  const host = override?.spec?.host || (hostInDomain(inputs) ?? '');
  const [scheme, port] = tlsLevelsOf(plane).ingress ? ['https', 443] : ['http', 80];
  const manifest = {
    metadata: {
      ...childMetadata(parent, NAMES.route, { ...SERVICE_LABEL, ...override?.metadata?.labels }),
      annotations: override?.metadata?.annotations,
    },
    spec: {
      parentRefs: [{ group: HttpRoute.group, kind: 'Gateway', ...gateway, port }],
      hostnames: [host],
      rules: [
        {
          matches: [{ path: { type: 'PathPrefix', value: '/' } }],
          backendRefs: [{ group: '', kind: 'Service', name: NAMES.route, port: PLACEMENT.port, weight: 1 }],
        },
      ],
    },
  };
  return {
    ...combine(ensure(parent, HttpRoute, manifest, httpRoute), { outcome: acceptance(httpRoute, gateway) }),
    ifChanged: unanswered(gateway),
    keeps: ['http-route'],
    url: `${scheme}://${host}`,
  };
}
