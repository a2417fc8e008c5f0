import { finalizersOf, isTerminating, nameOf, Secret } from '@plinth/api-kubernetes';
import { done, listSome } from '@plinth/conditions';
import { partOf, removeFinalizers } from '@plinth/openstack';
import { type Call, inOrder, remove, type Step } from '@plinth/runtime';
import { request } from '../catalog/connect';
import { type Found, type Inputs, pathOf } from './gather';
import type { Stored } from './rotation';
import { consumersOf, idIn, PROTECTION, termsOf } from './secrets';

const revocation = (userId: string | undefined, id: string | undefined): Call[] =>
  userId && id ? [request(`revoke the credential ${id}`, 'DELETE', `/${pathOf(userId)}/${id}`)] : [];

/** Who may still use the credential of `secret`. */
export function usersOf({ outdatedNodeSet }: Inputs, secret: Secret): string[] {
  return [
    ...consumersOf(secret),
    ...(outdatedNodeSet ? [`${outdatedNodeSet}, until it is deployed again`] : []),
  ];
}

export const describeUse = (inputs: Inputs, secrets: readonly Secret[]): string =>
  listSome(
    secrets.map((secret) => `${nameOf(secret)} is held by ${usersOf(inputs, secret).join(' and ')}`),
    5,
    '; ',
  );

/**
 * A Secret is deleted first, as it then takes no new consumer. Our finalizer keeps it until a later pass has revoked its
 * credential.
 */
function retire(condition: string, secret: Secret, calls: readonly Call[]): Step[] {
  const part = (name: string) => partOf(condition, `${name} ${secret.metadata.name}`);
  if (!isTerminating(secret)) {
    const isProtected = finalizersOf(secret).includes(PROTECTION);
    const deletion = { ...part('delete'), writes: [remove(Secret, secret, { exact: true })], outcome: done };
    return isProtected ? [deletion] : inOrder([{ ...part('revoke'), calls, outcome: done }, deletion]);
  }
  return inOrder([
    { ...part('revoke'), calls, outcome: done },
    { ...part('release'), writes: removeFinalizers(Secret, [secret], [PROTECTION]), outcome: done },
  ]);
}

export const retireStored = (condition: string, { secret, userId, entity }: Stored): Step[] =>
  retire(condition, secret, revocation(userId, entity?.id));

/** Its credential is revoked only if no other Secret has it. */
export function retirePending(condition: string, pending: Secret, { issued, stored }: Found): Step[] {
  const isStored = stored.some(({ secret }) => idIn(secret) === issued?.id);
  return retire(condition, pending, isStored ? [] : revocation(termsOf(pending).userId, issued?.id));
}
