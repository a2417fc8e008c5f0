import type { GatewayRef } from '@plinth/api-openstack';
import { childMetadata, obstacleIn } from '@plinth/runtime';
import { ensureHttpRoute } from '../network/http-route';
import { missing } from '../outcomes';
import { hostInDomain, type Ingress } from './ingress';
import type { SectionInputs } from './inputs';
import { routeName, serviceLabel } from './section';
import { tlsLevelsOf } from './tls-levels';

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
  const hasTls = tlsLevelsOf(plane).ingress;
  const metadata = {
    ...childMetadata(plane, name, { ...serviceLabel(inputs), ...override?.metadata?.labels }),
    annotations: override?.metadata?.annotations,
  };
  const backend = { name, port: profile.port };
  return {
    ...ensureHttpRoute(plane, { metadata, gateway, host, hasTls, backend }, httpRoute),
    keeps: ['http-route'],
    url: `${hasTls ? 'https' : 'http'}://${host}`,
  };
}
