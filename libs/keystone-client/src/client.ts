import { digest, isList, isRecord } from '@plinth/api-kubernetes';
import { type RequestGuard, withoutSecrets } from '@plinth/runtime';
import type { Http, HttpReply } from './http';

export interface Login {
  /** Without `/v3`. */
  readonly url: string;
  readonly user: string;
  readonly password: string;
  readonly ca?: string;
}

/** A service, user, project, role or endpoint. */
export type Entity = Readonly<Record<string, unknown>> & { readonly id: string };

export class IdentityError extends Error {
  override readonly name = 'IdentityError';

  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

/** A token is replaced this long before it expires. */
const EXPIRY_MARGIN_MS = 60_000;

/** Keystone may lock a user out after a few failed logins. This is how long such a lock lasts by default. */
const REFUSAL_MINUTES = 30;

const isEntity = (value: unknown): value is Entity => isRecord(value) && typeof value.id === 'string';

function parse({ text }: HttpReply): Record<string, unknown> {
  try {
    const value: unknown = JSON.parse(text);
    return isRecord(value) ? value : {};
  } catch {
    return {};
  }
}

function passwordsIn(body: unknown): string[] {
  return Object.entries(isRecord(body) ? body : {}).flatMap(([key, value]) =>
    key === 'password' && typeof value === 'string' ? value : passwordsIn(value),
  );
}

/** Keystone's own words, without any password that the request had. */
function refusal(reply: HttpReply, sent: unknown): IdentityError {
  const { error } = parse(reply);
  const said = isRecord(error) && typeof error.message === 'string' ? error.message : '';
  const cause = withoutSecrets(said, passwordsIn(sent)).replace(/ \(Request-ID.*/, '');
  return new IdentityError(reply.status, `Keystone answered ${reply.status}${cause && `: ${cause}`}`);
}

/** Keystone's v3 API as one administrator, with one system-scoped token for all requests. */
export class IdentityClient {
  private token: Promise<{ id: string; expiresAt: number }> | undefined;
  private refusedAt = -Infinity;
  private circumstances = '';

  constructor(
    private readonly http: Http,
    private readonly login: Login,
  ) {}

  /** Logs in, unless a token is at hand. A login that was refused is tried again at once only in new `circumstances`. */
  async connect(circumstances = ''): Promise<void> {
    if (circumstances !== this.circumstances) this.refusedAt = -Infinity;
    this.circumstances = circumstances;
    await this.currentToken();
  }

  /** Undefined if there is no such entity. `collection` is the plural, as in the path. */
  async get(collection: string, id: string): Promise<Entity | undefined> {
    const found = (await this.send('GET', `/${collection}/${encodeURIComponent(id)}`))?.[
      collection.slice(0, -1)
    ];
    return isEntity(found) ? found : undefined;
  }

  async list(collection: string, query: Record<string, string>): Promise<Entity[]> {
    return (await this.query(collection, query)).filter(isEntity);
  }

  async query(collection: string, query: Record<string, string>): Promise<Record<string, unknown>[]> {
    const items = (await this.send('GET', `/${collection}?${new URLSearchParams(query).toString()}`))?.[
      collection
    ];
    if (!isList(items)) throw new Error(`${this.login.url} sent no list of ${collection}`);
    return items.filter(isRecord);
  }

  /** The reply's body; undefined where a GET or a DELETE finds nothing. Nothing is sent once `guard` has lapsed. */
  async send(
    method: string,
    path: string,
    body?: unknown,
    guard?: RequestGuard,
  ): Promise<Record<string, unknown> | undefined> {
    const attempt = async () => {
      const headers = { 'x-auth-token': await this.currentToken() };
      guard?.signal.throwIfAborted();
      guard?.check?.();
      return this.request(method, path, body, headers, guard?.signal);
    };
    let reply = await attempt();
    if (reply.status === 401) {
      // Revoked, as when the password changes or its key rotates out.
      this.token = undefined;
      reply = await attempt();
    }
    if (reply.status === 404 && ['GET', 'DELETE'].includes(method)) return undefined;
    if (reply.status >= 300) throw refusal(reply, body);
    return parse(reply);
  }

  /** Whether a user can log in with a password. */
  async accepts(userId: string, password: string): Promise<boolean> {
    const body = {
      auth: {
        identity: { methods: ['password'], password: { user: { id: userId, password } } },
        scope: 'unscoped',
      },
    };
    const reply = await this.request('POST', '/auth/tokens?nocatalog', body);
    if (reply.status !== 201 && reply.status !== 401) throw refusal(reply, body);
    return reply.status === 201;
  }

  private async currentToken(): Promise<string> {
    const held = this.token;
    const token = await held?.catch(() => undefined);
    if (token && token.expiresAt - EXPIRY_MARGIN_MS > Date.now()) return token.id;
    // Requests that arrive together share one login.
    if (this.token === held || !this.token) this.token = this.issueToken();
    return (await this.token).id;
  }

  private async issueToken() {
    const { user, password } = this.login;
    const refused = `Keystone refuses the password of ${user}; it is tried again when the Secret or the KeystoneAPI changes, or after ${REFUSAL_MINUTES} minutes`;
    if (Date.now() < this.refusedAt + REFUSAL_MINUTES * 60_000) throw new IdentityError(401, refused);
    const { circumstances } = this;
    const identity = {
      methods: ['password'],
      password: { user: { name: user, domain: { id: 'default' }, password } },
    };
    const body = { auth: { identity, scope: { system: { all: true } } } };
    const reply = await this.request('POST', '/auth/tokens?nocatalog', body);
    const id = reply.headers['x-subject-token'];
    const { token } = parse(reply);
    if (reply.status === 401) {
      if (circumstances === this.circumstances) this.refusedAt = Date.now();
      throw new IdentityError(401, refused);
    }
    if (typeof id !== 'string' || !isRecord(token)) throw refusal(reply, body);
    return { id, expiresAt: Date.parse(String(token.expires_at)) };
  }

  private request(
    method: string,
    path: string,
    body: unknown,
    headers?: Record<string, string>,
    signal?: AbortSignal,
  ): Promise<HttpReply> {
    return this.http({
      method,
      url: `${this.login.url.replace(/(\/v3)?\/*$/, '')}/v3${path}`,
      body,
      headers,
      ca: this.login.ca,
      signal,
    });
  }
}

/** Keeps one client, and so one token, for each `owner`, until its login changes or it is unused for `idleMs`. */
export function identityClients(http: Http, idleMs: number): (owner: string, login: Login) => IdentityClient {
  const clients = new Map<string, { login: string; client: IdentityClient; expiry: NodeJS.Timeout }>();
  return (owner, login) => {
    const known = clients.get(owner);
    clearTimeout(known?.expiry);
    const client = known?.login === digest(login) ? known.client : new IdentityClient(http, login);
    const expiry = setTimeout(() => clients.delete(owner), idleMs).unref();
    clients.set(owner, { login: digest(login), client, expiry });
    return client;
  };
}
