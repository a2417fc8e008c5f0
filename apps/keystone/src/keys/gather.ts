import type { KeystoneApi } from '@plinth/api-keystone';
import { type Pod, Secret, secretValue } from '@plinth/api-kubernetes';
import { CA_BUNDLE_KEY, type Http, isRunning, type TlsSource } from '@plinth/openstack';
import { messageOf, type Sources } from '@plinth/runtime';
import { KEYSTONE, NAMES } from '../api/profile';
import { REVISION } from './mounts';
import { CREDENTIAL_KEYS, KEY_BYTES } from './ring';
import { keyCountOf, wantsChange } from './schedule';

export interface KeyInputs {
  readonly secret: Secret | undefined;
  /** The running API pods that are not known to have the stored keys. Only worked out while a change is wanted. */
  readonly behind: readonly { readonly pod: string; readonly problem?: string }[];
  readonly random: Uint8Array;
}

export interface Reach {
  readonly http: Http;
  /** The host name that the pods' certificates are for. */
  readonly host: string;
  readonly tls: readonly TlsSource[];
}

/** Covers a difference between our clock and the API server's, and the time that a write takes. */
const CLOCK_MARGIN_MS = 60_000;

export async function gatherKeys(
  api: KeystoneApi,
  pods: readonly Pod[],
  reach: Reach,
  { read, now, randomBytes }: Sources,
): Promise<KeyInputs> {
  const secret = await read.get(Secret, { namespace: api.metadata.namespace, name: NAMES.keys });
  const random = randomBytes((keyCountOf(api) + CREDENTIAL_KEYS.length + 1) * KEY_BYTES);
  const revision = secretValue(secret, REVISION.key);
  if (!secret || !wantsChange(api, secret, now)) return { secret, behind: [], random };

  // A revision is the time of its write. Keys without one are as the original left them, when its pods were running too.
  const writtenAt = Date.parse(revision ?? '');
  const check = async (pod: Pod): Promise<KeyInputs['behind']> => {
    const { name, creationTimestamp = '' } = pod.metadata;
    const isOurs = pod.spec?.volumes?.some(({ projected }) =>
      projected?.sources?.some(({ secret }) => secret?.name === NAMES.keys),
    );
    if (revision === undefined) return isOurs ? [] : [{ pod: name }];
    if (Date.parse(creationTimestamp) > writtenAt + CLOCK_MARGIN_MS) return [];
    return askRevision(pod, reach).then(
      (answer) => (answer === revision ? [] : [{ pod: name }]),
      (error: unknown) => [{ pod: name, problem: messageOf(error) }],
    );
  };
  // A container that starts later reads the keys as they are then.
  return { secret, behind: (await Promise.all(pods.filter(isRunning).map(check))).flat(), random };
}

async function askRevision({ spec, status }: Pod, { http, host, tls }: Reach): Promise<string | undefined> {
  const probe = spec?.containers[0]?.readinessProbe?.httpGet;
  if (!status?.podIP) throw new Error('it has no IP address');
  if (!probe) throw new Error('it does not serve');
  // Its own certificate will do as well as a CA: all that is sent is a question, and the answer is not secret.
  const trusted = tls.flatMap(({ secret }) =>
    [CA_BUNDLE_KEY, 'ca.crt', 'tls.crt'].flatMap((key) => secretValue(secret, key) ?? []),
  );
  const url = `${probe.scheme === 'HTTPS' ? 'https' : 'http'}://${host}:${KEYSTONE.port}${REVISION.path}`;
  const reply = await http({
    method: 'GET',
    url,
    address: status.podIP,
    ca: trusted.join('\n') || undefined,
    deadlineMs: 2000,
  });
  return reply.status === 200 ? reply.text : undefined;
}
