import { randomBytes } from 'node:crypto';
import fc from 'fast-check';
import { isWeak, keysNeeded, keySource, resize, rotate } from './ring';

const counter = () => {
  let next = 0;
  return () => `key-${next++}`;
};

test('a pod that is one change behind can check what any other signs, and the other way round', () => {
  fc.assert(
    fc.property(
      fc.integer({ min: 2, max: 9 }),
      fc.array(fc.tuple(fc.boolean(), fc.integer({ min: 3, max: 9 }))),
      (first, changes) => {
        const newKey = counter();
        let ring = Array.from({ length: first }, newKey);
        for (const [rotates, size] of changes) {
          const next = resize(rotates ? rotate(ring, newKey) : ring, size, newKey);
          expect([new Set(next).size, ring.includes(next.at(-1)), next.includes(ring.at(-1))]).toEqual([
            size,
            true,
            true,
          ]);
          ring = next;
        }
      },
    ),
  );
});

test('the keys that are asked for keep a token valid to its end, and one fewer would not', () => {
  fc.assert(
    fc.property(
      fc.integer({ min: 1, max: 40 * 86_400 }),
      fc.integer({ min: 1, max: 7 }),
      (lifetime, days) => {
        const survives = (size) => {
          const newKey = counter();
          let ring = Array.from({ length: size }, newKey);
          const signer = ring.at(-1);
          // At worst it is signed just before a rotation.
          for (let elapsed = 0; elapsed < lifetime; elapsed += days * 86_400)
            ring = resize(rotate(ring, newKey), size, newKey);
          return ring.includes(signer);
        };
        const needed = keysNeeded(lifetime, days);
        expect([survives(needed), survives(needed - 1)]).toEqual([true, false]);
      },
    ),
  );
});

test("a key is 32 fresh bytes in Fernet's base64, and only the original's kind is weak", () => {
  const newKey = keySource(Buffer.concat([Buffer.alloc(32, 0xfb), randomBytes(32), Buffer.alloc(32, 9)]));
  const keys = [newKey(), newKey(), newKey()];
  expect([keys[0], keys.map(isWeak)]).toEqual([`${'-_v7'.repeat(10)}-_s=`, [false, false, true]]);
  expect(newKey).toThrow('no random bytes left');
});
