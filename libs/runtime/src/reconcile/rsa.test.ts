import { createPublicKey } from 'node:crypto';
import { setImmediate } from 'node:timers/promises';
import { generateRsaKey } from './rsa';

test('the event loop goes on turning while a key is made', async () => {
  let key;
  void generateRsaKey(2048).then((made) => (key = made));
  let turns = 0;
  for (; !key; turns++) await setImmediate();
  // A key made on this thread would be there after the first turn.
  expect(turns).toBeGreaterThan(2);
  expect(key.privateKey).toMatch(/^-----BEGIN RSA PRIVATE KEY-----/);
  expect(createPublicKey(key.privateKey).export({ format: 'jwk' }).n).toBe(key.modulus.toString('base64url'));
});

test('a key that cannot be made does not stop the next', async () => {
  await expect(generateRsaKey(-1)).rejects.toThrow('modulusLength');
  expect((await generateRsaKey(1024)).modulus).toHaveLength(128);
});
