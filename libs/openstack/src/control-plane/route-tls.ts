import { Secret, secretValue } from '@plinth/api-kubernetes';
import { ENDPOINTS, type RouteTls } from '@plinth/api-openstack';
import { done } from '@plinth/conditions';
import { combine, type Work } from '@plinth/runtime';
import { invalidSpec, missing, verbatim } from '../outcomes';
import { certificatesIn } from '../pem';
import { INTERNAL_BUNDLE_KEY } from './bundle';
import { awaitingIssue, issuanceOf } from '../network/issuance';
import { requestCertificate, withoutCertManager } from './certificates';
import type { SectionInputs } from './inputs';
import { certificateNames, fieldOf, secretOf, usersPodSecret, usersRouteSecret } from './section';
import { tlsLevelsOf } from './tls-levels';

interface Presented extends Work {
  readonly tls: RouteTls | undefined;
  /** The certificate comes from cert-manager. */
  readonly isIssued: boolean;
}

function pairIn(secret: Secret | undefined): RouteTls | undefined {
  const [certificate, key, chain] = ['tls.crt', 'tls.key', 'ca.crt'].map((name) => secretValue(secret, name));
  return certificate && key ? { certificate, key, caCertificate: chain || undefined } : undefined;
}

/** The certificate that the router presents: the user's Secret, else an issued one. */
function presented(inputs: SectionInputs, host: string | undefined): Presented {
  const { route, secrets, installed, certificates } = inputs;
  // Until the right one is there, the one in use stays. A new Route gets the router's default.
  const { certificate, key, caCertificate } = route?.spec.tls ?? {};
  const inUse = { certificate, key, caCertificate };
  const name = usersRouteSecret(inputs);
  if (name !== undefined) {
    const pair = pairIn(secrets.get(name));
    const details = {
      remedy: secrets.get(name) && 'it needs tls.crt and tls.key',
      awaited: { kind: Secret.kind, name },
    };
    const lack = verbatim(
      missing(`OpenStackControlPlane custom TLS cert secret ${name} not yet available`, details),
    );
    return { tls: pair ?? inUse, isIssued: false, outcome: pair ? done : lack };
  }
  if (!installed.certManager)
    return {
      tls: inUse,
      isIssued: true,
      outcome: withoutCertManager('ingress', fieldOf(inputs, 'apiOverride.tls.secretName')),
    };
  if (!host) return { tls: inUse, isIssued: true, outcome: done };
  const issued = certificateNames(inputs).route;
  const pair = pairIn(secrets.get(secretOf(issued)));
  const issuance = issuanceOf(issued, certificates.get(issued));
  return {
    ...combine(requestCertificate(inputs, { name: issued, authority: 'public', dnsNames: [host] }), {
      outcome: pair || issuance.kind !== 'ready' ? issuance : awaitingIssue(issued),
    }),
    tls: pair ?? inUse,
    isIssued: true,
  };
}

/** The CAs of both endpoints, since the router may reach either virtual host. */
function podAuthorities(inputs: SectionInputs): string | undefined {
  const { bundle, secrets, route } = inputs;
  const users = ENDPOINTS.map((endpoint) =>
    secretValue(secrets.get(usersPodSecret(inputs, endpoint) ?? ''), 'ca.crt'),
  );
  const roots = [secretValue(bundle, INTERNAL_BUNDLE_KEY), ...users].flatMap((text) => certificatesIn(text));
  return [...new Set(roots.map(({ pem }) => pem))].join('') || route?.spec.tls?.destinationCACertificate;
}

/** The Route's `tls`, with the user's override merged last. */
export function planRouteTls(inputs: SectionInputs, host: string | undefined): Presented {
  const { ingress, podLevel } = tlsLevelsOf(inputs.plane);
  const override: RouteTls | undefined = inputs.spec?.apiOverride?.route?.spec?.tls;
  if (!ingress && !podLevel && !override) return { tls: undefined, isIssued: false, outcome: done };

  const termination =
    override?.termination ??
    (!podLevel ? 'edge' : ingress || override?.certificate ? 'reencrypt' : 'passthrough');
  const base = {
    termination,
    insecureEdgeTerminationPolicy: 'Redirect',
    destinationCACertificate: termination === 'reencrypt' ? podAuthorities(inputs) : undefined,
  };
  if (Boolean(override?.certificate) !== Boolean(override?.key)) {
    const field = fieldOf(inputs, 'apiOverride.route.spec.tls');
    const problem = invalidSpec(field, `${field} needs both certificate and key, or neither`);
    return { tls: inputs.route?.spec.tls ?? base, isIssued: true, outcome: problem };
  }
  const needsPair =
    ingress && termination !== 'passthrough' && !override?.certificate && !override?.externalCertificate;
  const pair = needsPair ? presented(inputs, host) : { tls: {}, isIssued: false, outcome: done };
  return { ...pair, tls: { ...base, ...pair.tls, ...override } };
}
