import type { KeystoneApiWithDefaults } from '@plinth/api-keystone';
import {
  annotationOf,
  isTerminating,
  type Pod,
  Secret,
  secretData,
  secretValue,
} from '@plinth/api-kubernetes';
import { done, listSome, ready, stalled, timestamp } from '@plinth/conditions';
import { ownerLabelsOf, removeAnnotation } from '@plinth/openstack';
import { createIfAbsent, update, type Work } from '@plinth/runtime';
import { NAMES, subjectOf } from '../api/profile';
import { askAgainAt, describeBehind } from './ask';
import { CREDENTIAL_SLOTS, requestOn, ROTATE_CREDENTIALS } from './credentials';
import type { KeyInputs } from './gather';
import { hasSlotsFor, REVISION } from './mounts';
import {
  CREDENTIAL_KEYS,
  fernetKey,
  isKey,
  isWeak,
  keySource,
  resize,
  type Ring,
  ringIn,
  rotate,
} from './ring';
import {
  dueAt,
  isDue,
  KEYS_IN_USE,
  keyCountOf,
  keysInUse,
  ringSizeOf,
  ROTATED_AT,
  wantsChange,
} from './schedule';

export const ALLOW_NEW_KEYS = 'plinth.internal/allow-new-keys';

const awaited = { kind: Secret.kind, name: NAMES.keys };

export interface Situation {
  readonly api: KeystoneApiWithDefaults;
  readonly keys: KeyInputs;
  readonly apiPods: readonly Pod[];
  /** What shows that a schema exists, so that new keys would lose something. */
  readonly signOfSchema: string | undefined;
  readonly now: Date;
}

export interface KeyWork extends Work {
  readonly wakeAt?: Date;
}

const ringData = (ring: Ring, now: Date) =>
  secretData({
    ...Object.fromEntries(ring.map((key, index) => [fernetKey(index), key])),
    [REVISION.key]: now.toISOString(),
  });

/** Makes the key Secret, adopts it, or rotates and resizes its token keys. */
export function planKeys(situation: Situation): KeyWork {
  const { api, keys, now } = situation;
  const { secret } = keys;
  if (!secret) return planFirstKeys(situation);
  const ring = ringIn(secret);
  const names = [
    ...Array.from({ length: Math.max(ring.length, 2) }, (_, index) => fernetKey(index)),
    ...CREDENTIAL_SLOTS.filter(
      (name) => CREDENTIAL_KEYS.includes(name) || secretValue(secret, name) !== undefined,
    ),
  ];
  const stray = Object.keys(secret.data ?? {}).some(
    (name) => /^FernetKeys\d+$/.test(name) && !names.includes(name),
  );
  const broken = stray ? fernetKey(ring.length) : names.find((name) => !isKey(secretValue(secret, name)));
  if (broken !== undefined)
    return {
      outcome: stalled('KeysDamaged', `${broken} of Secret ${NAMES.keys} is missing, or is not a key`, {
        remedy: 'restore the Secret from a backup',
        awaited,
      }),
    };
  if (isTerminating(secret))
    return {
      outcome: stalled('KeysLost', `Secret ${NAMES.keys} is being deleted`, {
        remedy: 'save it now, and restore it once it is gone',
        awaited,
      }),
    };

  const spent = removeAnnotation(subjectOf(api), ALLOW_NEW_KEYS);
  const due = dueAt(api, secret);
  const inUse = keysInUse(api, secret, now);
  if (secret.metadata.ownerReferences || !due || annotationOf(secret, KEYS_IN_USE) !== inUse.annotation) {
    const stamps = { [KEYS_IN_USE]: inUse.annotation, ...(!due && { [ROTATED_AT]: timestamp(now) }) };
    // Without an owner it outlives the KeystoneAPI, as the database does.
    const metadata = {
      ...secret.metadata,
      ownerReferences: undefined,
      annotations: { ...secret.metadata.annotations, ...stamps },
    };
    return {
      writes: [update(Secret, { ...secret, metadata }, secret), ...spent],
      outcome: done,
      notice: weakKeysNotice(secret, names),
    };
  }
  if (!wantsChange(api, secret, now))
    return { writes: spent, outcome: done, wakeAt: inUse.until && inUse.until < due ? inUse.until : due };
  const change = planChange(situation, secret, ring);
  return { ...change, writes: [...(change.writes ?? []), ...spent] };
}

function planFirstKeys({ api, keys, signOfSchema, now }: Situation): KeyWork {
  if (signOfSchema && annotationOf(api, ALLOW_NEW_KEYS) !== 'true') {
    const remedy = `restore the Secret from a backup, or annotate this object with ${ALLOW_NEW_KEYS}=true to give up all tokens and stored credentials`;
    return {
      outcome: stalled(
        'KeysLost',
        `Secret ${NAMES.keys} is gone, and ${signOfSchema} shows that Keystone has a schema`,
        { remedy, awaited },
      ),
    };
  }
  const newKey = keySource(keys.random);
  const metadata = {
    namespace: api.metadata.namespace,
    name: NAMES.keys,
    labels: ownerLabelsOf(subjectOf(api)),
    annotations: {
      [ROTATED_AT]: timestamp(now),
      [KEYS_IN_USE]: keysInUse(api, undefined, now).annotation,
      // A request to rotate the credential keys is met by the first keys.
      ...(requestOn(api) && { [ROTATE_CREDENTIALS]: requestOn(api) }),
    },
  };
  const data = {
    ...ringData(Array.from({ length: keyCountOf(api) }, newKey), now),
    ...secretData(Object.fromEntries(CREDENTIAL_KEYS.map((name) => [name, newKey()]))),
  };
  const notice = {
    reason: 'KeysGenerated',
    message: `Generated the keys in Secret ${NAMES.keys}; back it up with the database`,
  };
  return {
    writes: [createIfAbsent(Secret, { metadata, data }, undefined)],
    outcome: done,
    // A first install needs no Event.
    notice: signOfSchema ? notice : undefined,
  };
}

function planChange({ api, keys, apiPods, now }: Situation, secret: Secret, ring: Ring): KeyWork {
  const waitingFor = (what: readonly string[]) =>
    ready('Ready', `the next change of keys waits for ${listSome(what, 3)}`);
  if (keys.behind.length > 0)
    return { outcome: waitingFor(keys.behind.map(describeBehind)), wakeAt: askAgainAt(keys.behind, now) };
  const wanted = ringSizeOf(api, secret, now);
  const cramped =
    wanted === ring.length ? [] : apiPods.filter((pod) => !hasSlotsFor(pod, Math.max(wanted, ring.length)));
  const rotates = isDue(api, secret, now);
  // The rollout that replaces them is watched. It may be held, so a rotation does not wait for it.
  if (cramped.length > 0 && !rotates) {
    const outcome = waitingFor(cramped.map(({ metadata }) => `pod ${metadata.name} to be replaced`));
    return { outcome, wakeAt: dueAt(api, secret) };
  }
  const count = cramped.length > 0 ? ring.length : wanted;

  // One rotation however many were missed. Resizing comes after it, so that a ring which grows loses no key.
  const newKey = keySource(keys.random);
  const next = resize(rotates ? rotate(ring, newKey) : ring, count, newKey);
  const others = Object.entries(secret.data ?? {}).filter(([name]) => !/^FernetKeys\d+$/.test(name));
  const annotations = { ...secret.metadata.annotations, ...(rotates && { [ROTATED_AT]: timestamp(now) }) };
  const changed = {
    metadata: { ...secret.metadata, annotations },
    data: { ...Object.fromEntries(others), ...ringData(next, now) },
  };
  const notice = rotates
    ? { reason: 'KeysRotated', message: 'Rotated the token keys' }
    : { reason: 'KeysResized', message: `There are now ${count} token keys` };
  return { writes: [update(Secret, changed, secret)], outcome: done, notice };
}

function weakKeysNotice(secret: Secret, names: readonly string[]): Work['notice'] {
  const weak = names.filter((name) => isWeak(secretValue(secret, name) ?? ''));
  if (weak.length === 0) return undefined;
  const message = `${listSome(weak, 8)} of Secret ${NAMES.keys} can be guessed. Rotation replaces token keys in time; for credential keys, ask for two rotations with the annotation ${ROTATE_CREDENTIALS}`;
  return { type: 'Warning', reason: 'WeakKeys', message };
}
