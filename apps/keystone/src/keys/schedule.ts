import { type KeystoneApiWithDefaults, MAX_FERNET_KEYS } from '@plinth/api-keystone';
import { annotationOf, type Secret, secretValue } from '@plinth/api-kubernetes';
import { done, type Outcome, ready, type Result } from '@plinth/conditions';
import {
  customConfigOf,
  invalidSecret,
  invalidSpec,
  type NamedSecret,
  readOsloOption,
  snippetsIn,
} from '@plinth/openstack';
import { keysNeeded, ringIn } from './ring';

export const ROTATED_AT = 'keystone.openstack.org/rotatedat';

/** Keystone's defaults: a token lasts an hour, and services may go on using an expired one for two days. */
const TOKEN_OPTIONS = { expiration: 3600, allow_expired_window: 172_800 };

/** When the keys are to rotate next. Undefined if they have no stamp that can be read. */
export function dueAt(api: KeystoneApiWithDefaults, keys: Secret): Date | undefined {
  const rotatedAt = Date.parse(annotationOf(keys, ROTATED_AT) ?? '');
  return Number.isNaN(rotatedAt)
    ? undefined
    : new Date(Math.min(rotatedAt + api.spec.fernetRotationDays * 86_400_000, 8.64e15));
}

export const isDue = (api: KeystoneApiWithDefaults, keys: Secret, now: Date): boolean =>
  (dueAt(api, keys) ?? Infinity) <= now;

/** How many seconds a token is used for. */
function tokenLifetime(api: KeystoneApiWithDefaults): Result<number> {
  const field = 'spec.customServiceConfig';
  let lifetime = 0;
  for (const [option, fallback] of Object.entries(TOKEN_OPTIONS)) {
    const given = readOsloOption(customConfigOf(api), 'token', option) ?? String(fallback);
    if (!/^\d{1,10}$/.test(given))
      return {
        problem: invalidSpec(field, `[token] ${option} in ${field} is "${given}", not a number of seconds`),
      };
    lifetime += Number(given);
  }
  return { value: lifetime };
}

/** The keys must follow the tokens' lifetime even while a Secret cannot be read, so it has to be in the spec. */
export const hiddenLifetimeProblems = (sources: readonly NamedSecret[]): Outcome[] =>
  snippetsIn(sources).flatMap(({ secretName, key, text }) =>
    Object.keys(TOKEN_OPTIONS)
      .filter((option) => readOsloOption(text, 'token', option) !== undefined)
      .map((option) =>
        invalidSecret(
          secretName,
          `${key} of Secret ${secretName} sets [token] ${option}, which decides the number of keys`,
          'move it to spec.customServiceConfig',
        ),
      ),
  );

const neededKeys = (api: KeystoneApiWithDefaults) =>
  keysNeeded(tokenLifetime(api).value ?? 0, api.spec.fernetRotationDays);

/** The spec's count, or more if tokens would otherwise outlive their key. */
export const keyCountOf = (api: KeystoneApiWithDefaults): number =>
  Math.min(MAX_FERNET_KEYS, Math.max(api.spec.fernetMaxActiveKeys, neededKeys(api)));

const whyNeeded = (api: KeystoneApiWithDefaults) =>
  `tokens are used for ${tokenLifetime(api).value ?? 0} seconds ([token] expiration and allow_expired_window), and keys rotate every ${api.spec.fernetRotationDays} day(s)`;

export function keyCountNote(api: KeystoneApiWithDefaults): Outcome {
  const { fernetMaxActiveKeys } = api.spec;
  return keyCountOf(api) > fernetMaxActiveKeys
    ? ready(
        'Ready',
        `${keyCountOf(api)} token keys are kept, and not the ${fernetMaxActiveKeys} of spec.fernetMaxActiveKeys: ${whyNeeded(api)}`,
      )
    : done;
}

/** Why no number of keys can be chosen for the tokens' lifetime, if so. */
export function keyCountProblems(api: KeystoneApiWithDefaults): Outcome[] {
  const { problem } = tokenLifetime(api);
  if (problem) return [problem];
  if (neededKeys(api) <= MAX_FERNET_KEYS) return [];
  const cause = `${neededKeys(api)} token keys are needed, and the limit is ${MAX_FERNET_KEYS}: ${whyNeeded(api)}`;
  return [invalidSpec('spec.fernetRotationDays', cause, 'rotate less often, or shorten the tokens')];
}

/**
 * The object as the keys must see it: with the longest valid lifetime that the spec or any revision of the pods' files
 * gives tokens. So a change that is held back neither stops the rotation, nor drops a key that old pods' tokens need.
 */
export function withServedTokens(
  api: KeystoneApiWithDefaults,
  revisions: readonly Secret[],
): KeystoneApiWithDefaults {
  const served = revisions
    .flatMap((revision) => secretValue(revision, 'custom.conf') ?? [])
    .map((customServiceConfig) => ({ ...api, spec: { ...api.spec, customServiceConfig } }));
  const valid = [api, ...served].filter((each) => keyCountProblems(each).length === 0);
  return valid.toSorted((a, b) => (tokenLifetime(b).value ?? 0) - (tokenLifetime(a).value ?? 0))[0] ?? api;
}

/** `<keys>/<lifetime>`, and `/<until>` once the spec asks for less: what the tokens that are still valid need. */
export const KEYS_IN_USE = 'plinth.internal/keys-in-use';

/** Settings that need fewer keys apply to new tokens only, so the old need is kept for one more lifetime. */
export function keysInUse(
  api: KeystoneApiWithDefaults,
  keys: Secret | undefined,
  now: Date,
): { count: number; until?: Date; annotation: string } {
  const lifetime = tokenLifetime(api).value ?? NaN;
  const needed = keysNeeded(lifetime, api.spec.fernetRotationDays);
  const stored = (keys && annotationOf(keys, KEYS_IN_USE)) ?? '0/0';
  const [count = 0, oldLifetime = 0, storedUntil] = stored.split('/').map(Number);
  // The last tokens of the old settings are issued now, unless an earlier pass has fixed that time.
  const until = storedUntil ?? Math.ceil(now.getTime() / 1000) + oldLifetime;
  if (count > needed && until * 1000 > now.getTime())
    return { count, until: new Date(until * 1000), annotation: `${count}/${oldLifetime}/${until}` };
  return { count: needed, annotation: `${needed}/${lifetime}` };
}

/** `keyCountOf`, unless tokens that are still valid need more of the stored keys. */
export const ringSizeOf = (api: KeystoneApiWithDefaults, keys: Secret, now: Date): number =>
  Math.max(keyCountOf(api), Math.min(ringIn(keys).length, keysInUse(api, keys, now).count || 0));

export const wantsChange = (api: KeystoneApiWithDefaults, keys: Secret, now: Date): boolean =>
  isDue(api, keys, now) || ringIn(keys).length !== ringSizeOf(api, keys, now);
