import type { KeystoneApi } from '@plinth/api-keystone';
import { annotationOf, type KubeObject, type Secret, secretValue } from '@plinth/api-kubernetes';

/** On a KeystoneAPI, each new value asks for one rotation. On the key Secret, it is the last that was taken up. */
export const ROTATE_CREDENTIALS = 'plinth.internal/rotate-credential-keys';

/** Keystone allows three. A Secret starts with the first two. */
export const CREDENTIAL_SLOTS = ['CredentialKeys0', 'CredentialKeys1', 'CredentialKeys2'];

/** Keystone's credential keys, in the order of their files. The last encrypts, and all decrypt. */
export type CredentialKeys = readonly string[];

export const credentialKeysIn = (secret: Secret): CredentialKeys =>
  CREDENTIAL_SLOTS.flatMap((slot) => secretValue(secret, slot) ?? []);

/**
 * The moves of a rotation, with S the staged key, P the one that encrypts, and O its predecessor:
 *
 *     S O P  -retire->  S P P  -promote->  S P S  -restage->  S' P S
 *
 * Keystone reads the files one by one, so each move changes a single file, and every key in use stays in another.
 * The keys themselves say which move is next.
 */
export type Move = 'retire' | 'promote' | 'restage';

export function nextMove([staged, middle, last]: CredentialKeys): Move {
  if (staged === last) return 'restage';
  return last === undefined || last === middle ? 'promote' : 'retire';
}

export function afterMove(
  [staged = '', middle = '', last = middle]: CredentialKeys,
  move: Move,
  newKey: () => string,
): CredentialKeys {
  if (move === 'retire') return [staged, last, last];
  return move === 'promote' ? [staged, middle, staged] : [newKey(), middle, last];
}

export const requestOn = (object: KubeObject): string => annotationOf(object, ROTATE_CREDENTIALS) ?? '';

/** The move that is due, if any. A rotation that has promoted a key is finished whatever becomes of its request. */
export function dueMove(api: KeystoneApi, secret: Secret): Move | undefined {
  const move = nextMove(credentialKeysIn(secret));
  // A Secret that was rebuilt from its keys does not know what has been served.
  const taken = requestOn(secret) || api.status?.credentialRotation;
  return move === 'restage' || !['', taken].includes(requestOn(api)) ? move : undefined;
}
