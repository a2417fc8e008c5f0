import { digest, Secret, secretValue } from '@plinth/api-kubernetes';
import { ENDPOINTS, type ServiceSpec } from '@plinth/api-openstack';
import { type Outcome, summarize, waiting } from '@plinth/conditions';
import { beside, type Reader } from '@plinth/runtime';
import { absent, invalidSecret, invalidSpec } from './outcomes';
import type { Subject } from './service/subject';

export const CA_BUNDLE_KEY = 'tls-ca-bundle.pem';

export interface TlsSource {
  readonly name: string;
  readonly keys: readonly string[];
  readonly secret: Secret | undefined;
}

export const servesTls = ({ tls }: ServiceSpec): boolean =>
  ENDPOINTS.some((endpoint) => tls?.api?.[endpoint]?.secretName);

export function gatherTls(subject: Subject, read: Reader): Promise<TlsSource[]> {
  const { tls } = subject.owner.spec;
  const named = [
    { name: tls?.caBundleSecretName, keys: [CA_BUNDLE_KEY] },
    ...ENDPOINTS.map((endpoint) => ({
      name: tls?.api?.[endpoint]?.secretName,
      keys: ['tls.crt', 'tls.key'],
    })),
  ].flatMap(({ name, keys }) => (name ? [{ name, keys }] : []));
  return Promise.all(
    named.map(async (source) => ({
      ...source,
      secret: await read.get(Secret, beside(subject.owner, source.name)),
    })),
  );
}

export function checkTls({ owner: { spec } }: Subject, sources: readonly TlsSource[]): Outcome {
  const without = ENDPOINTS.find((endpoint) => !spec.tls?.api?.[endpoint]?.secretName);
  if (without && servesTls(spec)) {
    const field = `spec.tls.api.${without}.secretName`;
    return invalidSpec(
      field,
      `${field} is not set, but both endpoints share one port`,
      'give both a certificate, or neither',
    );
  }
  return checkSources(sources);
}

export const checkCaBundle = (sources: readonly TlsSource[]): Outcome =>
  checkSources(sources.filter(({ keys }) => keys.includes(CA_BUNDLE_KEY)));

/** Names the first of `keys` under which the Secret has no PEM text. */
export function pemProblem(
  name: string,
  secret: Secret | undefined,
  keys: readonly string[],
): Outcome | undefined {
  const bad = keys.find((key) => !secretValue(secret, key)?.includes('-----BEGIN '));
  return bad === undefined
    ? undefined
    : invalidSecret(name, `Secret ${name} has no PEM text under the key ${bad}`);
}

function checkSources(sources: readonly TlsSource[]): Outcome {
  // A certificate is usually on its way from cert-manager. Without the bundle too, all are named in one error.
  const lacksBundle = sources.some(({ keys, secret }) => keys.includes(CA_BUNDLE_KEY) && !secret);
  return summarize(
    sources.flatMap(({ name, keys, secret }) => {
      const absence = absent(Secret, name, `create it with ${keys.join(' and ')}`);
      if (!secret)
        return lacksBundle
          ? absence
          : waiting('WaitingForCertificate', absence.cause, {
              remedy: absence.remedy,
              awaited: absence.awaited,
            });
      return pemProblem(name, secret, keys) ?? [];
    }),
  );
}

/** What the pods load at their start, and so must roll for. */
export const tlsContent = (sources: readonly TlsSource[]) =>
  sources.map(({ keys, secret }) => keys.map((key) => secretValue(secret, key)));

/** The key in `status.hash` that says which certificates all the pods serve. It changes once a rollout is over. */
export const SERVED_CERTIFICATES = 'certificates';

/** The Secrets of the certificates that a service is to serve. */
export const certificateSecretsOf = ({ tls }: ServiceSpec): string[] =>
  ENDPOINTS.flatMap((endpoint) => tls?.api?.[endpoint]?.secretName || []);

export const certificatesDigest = (secrets: readonly (Secret | undefined)[]): string | undefined =>
  secrets.length > 0 ? digest(secrets.map((secret) => secretValue(secret, 'tls.crt'))) : undefined;
