import { secret } from '@plinth/lab/testing';
import { signCertificate } from '../src';

export const tlsOf = (service) => ({
  api: {
    public: { secretName: `cert-${service}-public-svc` },
    internal: { secretName: `cert-${service}-internal-svc` },
  },
  caBundleSecretName: 'combined-ca-bundle',
});

/** The Secrets that `tls` names, from a new CA. Each certificate is for its own endpoint alone. */
export function certificatesFor(service, namespace, tls = tlsOf(service)) {
  const ca = signCertificate({ commonName: 'ca', isCA: true });
  const pairs = Object.entries(tls.api).map(([endpoint, { secretName }]) =>
    secret(secretName, signCertificate({ dnsNames: [`${service}-${endpoint}.${namespace}.svc`] }, ca)),
  );
  return [secret(tls.caBundleSecretName, { 'tls-ca-bundle.pem': ca['tls.crt'] }), ...pairs];
}
