// Which credential is the current one, and when it has to be replaced.
import type { ApplicationCredentialWithDefaults } from '@plinth/api-keystone';
import { isTerminating, type Secret } from '@plinth/api-kubernetes';
import type { Entity } from '@plinth/keystone-client';
import { idIn, securityHashOf, termsOf } from './secrets';

export const DAY_MS = 86_400_000;

/** A credential that has a Secret. */
export interface Stored {
  readonly secret: Secret;
  readonly userId: string | undefined;
  /** Undefined if Keystone no longer has it. */
  readonly entity: Entity | undefined;
}

export const isRecorded = ({ status }: ApplicationCredentialWithDefaults, { secret }: Stored): boolean =>
  status?.secretName === secret.metadata.name;

/** Keystone writes UTC without a zone. */
const expiryInKeystone = ({ entity }: Stored) =>
  typeof entity?.expires_at === 'string' ? Date.parse(entity.expires_at.replace(/Z?$/, 'Z')) : Infinity;

/** An earlier time in the status counts, since that is how a person asks for a rotation. */
export function expiryOf(credential: ApplicationCredentialWithDefaults, stored: Stored): number {
  const recorded = isRecorded(credential, stored) ? credential.status?.expiresAt : undefined;
  return Math.min(expiryInKeystone(stored), recorded ? Date.parse(recorded) : Infinity);
}

export const rotationTimeOf = (credential: ApplicationCredentialWithDefaults, stored: Stored): number =>
  expiryOf(credential, stored) - credential.spec.gracePeriodDays * DAY_MS;

/** The terms of one of the original's Secrets are known only from the status. */
export function issuedHashOf(credential: ApplicationCredentialWithDefaults, stored: Stored): string {
  const recorded = isRecorded(credential, stored)
    ? credential.status?.securityHash || securityHashOf(credential)
    : 'unknown';
  return termsOf(stored.secret).securityHash ?? recorded;
}

/** Newest first. The status has the order, and where a restore has dropped it, the one that lasts longest leads. */
export function rank(
  credential: ApplicationCredentialWithDefaults,
  all: readonly Stored[],
  justIssued: string | undefined,
): Stored[] {
  const { secretName, previousSecretName } = credential.status ?? {};
  const merits = (stored: Stored) => [
    idIn(stored.secret) === justIssued,
    stored.secret.metadata.name === secretName,
    stored.secret.metadata.name === previousSecretName,
    stored.entity !== undefined,
    issuedHashOf(credential, stored) === securityHashOf(credential),
    Math.min(expiryInKeystone(stored), Number.MAX_SAFE_INTEGER),
  ];
  return all.toSorted((a, b) => {
    const ofA = merits(a);
    return (
      merits(b)
        .map((merit, index) => Number(merit) - Number(ofA[index]))
        .find(Boolean) ?? 0
    );
  });
}

/** Why a new credential is needed, if it is. */
export function whyIssue(
  credential: ApplicationCredentialWithDefaults,
  current: Stored | undefined,
  user: Entity | undefined,
  now: Date,
): string | undefined {
  const { secretName } = credential.status ?? {};
  if (!current) return secretName ? 'its Secret is gone' : 'there is none yet';
  if (isTerminating(current.secret)) return 'its Secret is being deleted';
  if (!user || current.userId !== user.id) return 'its user has changed';
  if (!current.entity) return 'Keystone no longer has it';
  if (issuedHashOf(credential, current) !== securityHashOf(credential))
    return 'its roles or rules have changed';
  return now.getTime() >= rotationTimeOf(credential, current) ? 'its grace period has begun' : undefined;
}
