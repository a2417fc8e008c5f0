import { KeystoneApi } from '@plinth/api-keystone';
import { nameOf, own, Secret, secretValue } from '@plinth/api-kubernetes';
import { Certificate, type Route } from '@plinth/api-openstack';
import type { Reader } from '@plinth/runtime';
import { certificatesIn, type PemCertificate } from '../pem';
import { certificatesDigest, certificateSecretsOf, SERVED_CERTIFICATES } from '../tls';
import type { Section } from './section';

/** Something in the namespace that presents a certificate. */
export interface Server {
  readonly name: string;
  /** Undefined while its pods may still serve a certificate that has been replaced. */
  readonly chain: readonly PemCertificate[] | undefined;
}

/** Keystone, the section's service and Route, and whatever cert-manager has issued a certificate for. */
export async function gatherServers(
  { profile, plane }: Section,
  route: Route | undefined,
  read: Reader,
): Promise<Server[]> {
  const { namespace } = plane.metadata;
  const [keystones, apis, certificates] = await Promise.all([
    read.list(KeystoneApi, { namespace }),
    read.list(profile.kind, { namespace }),
    read.list(Certificate, { namespace }),
  ]);
  const secretsNamed = (names: readonly string[]) =>
    Promise.all(names.map((name) => read.get(Secret, { namespace, name })));
  const serving = (secret: Secret | undefined): Server[] =>
    secret ? [{ name: nameOf(secret), chain: certificatesIn(secretValue(secret, 'tls.crt')) }] : [];

  const services = [...keystones, ...apis].map(async (api): Promise<Server[]> => {
    const secrets = await secretsNamed(certificateSecretsOf(api.spec));
    const served = own(api.status?.hash, SERVED_CERTIFICATES);
    const isRolling = served !== undefined && served !== certificatesDigest(secrets);
    return isRolling
      ? [{ name: `the rollout of ${nameOf(api)}`, chain: undefined }]
      : secrets.flatMap(serving);
  });
  const issued = await secretsNamed(certificates.flatMap(({ spec }) => (spec.isCA ? [] : spec.secretName)));
  return [
    ...(await Promise.all(services)).flat(),
    ...issued.flatMap(serving),
    ...(route ? [{ name: nameOf(route), chain: certificatesIn(route.spec.tls?.certificate) }] : []),
  ];
}
