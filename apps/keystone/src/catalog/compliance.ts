// Keystone's [security_compliance] rules are made for people. A program cannot answer a demand for a new password, and
// its pods go on trying an old one while they are replaced.
import { isRecord } from '@plinth/api-kubernetes';
import type { Entity } from '@plinth/keystone-client';

const IGNORE_LOCKOUT = 'ignore_lockout_failure_attempts';

const EXEMPTIONS = [
  IGNORE_LOCKOUT,
  'ignore_password_expiry',
  'ignore_change_password_upon_first_use',
  'ignore_user_inactivity',
];

const optionsOf = (user: Entity | undefined) => (isRecord(user?.options) ? user.options : {});

/** The fields that give a user the exemptions that it lacks. One that a person has turned off stays off. */
export function exemptionsFor(user?: Entity): { options?: Record<string, true> } {
  const lacking = EXEMPTIONS.filter((option) => optionsOf(user)[option] === undefined);
  return lacking.length > 0 ? { options: Object.fromEntries(lacking.map((option) => [option, true])) } : {};
}

export const canBeLockedOut = (user: Entity): boolean => optionsOf(user)[IGNORE_LOCKOUT] !== true;
