import { annotationOf, own, Secret } from '@plinth/api-kubernetes';
import { Certificate, type Endpoint } from '@plinth/api-openstack';
import { DURATIONS } from '@plinth/api-placement';
import { done, findCondition, type Outcome, stalled, waiting } from '@plinth/conditions';
import { childMetadata, ensure, hostOf, isOurs, type Work } from '@plinth/openstack';
import { remove, type Write } from '@plinth/runtime';
import type { Inputs } from './gather';
import { authorityFor, exposuresFor, serviceOf, tlsLevelsOf, usersPodSecret, usersSecrets } from './section';

/** The Certificates that can be ours. */
export const ISSUED = {
  public: 'placement-public-svc',
  internal: 'placement-internal-svc',
  route: 'placement-public-route',
} as const;

/** On an issued Secret, which has no owner and outlives its Certificate. */
const ISSUED_FOR = 'plinth.internal/issued-for';

export const secretOf = (certificate: string): string => `cert-${certificate}`;

export const issuerRef = (name: string) => ({ group: 'cert-manager.io', kind: 'Issuer', name });

/** A Certificate that is wanted. */
export interface Request {
  readonly name: string;
  readonly authority: Endpoint;
  readonly dnsNames: readonly string[];
}

export const withoutCertManager = (level: string, ownSecrets: string): Outcome =>
  stalled(
    'NoCertManager',
    `TLS is on, but cert-manager is not installed; install it, name your own certificates in ${ownSecrets}, or set spec.tls.${level}.enabled to false`,
  );

/** The pods' certificates that the user does not supply. `publicHosts` reach the pods with their TLS intact. */
export function podRequests({ plane }: Inputs, publicHosts: readonly string[]): Request[] {
  if (!tlsLevelsOf(plane).podLevel) return [];
  return exposuresFor(plane)
    .filter(({ endpoint }) => !usersPodSecret(plane, endpoint))
    .map((exposure) => {
      const { endpoint, override } = exposure;
      const host = hostOf(serviceOf(plane), exposure);
      const additional = own(override.metadata?.annotations, 'additionalSubjectNames')?.split(',') ?? [];
      const names = [
        host,
        `${host}.cluster.local`,
        ...additional.map((name) => name.trim()),
        ...(endpoint === 'public' ? publicHosts : []),
      ];
      return { name: ISSUED[endpoint], authority: endpoint, dnsNames: [...new Set(names.filter(Boolean))] };
    });
}

export function request(
  { plane, parent, certificates }: Inputs,
  { name, authority, dnsNames }: Request,
): Work {
  const {
    issuer,
    issuance: { cert },
  } = authorityFor(plane, authority);
  const labels = { 'service-cert': '' };
  const manifest = {
    metadata: childMetadata(parent, name, labels),
    spec: {
      secretName: secretOf(name),
      secretTemplate: { labels, annotations: { [ISSUED_FOR]: plane.metadata.name } },
      issuerRef: issuerRef(issuer),
      dnsNames: [...dnsNames],
      usages: ['key encipherment', 'digital signature', 'server auth'],
      duration: cert?.duration || DURATIONS.cert,
      renewBefore: cert?.renewBefore || undefined,
    },
  };
  return ensure(parent, Certificate, manifest, certificates.get(name));
}

export const awaitingIssue = (name: string, cause?: string): Outcome =>
  waiting('Requested', `cert-manager has not issued Certificate ${name} yet${cause ? `: ${cause}` : ''}`);

/** Whether cert-manager has issued the Certificate as it is now. */
export function issuanceOf(name: string, certificate: Certificate | undefined): Outcome {
  const said = findCondition(certificate?.status?.conditions, 'Ready');
  const isCurrent =
    (said?.observedGeneration ?? certificate?.metadata.generation) === certificate?.metadata.generation;
  return said?.status === 'True' && isCurrent
    ? done
    : awaitingIssue(name, isCurrent ? said?.message : undefined);
}

/** Removes these Certificates and their Secrets, where they are ours. A Secret that the user names is the user's. */
export function revoke({ plane, parent, certificates, secrets }: Inputs, names: readonly string[]): Write[] {
  return names.flatMap((name) => {
    const certificate = certificates.get(name);
    const secret = secrets.get(secretOf(name));
    const isIssuedForUs = certificate
      ? isOurs(parent, certificate)
      : secret && annotationOf(secret, ISSUED_FOR) === plane.metadata.name;
    if (!isIssuedForUs) return [];
    // The Certificate first, or cert-manager would fill the Secret again.
    return [
      ...(certificate ? [remove(Certificate, certificate)] : []),
      ...(secret && !usersSecrets(plane).includes(secret.metadata.name) ? [remove(Secret, secret)] : []),
    ];
  });
}
