import { KeystoneApi, KeystoneEndpoint, KeystoneService } from '@plinth/api-keystone';
import { isTerminating, type KubeObject, nameOf, Secret, secretValue } from '@plinth/api-kubernetes';
import { done, failed, type Outcome, waiting } from '@plinth/conditions';
import {
  CA_BUNDLE_KEY,
  finalizersFor,
  finalizersOfKind,
  hold,
  type IdentityClient,
  IdentityError,
  isOutcome,
  type Login,
  readValue,
  release,
  type Spellings,
  type Texts,
  textsFor,
  whyNotReady,
  servingAmong,
  type Work,
} from '@plinth/openstack';
import {
  ApiError,
  type Call,
  messageOf,
  type Plan,
  type Reader,
  type Step,
  type Write,
} from '@plinth/runtime';
import { adminOf } from '../api/profile';

// What KeystoneServices and KeystoneEndpoints share: reaching Keystone, and holding its object.

export interface CatalogOptions {
  readonly clientFor: (owner: string, login: Login) => IdentityClient;
  /** The catalog cannot be watched, so it is read again after this long. */
  readonly checkMs: number;
}

const RETRY_MS = 5000;

const connectionTexts = (subject: string) =>
  textsFor(subject, 'not started', 'not yet ready', 'ready', 'error occured');
export const CONNECTION_TEXTS: [string, Texts][] = [
  ['KeystoneAPIReady', connectionTexts('KeystoneAPI')],
  ['AdminServiceClientReady', connectionTexts('Admin client')],
];

/** The finalizer that a Service or an Endpoint puts on what it needs. */
export const holdsOf = (object: KubeObject): Spellings =>
  finalizersFor(finalizersOfKind(KeystoneService.is(object) ? KeystoneService : KeystoneEndpoint), object);

export interface Link<Found> {
  readonly apis: readonly KeystoneApi[];
  readonly api: KeystoneApi | undefined;
  readonly apiOutcome: Outcome;
  readonly clientOutcome: Outcome;
  /** What `look` found, and the client to change it with. Undefined if Keystone could not be read. */
  readonly catalog?: { readonly client: IdentityClient; readonly found: Found };
}

/** Logs in to the namespace's Keystone, if it is ready, and reads from it with `look`. A failure is a value. */
export async function connect<Found>(
  { metadata: { namespace } }: KubeObject,
  read: Reader,
  { clientFor }: CatalogOptions,
  look: (client: IdentityClient, api: KeystoneApi) => Promise<Found>,
): Promise<Link<Found>> {
  const apis = await read.list(KeystoneApi, { namespace });
  const api = servingAmong(apis);
  const link = { apis, api, apiOutcome: standing(api), clientOutcome: done };
  if (!api || link.apiOutcome.kind !== 'ready') return link;

  const { user, passwordKey } = adminOf(api);
  const [secret, bundle] = await Promise.all(
    [api.spec.secret, api.spec.tls?.caBundleSecretName ?? ''].map((name) =>
      read.get(Secret, { namespace, name }),
    ),
  );
  const password = readValue(api.spec.secret, secret, passwordKey, 'environment');
  if (isOutcome(password)) return { ...link, clientOutcome: password };
  const client = clientFor(namespace ?? '', {
    url: api.status?.apiEndpoints?.internal ?? '',
    user,
    password,
    ca: secretValue(bundle, CA_BUNDLE_KEY),
  });
  try {
    await client.connect(`${api.metadata.resourceVersion ?? ''}/${secret?.metadata.resourceVersion ?? ''}`);
    return { ...link, catalog: { client, found: await look(client, api) } };
  } catch (error) {
    return { ...link, clientOutcome: failed('KeystoneUnavailable', messageOf(error)) };
  }
}

function standing(api: KeystoneApi | undefined): Outcome {
  if (!api) return failed('Missing', 'KeystoneAPI not found');
  const cause = isTerminating(api)
    ? 'it is being deleted'
    : (whyNotReady(api) ??
      (api.status?.readyCount || api.spec.externalKeystoneAPI ? undefined : 'it has no replicas'));
  return cause === undefined ? done : waiting('Requested', `${nameOf(api)}: ${cause}`);
}

export const connectionSteps = (
  object: KubeObject,
  { api, apiOutcome, clientOutcome }: Link<unknown>,
): Step[] => [
  {
    id: 'KeystoneAPIReady',
    writes: api && apiOutcome.kind === 'ready' ? hold(KeystoneApi, api, holdsOf(object)) : [],
    outcome: apiOutcome,
  },
  { id: 'AdminServiceClientReady', outcome: clientOutcome },
];

export const releaseApis = (object: KubeObject, { apis }: Link<unknown>): Write[] =>
  release(KeystoneApi, apis, holdsOf(object));

/** With Keystone going too, there is no catalog to clean. */
export const isGoing = ({ api }: Link<unknown>): boolean => !api || isTerminating(api);

export const request = (
  client: IdentityClient,
  description: string,
  method: string,
  path: string,
  body?: unknown,
): Call => ({
  description,
  send: (guard) =>
    client.send(method, path, body, guard).catch((error: unknown) => {
      const needsPerson = error instanceof IdentityError && [400, 403].includes(error.status);
      throw needsPerson ? new ApiError(error.status, error.message) : error;
    }),
});

/** The next pass sees what the calls did. */
export const making = (calls: readonly Call[], otherwise: Outcome = done): Work => ({
  calls,
  outcome: calls.length > 0 ? waiting('Requested', '') : otherwise,
});

/** Nothing in Keystone can be watched, so the plan says when to look again. */
export function scheduled(
  steps: readonly Step[],
  link: Link<unknown>,
  now: Date,
  { checkMs }: CatalogOptions,
): Plan {
  const after = (ms: number) => new Date(now.getTime() + ms);
  const retry = link.clientOutcome.kind === 'failed' ? after(Math.min(RETRY_MS, checkMs)) : undefined;
  return { steps, wakeAt: link.catalog ? after(checkMs) : retry };
}
