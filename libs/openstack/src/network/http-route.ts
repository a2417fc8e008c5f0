import { jsonEqual, type KubeObject, nameOf } from '@plinth/api-kubernetes';
import { type GatewayRef, HttpRoute } from '@plinth/api-openstack';
import { awaiting, done, findCondition, type Outcome, stalled, waiting } from '@plinth/conditions';
import { combine, ensure, type Work } from '@plinth/runtime';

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

export interface WantedRoute {
  readonly metadata: HttpRoute['metadata'];
  readonly gateway: GatewayRef;
  readonly host: string;
  readonly hasTls: boolean;
  readonly backend: { readonly name: string; readonly port: number };
}

/** The Gateway's listener holds the certificate. Attaching by port keeps the service off a plain listener while TLS is on. */
export function ensureHttpRoute(
  owner: KubeObject,
  { metadata, gateway, host, hasTls, backend }: WantedRoute,
  live: HttpRoute | undefined,
): Work {
  const spec = {
    parentRefs: [{ group: HttpRoute.group, kind: 'Gateway', ...gateway, port: hasTls ? 443 : 80 }],
    hostnames: [host],
    rules: [
      {
        matches: [{ path: { type: 'PathPrefix', value: '/' } }],
        backendRefs: [{ group: '', kind: 'Service', ...backend, weight: 1 }],
      },
    ],
  };
  // What the Gateway has said is about the route as it is stored.
  const isStored = jsonEqual(
    [live?.spec.parentRefs, live?.spec.hostnames],
    [spec.parentRefs, spec.hostnames],
  );
  return {
    ...combine(ensure(owner, HttpRoute, { metadata, spec }, live), {
      outcome: acceptance(metadata.name, isStored ? live : undefined, gateway),
    }),
    ifChanged: unanswered(metadata.name, gateway),
  };
}
