import { isRecord, jsonEqual } from '@plinth/api-kubernetes';
import { answerForCredentials, CREDENTIALS } from './keystone-credentials';
import {
  at,
  type Entity,
  isSame,
  newId,
  refuse,
  type Reply,
  rolesOf,
  type Session,
  shown,
  UNAUTHORIZED,
} from './keystone-entities';

/** These have names that are unique in their domain, and lose the spaces around them. */
const NAMED = ['users', 'projects', 'roles'];

/** One namespace's Keystone. */
export class SimulatedCloud {
  /** The method and path of each request. */
  readonly requests: string[] = [];
  isDown = false;
  /** As with the LDAP backend. */
  hasReadOnlyUsers = false;
  /** As in `[security_compliance]`. Keystone has none of them by default. */
  policy: { lockoutFailureAttempts?: number; passwordRegex?: RegExp; changePasswordUponFirstUse?: boolean } =
    {};
  /** As `[DEFAULT] list_limit`. */
  listLimit = Infinity;
  /** Called once a request has taken effect. What it returns is sent in place of the reply. */
  afterRequest: ((request: string) => Reply | undefined) | undefined;
  /** The id of the user of each login that succeeded, and of each that failed. */
  readonly logins: string[] = [];
  readonly failedLogins: string[] = [];
  /** The failures of each user since the last success. */
  private readonly failures = new Map<string, number>();
  private readonly regions = new Set<unknown>(['regionOne']);
  private readonly collections = new Map<string, Entity[]>();
  private readonly tokens = new Map<string, Session>();

  all(collection: string): Entity[] {
    const entities = this.collections.get(collection) ?? [];
    this.collections.set(collection, entities);
    return entities;
  }

  add(collection: string, fields: Record<string, unknown>): Entity {
    const entity = { enabled: true, ...fields, id: newId() };
    this.all(collection).push(entity);
    return entity;
  }

  /** As in Keystone, a new password or disabling revokes the user's tokens, and any change ends a lockout. */
  change(entity: Entity, fields: Record<string, unknown>): void {
    const options = isRecord(fields.options) && {
      options: { ...(isRecord(entity.options) && entity.options), ...fields.options },
    };
    Object.assign(entity, fields, options);
    if ('password' in fields) this.notePassword(entity);
    if (entity.enabled) this.failures.delete(entity.id);
    if ('password' in fields || fields.enabled === false)
      for (const [token, { user }] of this.tokens) if (user === entity.id) this.tokens.delete(token);
  }

  remove(collection: string, id: string): void {
    this.drop(collection, (entity) => entity.id === id);
    this.drop('endpoints', (endpoint) => endpoint.service_id === id);
    this.drop('role_assignments', (assignment) => at(assignment, 'user', 'id') === id);
    this.drop(CREDENTIALS, (credential) => credential.user_id === id);
  }

  answer(method: string, url: URL, token: string | undefined, body: unknown): Reply {
    const request = `${method} ${url.pathname}`;
    this.requests.push(request);
    const reply = this.isDown ? refuse(503, 'Simulated outage') : this.handle(method, url, token, body);
    return this.afterRequest?.(request) ?? reply;
  }

  private drop(collection: string, isGone: (entity: Entity) => boolean): void {
    this.collections.set(
      collection,
      this.all(collection).filter((entity) => !isGone(entity)),
    );
  }

  private notePassword(user: Entity): void {
    delete user.isPasswordExpired;
    if (
      this.policy.changePasswordUponFirstUse &&
      !at(user, 'options', 'ignore_change_password_upon_first_use')
    )
      user.isPasswordExpired = true;
  }

  /** Role assignments are never cut. */
  private listed(collection: string, entities: readonly Entity[]): Reply {
    const limit = collection === 'role_assignments' ? Infinity : this.listLimit;
    return [
      200,
      {
        [collection]: entities.slice(0, limit).map(shown),
        ...(entities.length > limit && { truncated: true }),
      },
    ];
  }

  private handle(method: string, url: URL, token: string | undefined, body: unknown): Reply {
    const [collection = '', id, part, user, , role] = url.pathname.split('/').slice(2);
    if (collection === 'auth') {
      const credential = at(body, 'auth', 'identity', 'application_credential');
      return credential
        ? this.logInWithCredential(credential)
        : this.logIn(
            at(body, 'auth', 'identity', 'password', 'user'),
            at(body, 'auth', 'scope', 'project', 'name'),
          );
    }
    const session = this.tokens.get(token ?? '');
    if (!session) return UNAUTHORIZED;
    if (part === CREDENTIALS) return answerForCredentials(this, session, method, url, body);

    if (this.hasReadOnlyUsers && collection === 'users' && method !== 'GET')
      return refuse(403, 'LDAP does not support write operations');
    const singular = collection.slice(0, -1);
    const given = at(body, singular);
    const fields = isRecord(given) ? { ...given } : {};
    if (NAMED.includes(collection) && typeof fields.name === 'string') fields.name = fields.name.trim();
    if (typeof fields.password === 'string' && this.policy.passwordRegex?.test(fields.password) === false)
      return refuse(400, 'The password does not match the requirements: None.');
    if (id === undefined) {
      // A service's name is no column, so Python compares it.
      const matches = (entity: Entity) =>
        [...url.searchParams]
          .filter(([path]) => path !== 'effective')
          .every(([path, value]) =>
            collection === 'services' && path === 'name'
              ? entity.name === value
              : isSame(at(entity, ...path.split('.')), value),
          );
      if (method === 'GET') return this.listed(collection, this.all(collection).filter(matches));
      const isTaken = this.all(collection).some(
        ({ name, domain_id }) => isSame(name, fields.name) && domain_id === fields.domain_id,
      );
      if (isTaken && NAMED.includes(collection)) return refuse(409, `Duplicate entry for the ${singular}.`);
      if (collection === 'endpoints') return this.register(fields);
      const added = this.add(collection, fields);
      if (collection === 'users') this.notePassword(added);
      return [201, { [singular]: shown(added) }];
    }
    const entity = this.all(collection).find((candidate) => candidate.id === id);
    if (!entity) return refuse(404, `Could not find ${singular}: ${id}.`);
    const grant = { user: { id: user }, role: { id: role }, scope: { project: { id } } };
    const isGranted = ({ user, role, scope }: Entity) => jsonEqual({ user, role, scope }, grant);
    if (method === 'PUT' && !this.all('role_assignments').some(isGranted))
      this.add('role_assignments', grant);
    if (method === 'PATCH') this.change(entity, fields);
    if (method === 'DELETE') this.remove(collection, id);
    return ['GET', 'PATCH'].includes(method) ? [200, { [singular]: shown(entity) }] : [204];
  }

  /** The older field `region` makes a region, and `region_id` has to name one. */
  private register({ region, ...fields }: Record<string, unknown>): Reply {
    if (fields.region_id === undefined) this.regions.add(region);
    const id = fields.region_id ?? region;
    if (![...this.regions].some((known) => isSame(known, id)))
      return refuse(400, 'Expecting to find endpoint region_id in endpoint.');
    return [201, { endpoint: this.add('endpoints', { ...fields, region_id: id }) }];
  }

  private logIn(login: unknown, projectName: unknown): Reply {
    const isNamed = ({ id, name, domain_id }: Entity) =>
      id === at(login, 'id') || (isSame(name, at(login, 'name')) && domain_id === at(login, 'domain', 'id'));
    const user = this.all('users').find(isNamed);
    if (!user) return UNAUTHORIZED;
    const failures = this.failures.get(user.id) ?? 0;
    const isLocked =
      !at(user, 'options', 'ignore_lockout_failure_attempts') &&
      failures >= (this.policy.lockoutFailureAttempts ?? Infinity);
    const isWrong = user.password !== at(login, 'password');
    if (isLocked || isWrong || !user.enabled) {
      this.failedLogins.push(user.id);
      if (isWrong) this.failures.set(user.id, failures + 1);
      return UNAUTHORIZED;
    }
    if (user.isPasswordExpired && !at(user, 'options', 'ignore_password_expiry'))
      return refuse(401, `The password is expired and needs to be changed for user: ${user.id}.`);
    this.failures.delete(user.id);
    const project = this.all('projects').find(
      ({ name, domain_id }) => isSame(name, projectName) && domain_id === 'default',
    );
    const session = { user: user.id, project: project?.id };
    if (projectName !== undefined && rolesOf(this, session).length === 0) return UNAUTHORIZED;
    this.logins.push(user.id);
    return this.issueToken(session);
  }

  private logInWithCredential(login: unknown): Reply {
    const credential = this.all(CREDENTIALS).find(({ id }) => id === at(login, 'id'));
    if (!credential) return refuse(404, `Could not find Application Credential: ${String(at(login, 'id'))}.`);
    const { secret, expires_at: expiry, user_id: user, project_id: project } = credential;
    const isExpired = typeof expiry === 'string' && Date.parse(`${expiry}Z`) < Date.now();
    const isEnabled = this.all('users').some(({ id, enabled }) => id === user && enabled);
    if (secret !== at(login, 'secret') || isExpired || !isEnabled) return UNAUTHORIZED;
    return this.issueToken({ user: String(user), project: String(project) });
  }

  private issueToken(session: Session): Reply {
    const token = newId();
    this.tokens.set(token, session);
    return [201, { token: { expires_at: new Date(Date.now() + 3_600_000).toISOString() } }, token];
  }
}
