import { annotationOf, isControlledBy, own, Secret } from '@plinth/api-kubernetes';
import { Certificate, DURATIONS, type Endpoint } from '@plinth/api-openstack';
import { type Outcome, stalled } from '@plinth/conditions';
import { childMetadata, ensure, remove, type Work, type Write } from '@plinth/runtime';
import { hostOf } from '../exposure';
import type { SectionInputs } from './inputs';
import {
  certificateNames,
  exposuresIn,
  secretOf,
  type Section,
  usersPodSecret,
  usersSecrets,
} from './section';
import { authorityFor, tlsLevelsOf } from './tls-levels';

/** On an issued Secret, which has no owner and outlives its Certificate. */
const ISSUED_FOR = 'plinth.internal/issued-for';

export const issuerRef = (name: string) => ({ group: 'cert-manager.io', kind: 'Issuer', name });

/** A Certificate that is wanted. */
export interface CertificateRequest {
  readonly name: string;
  readonly authority: Endpoint;
  readonly dnsNames: readonly string[];
}

export const withoutCertManager = (level: string, ownSecrets: string): Outcome =>
  stalled('NoCertManager', 'TLS is on, but cert-manager is not installed', {
    remedy: `install it, name your own certificates in ${ownSecrets}, or set spec.tls.${level}.enabled to false`,
  });

/** The pods' certificates that the user does not supply. `publicHosts` reach the pods with their TLS intact. */
export function podRequests(section: Section, publicHosts: readonly string[]): CertificateRequest[] {
  const { plane } = section;
  if (!tlsLevelsOf(plane).podLevel) return [];
  return exposuresIn(section)
    .filter(({ endpoint }) => !usersPodSecret(section, endpoint))
    .map((exposure) => {
      const { endpoint, override } = exposure;
      const host = hostOf(plane, exposure);
      const additional = own(override.metadata?.annotations, 'additionalSubjectNames')?.split(',') ?? [];
      const names = [
        host,
        `${host}.cluster.local`,
        ...additional.map((name) => name.trim()),
        ...(endpoint === 'public' ? publicHosts : []),
      ];
      return {
        name: certificateNames(section)[endpoint],
        authority: endpoint,
        dnsNames: [...new Set(names.filter(Boolean))],
      };
    });
}

export function requestCertificate(
  { plane, certificates }: SectionInputs,
  { name, authority, dnsNames }: CertificateRequest,
): Work {
  const {
    issuer,
    issuance: { cert },
  } = authorityFor(plane, authority);
  const labels = { 'service-cert': '' };
  const manifest = {
    metadata: childMetadata(plane, name, labels),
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
  return ensure(plane, Certificate, manifest, certificates.get(name));
}

/** Removes these Certificates and their Secrets, where they are ours. A Secret that the user names is the user's. */
export function discardCertificates(inputs: SectionInputs, names: readonly string[]): Write[] {
  const { plane, certificates, secrets } = inputs;
  return names.flatMap((name) => {
    const certificate = certificates.get(name);
    const secret = secrets.get(secretOf(name));
    const isIssuedForUs = certificate
      ? isControlledBy(certificate, plane)
      : secret && annotationOf(secret, ISSUED_FOR) === plane.metadata.name;
    if (!isIssuedForUs) return [];
    // The Certificate first, or cert-manager would fill the Secret again.
    return [
      ...(certificate ? [remove(Certificate, certificate)] : []),
      ...(secret && !usersSecrets(inputs).includes(secret.metadata.name) ? [remove(Secret, secret)] : []),
    ];
  });
}
