import { LRUCache } from 'lru-cache';

const MAX_REMEMBERED = 10_000;

const userOf = (version: string) => version.split('/')[0];

/**
 * The logins that were tried as service users, by user and version of the Secret. Keystone may lock a user out after a
 * few failures, so one that failed is not repeated, even if the status that says so could not be written.
 */
export class Logins {
  private readonly tried = new LRUCache<string, { isAccepted: Promise<boolean>; at: number }>({
    max: MAX_REMEMBERED,
  });

  /** The ids of users that Keystone refuses to mark, as its LDAP backend does. Only their logins show whose they are. */
  readonly readOnlyUsers = new LRUCache<string, true>({ max: MAX_REMEMBERED });

  /** A success counts for `validMs`. */
  constructor(private readonly validMs: number) {}

  async check(version: string, now: Date, logIn: () => Promise<boolean>): Promise<boolean> {
    const last = this.tried.get(version);
    if (last && now.getTime() - last.at < this.validMs) return last.isAccepted;
    if (last && !(await last.isAccepted)) return false;
    const isAccepted = logIn();
    this.tried.set(version, { isAccepted, at: now.getTime() });
    isAccepted.catch(() => this.forget(version));
    return isAccepted;
  }

  /** Call it before setting a user's password. No earlier successful login of that user counts from then on. */
  expire(version: string): void {
    for (const [other, { isAccepted }] of this.tried)
      if (userOf(other) === userOf(version)) this.tried.set(other, { isAccepted, at: -Infinity });
  }

  /** Call it once the password has been set, so that the login is tried again. */
  forget(version: string): void {
    this.tried.delete(version);
  }
}
