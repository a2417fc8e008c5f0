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

/** How long a token is used, or the option that cannot be read. */
function tokenLifetime({ spec }: KeystoneApi): number | string {
  let lifetime = 0;
  for (const [option, fallback] of Object.entries(TOKEN_OPTIONS)) {
    const given = readOsloOption(spec.customServiceConfig ?? '', 'token', option) ?? String(fallback);
    if (!/^\d{1,10}$/.test(given))
      return `[token] ${option} in spec.customServiceConfig is "${given}", not a number of seconds`;
    lifetime += Number(given);
  }
  return lifetime;
}

/** Why there are too few keys for the tokens' lifetime, if so. */
export function keyCountProblems(api: KeystoneApi): Outcome[] {
  const lifetime = tokenLifetime(api);
  if (typeof lifetime === 'string') return [stalled('InvalidSpec', lifetime)];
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

/** `<keys>/<lifetime>`, and `/<until>` once the spec asks for less: what the tokens that are out there need. */
export const KEYS_IN_USE = 'plinth.internal/keys-in-use';

/** Settings that need fewer keys apply to new tokens only, so the old need is kept for one more lifetime. */
export function keysInUse(
  api: KeystoneApi,
  keys: Secret | undefined,
  now: Date,
): { count: number; until?: Date; annotation: string } {
  const lifetime = Number(tokenLifetime(api));
  const needed = keysNeeded(lifetime, rotationDaysOf(api));
  const [count = 0, oldLifetime = 0, until = Math.ceil(now.getTime() / 1000) + oldLifetime] =
    (keys && annotationOf(keys, KEYS_IN_USE))?.split('/').map(Number) ?? [];
  if (count > needed && until * 1000 > now.getTime())
    return { count, until: new Date(until * 1000), annotation: `${count}/${oldLifetime}/${until}` };
  return { count: needed, annotation: `${needed}/${lifetime}` };
}

/** The spec's count, unless tokens that are still valid need more of the stored keys. */
export const ringSizeOf = (api: KeystoneApi, keys: Secret, now: Date): number =>
  Math.max(keyCountOf(api), Math.min(ringIn(keys).length, keysInUse(api, keys, now).count || 0));

export const wantsChange = (api: KeystoneApi, keys: Secret, now: Date): boolean =>
  isDue(api, keys, now) || ringIn(keys).length !== ringSizeOf(api, keys, now);
