import {
  KeystoneApi,
  type KeystoneApiWithDefaults,
  KeystoneEndpoint,
  KeystoneService,
} from '@plinth/api-keystone';
import {
  digest,
  isTerminating,
  nameOf,
  remembered,
  Secret,
  secretValue,
  type KubeObject,
} from '@plinth/api-kubernetes';
import { awaiting, done, failed, findCondition, isCurrent, type Outcome, waiting } from '@plinth/conditions';
import { type IdentityClient, IdentityError, type Login } from '@plinth/keystone-client';
import {
  addFinalizer,
  CA_BUNDLE_KEY,
  type FinalizerNames,
  finalizersFor,
  finalizersOfKind,
  IN_PROGRESS,
  NOT_CHECKED,
  readValue,
  removeFinalizers,
  SERVING,
  servingAmong,
  type Texts,
  textsFor,
  whyNotReady,
} from '@plinth/openstack';
import {
  ApiError,
  independently,
  messageOf,
  type Call,
  type Plan,
  type Reader,
  type RequestGuard,
  type Step,
  type Work,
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
export const finalizersOfDependant = (object: KubeObject): FinalizerNames =>
  finalizersFor(finalizersOfKind(KeystoneService.is(object) ? KeystoneService : KeystoneEndpoint), object);

export interface Link<Found> {
  readonly apis: readonly KeystoneApi[];
  readonly api: KeystoneApiWithDefaults | undefined;
  readonly apiOutcome: Outcome;
  readonly clientOutcome: Outcome;
  /** What `look` found, and the login that it used. Undefined if Keystone could not be read. */
  readonly catalog?: { readonly found: Found; readonly login: Login };
}

/** Every dependant puts a finalizer on the KeystoneAPI, and that concerns no other. */
const contentOf = remembered(({ metadata, ...content }: KeystoneApi) => ({
  version: digest([content, { ...metadata, finalizers: [], managedFields: [], resourceVersion: '' }]),
}));

/** Logs in to the namespace's Keystone, if it is ready, and reads from it with `look`. A failure is a value. */
export async function connect<Found>(
  object: KubeObject,
  read: Reader,
  { clientFor }: CatalogOptions,
  look: (client: IdentityClient, api: KeystoneApiWithDefaults) => Promise<Found>,
): Promise<Link<Found>> {
  const { namespace } = object.metadata;
  const ours = finalizersOfDependant(object);
  const apis = await read.list(KeystoneApi, {
    namespace,
    aspect: (api) => [contentOf(api).version, ours.map((name) => api.metadata.finalizers?.includes(name))],
  });
  const serving = servingAmong(apis);
  const api = serving && KeystoneApi.withDefaults(serving);
  const link = { apis, api, apiOutcome: checkApi(api), clientOutcome: done };
  if (!serving || !api || link.apiOutcome.kind !== 'ready') return link;

  const { user, passwordKey } = adminOf(api);
  const [secret, bundle] = await Promise.all(
    [api.spec.secret, api.spec.tls?.caBundleSecretName ?? ''].map((name) =>
      read.get(Secret, { namespace, name }),
    ),
  );
  const { value: password, problem } = readValue(api.spec.secret, secret, passwordKey, 'environment');
  if (problem) return { ...link, clientOutcome: problem };
  const url = api.status?.apiEndpoints?.internal ?? '';
  const login = { url, user, password, ca: secretValue(bundle, CA_BUNDLE_KEY) };
  const client = clientFor(namespace ?? '', login);
  try {
    await client.connect(`${contentOf(serving).version}/${secret?.metadata.resourceVersion ?? ''}`);
    return { ...link, catalog: { login, found: await look(client, api) } };
  } catch (error) {
    return { ...link, clientOutcome: failed('KeystoneUnavailable', messageOf(error)) };
  }
}

/** The old pods of a change that is held still serve, and the catalog need not wait for it. */
function isServing(api: KeystoneApi): boolean {
  const serving = findCondition(api.status?.conditions, SERVING.condition);
  return isCurrent(api) && serving?.status === 'True' && serving.reason !== NOT_CHECKED;
}

function checkApi(api: KeystoneApi | undefined): Outcome {
  if (!api) return failed('NoKeystoneAPI', 'KeystoneAPI not found');
  const cause = isTerminating(api)
    ? 'it is being deleted'
    : ((isServing(api) ? undefined : whyNotReady(api)) ??
      (api.status?.readyCount || api.spec.externalKeystoneAPI ? undefined : 'it has no replicas'));
  return cause === undefined
    ? done
    : waiting('WaitingForKeystone', `${nameOf(api)}: ${cause}`, { awaited: awaiting(api) });
}

export const connectionSteps = (
  object: KubeObject,
  { api, apiOutcome, clientOutcome }: Link<unknown>,
): Step[] => [
  {
    id: 'KeystoneAPIReady',
    writes:
      api && apiOutcome.kind === 'ready'
        ? independently(addFinalizer(KeystoneApi, api, finalizersOfDependant(object)))
        : [],
    outcome: apiOutcome,
  },
  { id: 'AdminServiceClientReady', outcome: clientOutcome },
];

export const removeApiFinalizers = (object: KubeObject, { apis }: Link<unknown>): Write[] =>
  independently(removeFinalizers(KeystoneApi, apis, finalizersOfDependant(object)));

/** Whether Keystone is gone or being deleted, so that there is no catalog to clean. */
export const isKeystoneGone = ({ api }: Link<unknown>): boolean => !api || isTerminating(api);

export const request = (description: string, method: string, path: string, body?: unknown): Call => ({
  description,
  method,
  path,
  body,
});

/** Makes a plan's call, as the administrator that read the catalog. */
export async function sendCall(
  { method, path, body }: Call,
  { api, catalog }: Link<unknown>,
  { clientFor }: CatalogOptions,
  guard: RequestGuard | undefined,
): Promise<void> {
  if (!api || !catalog) throw new Error('Keystone has not been read');
  try {
    await clientFor(api.metadata.namespace ?? '', catalog.login).send(method, path, body, guard);
  } catch (error) {
    const needsPerson = error instanceof IdentityError && [400, 403].includes(error.status);
    throw needsPerson ? new ApiError(error.status, error.message) : error;
  }
}

/** The next pass sees what the calls did. */
export const making = (calls: readonly Call[], otherwise: Outcome = done): Work => ({
  calls,
  outcome: calls.length > 0 ? IN_PROGRESS : otherwise,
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
