import { remembered, type Secret, secretValue } from '@plinth/api-kubernetes';

/**
 * Keystone's token keys, in the order of their files. The last signs, all validate, and the first is staged: it
 * signs next, so every pod must have it before the next rotation.
 */
export type Ring = readonly string[];

export const KEY_BYTES = 32;
export const CREDENTIAL_KEYS = ['CredentialKeys0', 'CredentialKeys1'];
export const fernetKey = (index: number): string => `FernetKeys${index}`;

/** Yields a key for each 32 bytes of `random`, in the URL-safe base64 that Fernet needs. */
export function keySource(random: Uint8Array): () => string {
  let offset = 0;
  return () => {
    if (offset + KEY_BYTES > random.length) throw new Error('there are no random bytes left for another key');
    return `${Buffer.from(random.subarray(offset, (offset += KEY_BYTES))).toString('base64url')}=`;
  };
}

export const ringIn = remembered((secret: Secret): Ring => {
  const ring: string[] = [];
  for (let key; (key = secretValue(secret, fernetKey(ring.length))) !== undefined;) ring.push(key);
  return ring;
});

/** The staged key starts to sign, and a new one is staged. The ring grows by one, until it is resized. */
export const rotate = ([staged = '', ...rest]: Ring, newKey: () => string): Ring => [
  newKey(),
  ...rest,
  staged,
];

/** Drops the oldest keys, or fills their place with keys that never signed. The staged and the signing key stay. */
export function resize([staged = '', ...rest]: Ring, size: number, newKey: () => string): Ring {
  const fillers = Array.from({ length: Math.max(0, size - 1 - rest.length) }, newKey);
  return [staged, ...fillers, ...rest.slice(-(size - 1))];
}

/** How many keys it takes for a token to stay valid to its end: those that signed in its lifetime, one spare, and the staged one. */
export const keysNeeded = (lifetimeSeconds: number, rotationDays: number): number =>
  Math.ceil(lifetimeSeconds / (rotationDays * 86_400)) + 2;

/** The original operator once drew each byte from 0 to 9, with a generator seeded by the clock. */
export const isWeak = (key: string): boolean => Buffer.from(key, 'base64').every((byte) => byte < 10);

export const isKey = (text: string | undefined): boolean =>
  Buffer.from(text ?? '', 'base64').length === KEY_BYTES;
