import { randomBytes } from 'node:crypto';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { isRecord, jsonEqual } from '@plinth/api-kubernetes';
import type { Lab } from '@plinth/lab';

type Entity = Record<string, unknown> & { id: string };
type Reply = [status: number, body?: object, token?: string];

const newId = () => randomBytes(16).toString('hex');
const at = (value: unknown, ...path: string[]): unknown =>
  path.reduce((inner, key) => (isRecord(inner) ? inner[key] : undefined), value);
const refuse = (code: number, message: string): Reply => [code, { error: { code, message } }];
const shown = (entity: Entity) => ({ ...entity, password: undefined });
const UNAUTHORIZED = refuse(401, 'The request you have made requires authentication.');

/** MariaDB compares text without case, accents and trailing spaces. */
const collator = new Intl.Collator('en', { sensitivity: 'base' });
const isSame = (a: unknown, b: unknown) =>
  typeof a === 'string' && typeof b === 'string' ? collator.compare(a.trimEnd(), b.trimEnd()) === 0 : a === b;

/** These have names that are unique in their domain, and lose the spaces around them. */
const NAMED = ['users', 'projects', 'roles'];

/** One namespace's Keystone. */
export class SimulatedCloud {
  /** The method and path of each request. */
  readonly requests: string[] = [];
  isDown = false;
  /** As with the LDAP backend. */
  hasReadOnlyUsers = false;
  /** As in `[security_compliance]`. Keystone has neither by default. */
  policy: { lockoutFailureAttempts?: number; passwordRegex?: RegExp } = {};
  /** The id of the user of each login that succeeded, and of each that failed. */
  readonly logins: string[] = [];
  readonly failedLogins: string[] = [];
  /** The failures of each user since the last success. */
  private readonly failures = new Map<string, number>();
  private readonly regions = new Set<unknown>(['regionOne']);
  private readonly collections = new Map<string, Entity[]>();
  /** The user of each token. */
  private readonly tokens = new Map<string, string>();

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
    Object.assign(entity, fields);
    if (entity.enabled) this.failures.delete(entity.id);
    if ('password' in fields || fields.enabled === false)
      for (const [token, user] of this.tokens) if (user === entity.id) this.tokens.delete(token);
  }

  remove(collection: string, id: string): void {
    const drop = (from: string, isGone: (entity: Entity) => boolean) =>
      this.collections.set(
        from,
        this.all(from).filter((entity) => !isGone(entity)),
      );
    drop(collection, (entity) => entity.id === id);
    drop('endpoints', (endpoint) => endpoint.service_id === id);
    drop('role_assignments', (assignment) => at(assignment, 'user', 'id') === id);
  }

  answer(method: string, url: URL, token: string | undefined, body: unknown): Reply {
    this.requests.push(`${method} ${url.pathname}`);
    const [collection = '', id, , user, , role] = url.pathname.split('/').slice(2);
    if (this.isDown) return refuse(503, 'Simulated outage');
    if (collection === 'auth') return this.logIn(at(body, 'auth', 'identity', 'password', 'user'));
    if (!this.tokens.has(token ?? '')) return UNAUTHORIZED;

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
        [...url.searchParams].every(([path, value]) =>
          collection === 'services' && path === 'name'
            ? entity.name === value
            : isSame(at(entity, ...path.split('.')), value),
        );
      if (method === 'GET') return [200, { [collection]: this.all(collection).filter(matches).map(shown) }];
      const isTaken = this.all(collection).some(
        ({ name, domain_id }) => isSame(name, fields.name) && domain_id === fields.domain_id,
      );
      if (isTaken && NAMED.includes(collection)) return refuse(409, `Duplicate entry for the ${singular}.`);
      if (collection === 'endpoints') return this.register(fields);
      return [201, { [singular]: shown(this.add(collection, fields)) }];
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

  private logIn(login: unknown): Reply {
    const isNamed = ({ id, name, domain_id }: Entity) =>
      id === at(login, 'id') || (isSame(name, at(login, 'name')) && domain_id === at(login, 'domain', 'id'));
    const user = this.all('users').find(isNamed);
    if (!user) return UNAUTHORIZED;
    const failures = this.failures.get(user.id) ?? 0;
    const isLocked = failures >= (this.policy.lockoutFailureAttempts ?? Infinity);
    const isWrong = user.password !== at(login, 'password');
    if (isLocked || isWrong || !user.enabled) {
      this.failedLogins.push(user.id);
      if (isWrong) this.failures.set(user.id, failures + 1);
      return UNAUTHORIZED;
    }
    this.failures.delete(user.id);
    this.logins.push(user.id);
    const token = newId();
    this.tokens.set(token, user.id);
    return [201, { token: { expires_at: new Date(Date.now() + 3_600_000).toISOString() } }, token];
  }
}

/** Stands in for Keystone's REST API where there is no node: on loopback, with a cloud for each namespace in the Host header. */
export class SimulatedKeystone {
  /** `host:port`. */
  address = '';
  private readonly clouds = new Map<string, SimulatedCloud>();

  /** It stops with the lab. */
  static async start(lab: Pick<Lab, 'onStop'>): Promise<SimulatedKeystone> {
    const keystone = new SimulatedKeystone();
    const server = createServer((request, response) => {
      const { method = '', url = '', headers } = request;
      void text(request).then(
        (body) => {
          const cloud = keystone.cloud(headers.host?.split('.')[1] ?? '');
          const [status, reply, token] = cloud.answer(
            method,
            new URL(url, 'http://simulated'),
            headers['x-auth-token']?.toString(),
            body && JSON.parse(body),
          );
          response
            .writeHead(status, {
              'content-type': 'application/json',
              ...(token && { 'x-subject-token': token }),
            })
            .end(reply && JSON.stringify(reply));
        },
        () => response.destroy(),
      );
    });
    await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
    const address = server.address();
    keystone.address = `127.0.0.1:${typeof address === 'object' && address ? address.port : 0}`;
    lab.onStop(() => server.close().closeAllConnections());
    return keystone;
  }

  /** The value of `--resolve` that sends the keystone app here for these namespaces. */
  resolutions(namespaces: readonly string[]): string {
    return namespaces.map((namespace) => `keystone-internal.${namespace}.svc:5000=${this.address}`).join();
  }

  cloud(namespace: string): SimulatedCloud {
    const cloud = this.clouds.get(namespace) ?? new SimulatedCloud();
    this.clouds.set(namespace, cloud);
    return cloud;
  }

  /** What `keystone-manage bootstrap` does: it makes the administrator, or resets the password. */
  bootstrap(namespace: string, name: string, password: string): void {
    const cloud = this.cloud(namespace);
    const admin =
      cloud.all('users').find((user) => user.name === name) ??
      cloud.add('users', { name, domain_id: 'default' });
    if (admin.password !== password) cloud.change(admin, { password });
    if (cloud.all('roles').length === 0) cloud.add('roles', { name: 'admin' });
  }
}
