import { type Pod, secretValue } from '@plinth/api-kubernetes';
import type { Http } from '@plinth/keystone-client';
import { CA_BUNDLE_KEY, type TlsSource } from '@plinth/openstack';
import { messageOf } from '@plinth/runtime';
import { KEYSTONE } from '../api/profile';

export interface Reach {
  readonly http: Http;
  /** The host name that the pods' certificates are for. */
  readonly host: string;
  readonly tls: readonly TlsSource[];
}

/** A pod that is not known to have the stored keys. */
export interface Behind {
  readonly pod: string;
  readonly problem?: string;
}

/** The kubelet says nothing when it updates a mount, so the pods are asked again. */
const ASK_AGAIN_MS = 2000;
const ASK_UNREACHABLE_AGAIN_MS = 15_000;

export const askAgainAt = (behind: readonly Behind[], now: Date): Date =>
  new Date(now.getTime() + (behind.some(({ problem }) => problem) ? ASK_UNREACHABLE_AGAIN_MS : ASK_AGAIN_MS));

export const describeBehind = ({ pod, problem }: Behind): string =>
  `pod ${pod} ${problem ? `to say which keys it has (${problem})` : 'to load the current ones'}`;

/** Nothing, if the pod serves `revision` at `path`. */
export function checkRevision(pod: Pod, path: string, revision: string, reach: Reach): Promise<Behind[]> {
  const { name } = pod.metadata;
  return ask(pod, path, reach).then(
    (answer) => (answer === revision ? [] : [{ pod: name }]),
    (error: unknown) => [{ pod: name, problem: messageOf(error) }],
  );
}

async function ask({ spec, status }: Pod, path: string, { http, host, tls }: Reach) {
  const probe = spec?.containers[0]?.readinessProbe?.httpGet;
  if (!status?.podIP) throw new Error('it has no IP address');
  if (!probe) throw new Error('it does not serve');
  // The pod's own certificate may be trusted in place of a CA, since neither the request nor the reply is secret.
  const trusted = tls.flatMap(({ secret }) =>
    [CA_BUNDLE_KEY, 'ca.crt', 'tls.crt'].flatMap((key) => secretValue(secret, key) ?? []),
  );
  const url = `${probe.scheme === 'HTTPS' ? 'https' : 'http'}://${host}:${KEYSTONE.port}${path}`;
  const reply = await http({
    method: 'GET',
    url,
    address: status.podIP,
    ca: trusted.join('\n') || undefined,
    deadlineMs: 2000,
  });
  return reply.status === 200 ? reply.text : undefined;
}
