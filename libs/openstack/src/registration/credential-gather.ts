import { KeystoneApplicationCredential } from '@plinth/api-keystone';
import { annotationOf, isRecord, type KubeObject, nameOf, Secret } from '@plinth/api-kubernetes';
import { done, type Outcome, ready } from '@plinth/conditions';
import { beside, type Reader } from '@plinth/runtime';
import { absent } from '../outcomes';

/** The Secrets that may have the service's finalizer, oldest first. Unlike the status, it is stored before one is added. */
export const HELD = 'plinth.internal/held-credentials';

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

export function recordedIn({ status }: KubeObject): string | undefined {
  const name = isRecord(status) ? status.applicationCredentialSecret : undefined;
  return typeof name === 'string' && name !== '' ? name : undefined;
}

export const heldNames = (owner: KubeObject): string[] =>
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
