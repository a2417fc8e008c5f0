import { hash, scrypt, timingSafeEqual } from 'node:crypto';
import { CREDENTIAL_HASH, type CredentialHash } from '@plinth/api-vino';
import { LRUCache } from 'lru-cache';
import pLimit from 'p-limit';
import { loginsIn } from '../redfish/requests';

const derive = (login: string, salt: string) =>
  new Promise<Buffer>((resolve, reject) =>
    scrypt(login, salt, CREDENTIAL_HASH.bytes, { cost: CREDENTIAL_HASH.cost }, (error, key) =>
      error ? reject(error) : resolve(key),
    ),
  );

/** Checks passwords against the record's hashes. A login that was right is remembered, because hashing is slow. */
export class Authenticator {
  accepted: readonly CredentialHash[] = [];
  private readonly known = new LRUCache<string, string>({ max: 32 });
  /** Wrong passwords could otherwise take every thread that files need. */
  private readonly oneAtATime = pLimit(1);

  async accepts(header: string | undefined): Promise<boolean> {
    const key = hash('sha256', header ?? '');
    if (this.accepted.some((each) => each.hash === this.known.get(key))) return true;
    for (const login of loginsIn(header))
      for (const credential of this.accepted) {
        const derived = await this.oneAtATime(() => derive(login, credential.salt));
        const expected = Buffer.from(credential.hash, 'hex');
        if (derived.length !== expected.length || !timingSafeEqual(derived, expected)) continue;
        this.known.set(key, credential.hash);
        return true;
      }
    return false;
  }
}
