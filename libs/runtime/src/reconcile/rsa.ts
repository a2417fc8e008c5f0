import { generateKeyPair } from 'node:crypto';
import { promisify } from 'node:util';
import pLimit from 'p-limit';
import type { RsaKey } from '../plan/controller';

/** Name lookups share Node's four worker threads, and a Lease's renewal must not wait behind keys. */
const oneAtATime = pLimit(1);

export async function generateRsaKey(bits: number): Promise<RsaKey> {
  const { privateKey, publicKey } = await oneAtATime(() =>
    promisify(generateKeyPair)('rsa', { modulusLength: bits }),
  );
  const { n = '', e = '' } = publicKey.export({ format: 'jwk' });
  return {
    privateKey: privateKey.export({ type: 'pkcs1', format: 'pem' }).toString(),
    modulus: Buffer.from(n, 'base64url'),
    exponent: Buffer.from(e, 'base64url'),
  };
}
