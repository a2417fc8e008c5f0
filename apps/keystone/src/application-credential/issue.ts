// Issuing takes a pass each for the pending Secret, Keystone's request, the credential's Secret and the status.
// Each pass starts from what is stored, so a crash between any two loses nothing.
import { isTerminating, nameOf, Secret } from '@plinth/api-kubernetes';
import { awaiting, done, failed, type Outcome, stalled, waiting } from '@plinth/conditions';
import type { Entity } from '@plinth/keystone-client';
import { invalidSpec, whyNotReady } from '@plinth/openstack';
import { type Call, createIfAbsent, type Work } from '@plinth/runtime';
import { request } from '../catalog/connect';
import { SERVICE_PROJECT } from '../catalog/user-gather';
import { type Found, type Inputs, pathOf } from './gather';
import { DAY_MS, whyIssue } from './rotation';
import {
  idIn,
  keyIn,
  nameIn,
  pendingNameOf,
  renderIssued,
  renderPending,
  securityHashOf,
  termsOf,
} from './secrets';

/** Marks the call that only the user can make. */
export const AS_USER = 'as-user';

/** Keystone cannot store a year of five digits. */
const MAX_EXPIRATION_DAYS = 1_000_000;

export const passwordRefused = ({ credential: { spec } }: Inputs, refusal: string): Outcome =>
  stalled(
    'LoginRefused',
    `${spec.userName} cannot log in with the password in Secret ${spec.secret}: ${refusal}`,
    {
      remedy: 'correct the Secret; the password is not tried again until it changes',
      awaited: { kind: Secret.kind, name: spec.secret },
    },
  );

/** Why the user cannot ask for a credential now, if so. */
function findObstacle(inputs: Inputs, { user, hasRoles, passwordRefusal }: Found): Outcome | undefined {
  const { credential, password, services } = inputs;
  const { userName, expirationDays } = credential.spec;
  if (expirationDays > MAX_EXPIRATION_DAYS)
    return invalidSpec('spec.expirationDays', `spec.expirationDays is above ${MAX_EXPIRATION_DAYS}`);
  if (password.problem) return password.problem;
  const [service] = services;
  // A KeystoneService may be about to make the user, or to set its password.
  if (service && services.every((each) => whyNotReady(each) !== undefined))
    return waiting('WaitingForUser', `${nameOf(service)}: ${whyNotReady(service) ?? ''}`, {
      awaited: awaiting(service),
    });
  if (!user || !hasRoles) {
    const cause = user ? `has no role in the project ${SERVICE_PROJECT}` : 'does not exist';
    return waiting('WaitingForUser', `the user ${userName} ${cause}`, {
      remedy: 'create a KeystoneService with that serviceUser, or correct spec.userName',
      field: 'spec.userName',
    });
  }
  if (inputs.isPendingNameTaken)
    return stalled('NameTaken', `Secret ${pendingNameOf(credential)} is someone else's`, {
      remedy: 'rename it',
    });
  return passwordRefusal === undefined ? undefined : passwordRefused(inputs, passwordRefusal);
}

function creation({ credential: { metadata, spec }, now }: Inputs, user: Entity, pending: Secret): Call {
  const fields = {
    name: nameIn(pending),
    secret: keyIn(pending),
    description: `Kept by Plinth for ${metadata.namespace ?? ''}/${metadata.name}`,
    expires_at: new Date(now.getTime() + spec.expirationDays * DAY_MS).toISOString(),
    roles: spec.roles.map((name) => ({ name })),
    unrestricted: spec.unrestricted,
    access_rules: spec.accessRules?.length ? spec.accessRules : undefined,
  };
  const body = { application_credential: fields };
  return {
    ...request(`issue a credential to ${spec.userName}`, 'POST', `/${pathOf(user.id)}`, body),
    purpose: AS_USER,
  };
}

/** Whether the pending Secret is still to become the next credential. */
export function isPendingWanted(
  { credential, pending, now }: Inputs,
  { user, stored, issued }: Found,
): boolean {
  if (!pending || isTerminating(pending)) return false;
  const [current] = stored;
  // It shows which credential is the newest until the status does.
  if (current && idIn(current.secret) === issued?.id) return credential.status?.acID !== issued.id;
  const { userId, securityHash } = termsOf(pending);
  const isAsAsked = userId === user?.id && securityHash === securityHashOf(credential);
  return isAsAsked && whyIssue(credential, current, user, now) !== undefined;
}

function checkLogin({ credentialRefusal }: Found): Outcome {
  if (credentialRefusal === undefined) return done;
  return failed('CredentialRefused', `the credential does not log in: ${credentialRefusal}`, {
    remedy: 'check that its user is enabled, and that [auth] methods has application_credential',
  });
}

export function planIssue(inputs: Inputs, found: Found): Work {
  const { credential, pending, freeName, random, now } = inputs;
  const { user, stored, issued } = found;
  const reason = whyIssue(credential, stored[0], user, now);
  if (reason === undefined) return { outcome: checkLogin(found) };

  const outcome = waiting('Issuing', `a credential is being issued, since ${reason}`);
  const isStored = stored.some(({ secret }) => idIn(secret) === issued?.id);
  if (pending && (isStored || !isPendingWanted(inputs, found))) return { outcome };
  if (pending && issued && freeName) {
    const message = `Secret ${freeName} has the new credential of ${credential.spec.userName}, since ${reason}`;
    return {
      writes: [createIfAbsent(Secret, renderIssued(credential, freeName, issued.id, pending), undefined)],
      outcome,
      notice: credential.status?.acID ? { reason: 'ApplicationCredentialRotated', message } : undefined,
    };
  }
  const obstacle = findObstacle(inputs, found);
  if (obstacle || !user) return { outcome: obstacle ?? outcome };
  return pending
    ? { calls: [creation(inputs, user, pending)], outcome, failureReason: 'CredentialRefused' }
    : { writes: [createIfAbsent(Secret, renderPending(credential, user.id, random), undefined)], outcome };
}
