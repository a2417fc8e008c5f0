import { HttpRoute, Route } from '@plinth/api-openstack';
import { done, ready } from '@plinth/conditions';
import { combine, discard, type Write } from '@plinth/runtime';
import { wantsIngress } from '../exposure';
import { discardCertificates } from './certificates';
import { planHttpRoute } from './http-route';
import type { Ingress } from './ingress';
import type { SectionInputs } from './inputs';
import { planRoute } from './route';
import { certificateNames, exposuresIn, usersUrl } from './section';
import { tlsLevelsOf } from './tls-levels';

/** Undefined if the public Service asks for none. */
export function planIngress(inputs: SectionInputs): Ingress | undefined {
  const { plane, installed, settings } = inputs;
  if (!exposuresIn(inputs).some((exposure) => exposure.endpoint === 'public' && wantsIngress(exposure)))
    return undefined;
  if (installed.routes) return planRoute(inputs);
  // A Gateway would need a BackendTLSPolicy to reach pods that serve TLS.
  if (settings.gateway && !tlsLevelsOf(plane).podLevel) return planHttpRoute(inputs, settings.gateway);
  const local = ready('ClusterLocal', 'inside the cluster only, as there is no Route API', {
    remedy: 'for more, set the endpointURL of your own ingress, or use --gateway with podLevel TLS off',
  });
  return { keeps: [], outcome: usersUrl(inputs) ? done : local };
}

/** Removes what `ingress` has no use for. */
export function discardUnusedIngress(inputs: SectionInputs, ingress: Ingress | undefined): Write[] {
  const { plane, route, httpRoute } = inputs;
  const keeps = ingress?.keeps ?? [];
  const { writes = [] } = combine(
    discard(plane, Route, keeps.includes('route') ? undefined : route),
    discard(plane, HttpRoute, keeps.includes('http-route') ? undefined : httpRoute),
  );
  return [
    ...writes,
    ...discardCertificates(inputs, keeps.includes('certificate') ? [] : [certificateNames(inputs).route]),
  ];
}
