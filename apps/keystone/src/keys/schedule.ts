import type { KeystoneApi } from '@plinth/api-keystone';
import { annotationOf, type Secret } from '@plinth/api-kubernetes';
import { type Outcome, stalled } from '@plinth/conditions';
import { readOsloOption } from '@plinth/openstack';
import { keysNeeded, ringIn } from './ring';

export const ROTATED_AT = 'keystone.openstack.org/rotatedat';

/** Keystone's defaults: a token lasts an hour, and services may go on using an expired one for two days. */
const TOKEN_OPTIONS = { expiration: 3600, allow_expired_window: 172_800 };

export const keyCountOf = ({ spec }: KeystoneApi): number => spec.fernetMaxActiveKeys ?? 5;
const rotationDaysOf = ({ spec }: KeystoneApi) => spec.fernetRotationDays ?? 1;

/** When the keys are to rotate next. Undefined if they have no stamp that can be read. */
export function dueAt(api: KeystoneApi, keys: Secret): Date | undefined {
  const rotatedAt = Date.parse(annotationOf(keys, ROTATED_AT) ?? '');
  return Number.isNaN(rotatedAt)
    ? undefined
    : new Date(Math.min(rotatedAt + rotationDaysOf(api) * 86_400_000, 8.64e15));
}

export const isDue = (api: KeystoneApi, keys: Secret, now: Date): boolean =>
  (dueAt(api, keys) ?? Infinity) <= now;

export const wantsChange = (api: KeystoneApi, keys: Secret, now: Date): boolean =>
  isDue(api, keys, now) || ringIn(keys).length !== keyCountOf(api);

/** Why there are too few keys for the tokens' lifetime, if so. */
export function keyCountProblems(api: KeystoneApi): Outcome[] {
  let lifetime = 0;
  for (const [option, fallback] of Object.entries(TOKEN_OPTIONS)) {
    const given = readOsloOption(api.spec.customServiceConfig ?? '', 'token', option) ?? String(fallback);
    if (!/^\d+$/.test(given))
      return [
        stalled(
          'InvalidSpec',
          `[token] ${option} in spec.customServiceConfig is "${given}", not a number of seconds`,
        ),
      ];
    lifetime += Number(given);
  }
  const needed = keysNeeded(lifetime, rotationDaysOf(api));
  if (keyCountOf(api) >= needed) return [];
  const why = `tokens are used for ${lifetime} seconds ([token] expiration and allow_expired_window), and keys rotate every ${rotationDaysOf(api)} day(s)`;
  return [
    stalled(
      'InvalidSpec',
      `spec.fernetMaxActiveKeys is ${keyCountOf(api)}, but ${needed} keys are needed: ${why}; raise it, or rotate less often`,
    ),
  ];
}
