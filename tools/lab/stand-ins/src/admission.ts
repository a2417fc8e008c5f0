import {
  ConfigMap,
  complete,
  defineKind,
  isRecord,
  type Kind,
  type KubeObject,
} from '@plinth/api-kubernetes';
import { type Lab, until } from '@plinth/lab';
import { type ApiClient, messageOf } from '@plinth/runtime';
import { fastify } from 'fastify';
import { signCertificate } from './openstack/sign';

const WebhookConfiguration = defineKind<KubeObject & { webhooks: object[] }>({
  group: 'admissionregistration.k8s.io',
  version: 'v1',
  kind: 'ValidatingWebhookConfiguration',
  plural: 'validatingwebhookconfigurations',
  namespaced: false,
});

/** Text where a rule is broken, and anything false where it holds. */
export type Refusal = string | false | undefined;

export interface User {
  readonly username: string;
  readonly groups?: readonly string[];
}

/** `old` is undefined for a new object. */
export type Admit<T> = (object: T, old: T | undefined, user: User) => Refusal[] | Promise<Refusal[]>;

interface Review<T> {
  readonly apiVersion: string;
  readonly kind: string;
  readonly request: { uid: string; object: T; oldObject: T | null; userInfo: User };
}

/** Whether the real API server's authorizer gives the user this right. */
export async function mayDo(
  client: ApiClient,
  { username, groups }: User,
  resourceAttributes: object,
): Promise<boolean> {
  const reply = await client.request({
    method: 'POST',
    path: '/apis/authorization.k8s.io/v1/subjectaccessreviews',
    body: { spec: { user: username, groups, resourceAttributes } },
  });
  return isRecord(reply) && isRecord(reply.status) && reply.status.allowed === true;
}

/** Has the API server refuse the objects that a neighbour's admission would, until the lab stops. */
export async function startAdmission<T extends KubeObject>(
  lab: Lab,
  kind: Kind<T>,
  admit: Admit<T>,
): Promise<void> {
  const pair = signCertificate({ addresses: ['127.0.0.1'] });
  const server = fastify({
    https: { cert: pair['tls.crt'], key: pair['tls.key'] },
    forceCloseConnections: true,
  });
  server.post<{ Body: Review<T> }>('/', async ({ body: { request, ...type } }) => {
    const { uid, object, oldObject, userInfo } = request;
    const found =
      object.kind === kind.kind ? await admit(object, oldObject ?? undefined, userInfo) : ['a probe'];
    const refusals = found.filter(Boolean);
    const status = { code: 403, reason: 'Forbidden', message: refusals.join('; ') };
    return {
      ...type,
      response: refusals.length === 0 ? { uid, allowed: true } : { uid, allowed: false, status },
    };
  });
  const url = await server.listen({ host: '127.0.0.1', port: 0 });
  lab.onStop(() => server.close());

  const name = `${kind.kind.toLowerCase()}.${kind.group}`;
  const webhook = ({ group, plural }: Kind) => ({
    admissionReviewVersions: ['v1'],
    sideEffects: 'None',
    timeoutSeconds: 30,
    clientConfig: { url, caBundle: Buffer.from(pair['ca.crt']).toString('base64') },
    rules: [
      { apiGroups: [group], apiVersions: ['*'], resources: [plural], operations: ['CREATE', 'UPDATE'] },
    ],
  });
  // The API server takes a moment to begin calling it. The probe is a ConfigMap, as the kind may be installed later.
  const labels = { 'admission-probe': name };
  const webhooks = [
    { ...webhook(kind), name },
    { ...webhook(ConfigMap), name: `probe.${name}`, objectSelector: { matchLabels: labels } },
  ];
  await lab.client.apply(
    WebhookConfiguration,
    complete(WebhookConfiguration, { metadata: { name }, webhooks }),
  );
  await until(async () => {
    const answer = await lab.client
      .request({
        method: 'POST',
        path: '/api/v1/namespaces/default/configmaps',
        query: { dryRun: 'All' },
        body: { metadata: { name: 'probe', labels } },
      })
      .then(() => 'it let the probe through', messageOf);
    if (!answer.includes('denied')) throw new Error(`the webhook ${name} is not in effect: ${answer}`);
  });
}
