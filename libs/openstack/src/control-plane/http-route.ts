import { nameOf } from '@plinth/api-kubernetes';
import { type GatewayRef, HttpRoute } from '@plinth/api-openstack';
import { awaiting, done, findCondition, type Outcome, stalled, waiting } from '@plinth/conditions';
import { childMetadata, combine, ensure, obstacleIn } from '@plinth/runtime';
import { missing } from '../outcomes';
import { hostInDomain, type Ingress } from './ingress';
import type { SectionInputs } from './inputs';
import { routeName, serviceLabel } from './section';
import { tlsLevelsOf } from './tls-levels';

const unanswered = (name: string, gateway: GatewayRef) =>
  waiting('WaitingForGateway', `Gateway ${gateway.name} has not accepted HTTPRoute ${name} yet`, {
    awaited: { kind: HttpRoute.kind, name },
  });

function acceptance(name: string, route: HttpRoute | undefined, gateway: GatewayRef): Outcome {
  if (!route) return unanswered(name, gateway);
  const said = (route.status?.parents ?? [])
    .filter(
      ({ parentRef }) =>
        parentRef.name === gateway.name &&
        (parentRef.namespace ?? route.metadata.namespace) === gateway.namespace,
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
      { awaited: awaiting(route) },
    );
  const backend = findCondition(said, 'ResolvedRefs');
  if (backend?.status === 'False')
    return waiting('WaitingForGateway', `${nameOf(route)} has no backend yet: ${backend.message ?? ''}`, {
      awaited: awaiting(route),
    });
  return accepted?.status === 'True' ? done : unanswered(name, gateway);
}

/** The Gateway's listener holds the certificate. Attaching by port keeps the service off a plain listener while TLS is on. */
export function planHttpRoute(inputs: SectionInputs, gateway: GatewayRef): Ingress {
  const { profile, plane, spec, httpRoute, installed } = inputs;
  const name = routeName(inputs);
  if (!installed.httpRoutes)
    return {
      keeps: [],
      outcome: missing('the Gateway API is not installed', {
        remedy: 'install it, or run without --gateway',
      }),
    };
  // Someone else's HTTPRoute may serve another host, so no URL is published for it.
  const obstacle = obstacleIn(plane, httpRoute);
  if (obstacle?.kind === 'stalled') return { keeps: [], outcome: obstacle };
  const override = spec?.apiOverride?.route;
  const host = override?.spec?.host || (hostInDomain(inputs) ?? '');
  const [scheme, port] = tlsLevelsOf(plane).ingress ? ['https', 443] : ['http', 80];
  const manifest = {
    metadata: {
      ...childMetadata(plane, name, { ...serviceLabel(inputs), ...override?.metadata?.labels }),
      annotations: override?.metadata?.annotations,
    },
    spec: {
      parentRefs: [{ group: HttpRoute.group, kind: 'Gateway', ...gateway, port }],
      hostnames: [host],
      rules: [
        {
          matches: [{ path: { type: 'PathPrefix', value: '/' } }],
          backendRefs: [{ group: '', kind: 'Service', name, port: profile.port, weight: 1 }],
        },
      ],
    },
  };
  return {
    ...combine(ensure(plane, HttpRoute, manifest, httpRoute), {
      outcome: acceptance(name, httpRoute, gateway),
    }),
    ifChanged: unanswered(name, gateway),
    keeps: ['http-route'],
    url: `${scheme}://${host}`,
  };
}
