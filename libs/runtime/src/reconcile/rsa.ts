import { generateKeyPair } from 'node:crypto';
import { promisify } from 'node:util';
import type { RsaKey } from '../plan/controller';

let last: Promise<unknown> = Promise.resolve();

/** One at a time: name lookups share Node's four worker threads, and the Lease must not wait behind keys. */
export function generateRsaKey(bits: number): Promise<RsaKey> {
  const key = last.then(async () => {
    const { privateKey, publicKey } = await promisify(generateKeyPair)('rsa', { modulusLength: bits });
    const { n = '', e = '' } = publicKey.export({ format: 'jwk' });
    return {
      privateKey: privateKey.export({ type: 'pkcs1', format: 'pem' }).toString(),
      modulus: Buffer.from(n, 'base64url'),
      exponent: Buffer.from(e, 'base64url'),
    };
  });
  last = key.catch(() => undefined);
  return key;
}
