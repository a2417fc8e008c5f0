import { HttpRoute, Route } from '@plinth/api-openstack';
import { done, ready } from '@plinth/conditions';
import { combine, discard, wantsIngress, type Work } from '@plinth/openstack';
import type { Write } from '@plinth/runtime';
import { ISSUED, revoke } from './certificates';
import type { Inputs } from './gather';
import { planHttpRoute } from './http-route';
import { planRoute } from './route';
import { exposuresFor, tlsLevelsOf, usersUrl } from './section';

/** One way to reach Placement from outside. */
export interface Ingress extends Work {
  /** What it writes, which therefore stays. */
  readonly keeps: readonly ('route' | 'http-route' | 'certificate')[];
  readonly host?: string;
  readonly url?: string;
  /** Clients' TLS ends in the pods, whose certificate then needs the host. */
  readonly passesThrough?: boolean;
}

/** Undefined if the public Service asks for none. */
export function planIngress(inputs: Inputs): Ingress | undefined {
  const { plane, installed, settings } = inputs;
  if (!exposuresFor(plane).some((exposure) => exposure.endpoint === 'public' && wantsIngress(exposure)))
    return undefined;
  if (installed.routes) return planRoute(inputs);
  // A Gateway would need a BackendTLSPolicy to reach pods that serve TLS.
  if (settings.gateway && !tlsLevelsOf(plane).podLevel) return planHttpRoute(inputs, settings.gateway);
  const local = ready(
    'ClusterLocal',
    'inside the cluster only, as there is no Route API; for more, set the endpointURL of your own ingress, or use --gateway with podLevel TLS off',
  );
  return { keeps: [], outcome: usersUrl(plane) ? done : local };
}

/** Removes what `ingress` has no use for. */
export function withdraw(inputs: Inputs, ingress: Ingress | undefined): Write[] {
  const { parent, route, httpRoute } = inputs;
  const keeps = ingress?.keeps ?? [];
  const { writes = [] } = combine(
    discard(parent, Route, keeps.includes('route') ? undefined : route),
    discard(parent, HttpRoute, keeps.includes('http-route') ? undefined : httpRoute),
  );
  return [...writes, ...revoke(inputs, keeps.includes('certificate') ? [] : [ISSUED.route])];
}
