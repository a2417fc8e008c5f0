import type { ControlPlaneObject } from '@plinth/api-openstack';
import { timestamp } from '@plinth/conditions';
import { authoritiesIn, rootsOf } from './authorities';
import type { SectionInputs } from './inputs';

/** The control plane's `status.tls`. */
export function authoritiesStatus(
  inputs: SectionInputs,
  caBundleSecretName: string | undefined,
): NonNullable<ControlPlaneObject['status']>['tls'] {
  const before = inputs.plane.status?.tls;
  const ours = authoritiesIn(inputs).flatMap((authority) =>
    rootsOf(inputs, authority)
      .slice(0, 1)
      .map(({ expires }) => ({ name: authority.issuer, expires: timestamp(expires) })),
  );
  const caList = ours.length > 0 ? ours : undefined;
  return before || caBundleSecretName ? { ...before, caBundleSecretName, caList } : undefined;
}
