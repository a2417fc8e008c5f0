// A service as the consumer of an application credential. Its finalizer on a Secret keeps that credential from being revoked.
import { CONSUMER_SUFFIX, KeystoneApplicationCredential } from '@plinth/api-keystone';
import {
  annotationOf,
  isRecord,
  isTerminating,
  type KubeObject,
  nameOf,
  Secret,
} from '@plinth/api-kubernetes';
import { done, type Outcome, ready } from '@plinth/conditions';
import {
  annotate,
  beside,
  isRedundant,
  type Reader,
  type Step,
  type StepResult,
  type Write,
} from '@plinth/runtime';
import { onceReady, partOf } from '../conditions';
import { addFinalizer, removeFinalizers } from '../finalizers';
import { absent } from '../outcomes';
import type { ServiceInputs } from '../service/inputs';
import { STEPS } from '../service/steps';
import type { Profile } from '../service/subject';

/** The Secrets that may have the service's finalizer, oldest first. Unlike the status, it is stored before one is added. */
const HELD = 'plinth.internal/held-credentials';

interface Auth {
  readonly applicationCredentialSecret?: string;
  readonly applicationCredential?: string;
}

export interface CredentialInputs {
  /** The Secret that the pods are to log in with. Without one they use the password. */
  readonly name: string | undefined;
  readonly secret: Secret | undefined;
  /** How things stand with the KeystoneApplicationCredential that the service follows. */
  readonly outcome: Outcome;
  readonly held: readonly Secret[];
}

const finalizerOf = ({ finalizers: [ours] }: Profile) => ours + CONSUMER_SUFFIX;

function recordedIn({ status }: KubeObject): string | undefined {
  const name = isRecord(status) ? status.applicationCredentialSecret : undefined;
  return typeof name === 'string' && name !== '' ? name : undefined;
}

const heldNames = (owner: KubeObject): string[] =>
  [...new Set([recordedIn(owner) ?? '', ...(annotationOf(owner, HELD) ?? '').split(',')])].filter(Boolean);

/** The user is made only once the service runs, and the credential after that, so the first pods have the password. */
async function follow(owner: KubeObject, name: string, held: readonly Secret[], read: Reader) {
  const followed = await read.get(KeystoneApplicationCredential, beside(owner, name));
  const current = followed?.status?.secretName || held.at(-1)?.metadata.name;
  if (!followed) {
    const remedy = 'create it, or correct spec.auth.applicationCredential';
    return { name: current, outcome: absent(KeystoneApplicationCredential, name, remedy) };
  }
  const remark = ready('Ready', `the password is used until ${nameOf(followed)} has a Secret`);
  return { name: current, outcome: current ? done : remark };
}

export async function gatherCredential(
  owner: KubeObject,
  auth: Auth = {},
  read: Reader,
): Promise<CredentialInputs> {
  const found = await Promise.all(heldNames(owner).map((name) => read.get(Secret, beside(owner, name))));
  const held = found.filter((secret) => secret !== undefined);
  const get = (name: string | undefined, fresh = false) => read.get(Secret, beside(owner, name), { fresh });
  if (auth.applicationCredentialSecret || !auth.applicationCredential) {
    const name = auth.applicationCredentialSecret || undefined;
    return { name, secret: await get(name), outcome: done, held };
  }
  const { name, outcome } = await follow(owner, auth.applicationCredential, held, read);
  // The cache may show the credential's status before its Secret.
  return { name, secret: (await get(name)) ?? (await get(name, true)), outcome, held };
}

export const releaseCredentials = (profile: Profile, secrets: readonly Secret[]): Write[] =>
  removeFinalizers(Secret, secrets, [finalizerOf(profile)]);

const RELEASE = partOf('KeystoneServiceReady', 'credential');

/** A Deployment is complete while its old pods still finish their requests. */
function hasOldPods({ api, apiPods }: ServiceInputs): boolean {
  const running = apiPods.filter(({ status }) => !['Failed', 'Succeeded'].includes(status?.phase ?? ''));
  return running.length > api.spec.replicas || running.some(isTerminating);
}

export function planCredential(
  inputs: ServiceInputs,
  { name, secret, outcome, held }: CredentialInputs,
): Step[] {
  const {
    api,
    subject: { profile },
  } = inputs;
  const names = heldNames(api);
  if (!name && names.length === 0 && outcome === done) return [];
  const record = (list: readonly string[]) =>
    annotate(profile.kind, api, { [HELD]: list.join() || undefined });
  const listed = annotationOf(api, HELD)?.split(',') ?? [];
  const hold = secret
    ? [
        record([...new Set([...listed, secret.metadata.name])]),
        ...addFinalizer(Secret, secret, [finalizerOf(profile)]),
      ]
    : [];
  const former = held.filter(({ metadata }) => metadata.name !== name);
  const mayRelease = hold.every(isRedundant) && outcome.kind === 'ready' && !hasOldPods(inputs);
  const release = { ...RELEASE, needs: [STEPS.deployment.id], outcome: done };
  return [
    { ...partOf('InputReady', 'credential'), writes: hold, outcome },
    ...(mayRelease
      ? [{ ...release, writes: [...releaseCredentials(profile, former), record(name ? [name] : [])] }]
      : []),
  ];
}

/** The `status` hook of a service that can log in with an application credential. */
export function credentialStatus({ api, catalog }: ServiceInputs, results: readonly StepResult[]) {
  const before = recordedIn(api);
  const name = catalog?.credential.name;
  return { applicationCredentialSecret: onceReady(results)(RELEASE, name, before) };
}
