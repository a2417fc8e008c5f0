import { BareMetalHost } from '@plinth/api-machines';
import { type Lab, until } from '@plinth/lab';
import { messageOf } from '@plinth/runtime';
import { fastify } from 'fastify';
import { signCertificate } from '../../openstack/sign';
import { refusalsOf } from './admission';

const NAME = 'baremetalhost.metal3.io';

interface Review {
  readonly apiVersion: string;
  readonly kind: string;
  readonly request: { uid: string; object: BareMetalHost; oldObject: BareMetalHost | null };
}

/** Has the API server refuse the hosts that metal3's webhook refuses, until the lab stops. */
export async function startHostWebhook(lab: Lab): Promise<void> {
  const pair = signCertificate({ addresses: ['127.0.0.1'] });
  const server = fastify({
    https: { cert: pair['tls.crt'], key: pair['tls.key'] },
    forceCloseConnections: true,
  });
  server.post<{ Body: Review }>('/', ({ body: { apiVersion, kind, request } }) => {
    const refusals = refusalsOf(request.object, request.oldObject ?? undefined);
    const status = { code: 403, reason: 'Forbidden', message: refusals.join('; ') };
    const verdict = refusals.length === 0 ? { allowed: true } : { allowed: false, status };
    return { apiVersion, kind, response: { uid: request.uid, ...verdict } };
  });
  const url = await server.listen({ host: '127.0.0.1', port: 0 });
  lab.onStop(() => server.close());

  const { group, version, plural, kind } = BareMetalHost;
  const webhook = {
    name: NAME,
    admissionReviewVersions: ['v1'],
    sideEffects: 'None',
    clientConfig: { url, caBundle: Buffer.from(pair['ca.crt']).toString('base64') },
    rules: [
      { apiGroups: [group], apiVersions: [version], resources: [plural], operations: ['CREATE', 'UPDATE'] },
    ],
  };
  const configuration = {
    apiVersion: 'admissionregistration.k8s.io/v1',
    kind: 'ValidatingWebhookConfiguration',
    metadata: { name: NAME },
    webhooks: [webhook],
  };
  await lab.kubectl(['create', '-f', '-'], [configuration]);

  // The API server takes a moment to begin calling it.
  const refused = {
    apiVersion: `${group}/${version}`,
    kind,
    metadata: { namespace: 'default', name: 'probe' },
    spec: { online: false, image: { url: '/without-checksum' } },
  };
  await until(async () => {
    const answer = await lab.kubectl(['create', '--dry-run=server', '-f', '-'], [refused]).catch(messageOf);
    if (!answer.includes(`"${NAME}" denied`)) throw new Error(`the webhook is not in effect: ${answer}`);
  });
}
