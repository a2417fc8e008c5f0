import { LRUCache } from 'lru-cache';

const MAX_REMEMBERED = 10_000;

/** After this long, a password that was set and still does not log in is set once more. */
const SET_AGAIN_MS = 30 * 60_000;

const userOf = (version: string) => version.split('/')[0] ?? '';

/** Keystone's words for a refused login. Undefined for one that it accepted. */
type Refusal = Promise<string | undefined>;

/**
 * The logins that were tried as service users, by user and version of the Secret. Keystone may lock a user out after a
 * few failures, so one that failed is not repeated, even if the status that says so could not be written.
 */
export class Logins {
  private readonly tried = new LRUCache<string, { refusal: Refusal; at: number }>({ max: MAX_REMEMBERED });

  /** By user, the version whose password was set last and has not logged in since. */
  private readonly unproven = new LRUCache<string, string>({ max: MAX_REMEMBERED, ttl: SET_AGAIN_MS });

  /** The ids of users that Keystone refuses to change, as its LDAP backend does. Only their logins show whose they are. */
  readonly readOnlyUsers = new LRUCache<string, true>({ max: MAX_REMEMBERED });

  /** A success counts for `validMs`. */
  constructor(private readonly validMs: number) {}

  async check(version: string, now: Date, logIn: () => Refusal): Refusal {
    const last = this.tried.get(version);
    if (last && now.getTime() - last.at < this.validMs) return last.refusal;
    // The right password counts as no failure, whatever else Keystone refuses it for.
    if (last && (await last.refusal) !== undefined && !this.isUnproven(version)) return last.refusal;
    const refusal = logIn();
    this.tried.set(version, { refusal, at: now.getTime() });
    refusal.catch(() => this.tried.delete(version));
    if ((await refusal) === undefined && this.isUnproven(version)) this.unproven.delete(userOf(version));
    return refusal;
  }

  /** Whether this password is known to be the user's, so that setting it again would not help. */
  isUnproven(version: string): boolean {
    return this.unproven.get(userOf(version)) === version;
  }

  /** Call it before setting a user's password. No earlier successful login of that user counts from then on. */
  expire(version: string): void {
    this.unproven.delete(userOf(version));
    for (const [other, { refusal }] of this.tried)
      if (userOf(other) === userOf(version)) this.tried.set(other, { refusal, at: -Infinity });
  }

  /** Call it once the password has been set, so that the login is tried again. */
  noteSet(version: string): void {
    this.tried.delete(version);
    this.unproven.set(userOf(version), version);
  }
}
