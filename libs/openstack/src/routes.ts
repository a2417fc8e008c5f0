import { nameOf } from '@plinth/api-kubernetes';
import { Route } from '@plinth/api-openstack';
import { awaiting, done, type Outcome, stalled, waiting } from '@plinth/conditions';

/** A Route that asks for a subdomain has its host in the status alone. */
export const routeHost = (route: Route | undefined): string | undefined =>
  route?.spec.host || route?.status?.ingress?.find(({ host }) => host)?.host;

/** What the routers say, if each that has spoken refuses the Route. */
export function routeRefusal(route: Route | undefined): string | undefined {
  const verdicts = (route?.status?.ingress ?? []).flatMap(({ conditions = [] }) =>
    conditions.filter(({ type }) => type === 'Admitted'),
  );
  const [refusal] = verdicts.every(({ status }) => status === 'False') ? verdicts : [];
  return refusal && (refusal.message ?? '');
}

export function admission(name: string, route: Route | undefined): Outcome {
  if (!route || !routeHost(route))
    return waiting('WaitingForRouter', `Route ${name} has no host yet`, {
      awaited: { kind: Route.kind, name },
    });
  const refusal = routeRefusal(route);
  return refusal === undefined
    ? done
    : stalled('RouteRefused', `the router refuses ${nameOf(route)}: ${refusal}`, {
        awaited: awaiting(route),
      });
}
