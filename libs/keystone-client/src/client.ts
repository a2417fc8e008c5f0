import { basename } from 'node:path/posix';
import { digest, isList, isRecord } from '@plinth/api-kubernetes';
import { type RequestGuard, withoutSecrets } from '@plinth/runtime';
import pRetry from 'p-retry';
import type { Http, HttpReply } from './http';

export interface Login {
  /** Without `/v3`. */
  readonly url: string;
  readonly user: string;
  readonly password: string;
  readonly ca?: string;
  /** A project in the default domain. Without it the token is for the whole system. */
  readonly project?: string;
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

interface Token {
  readonly id: string;
  readonly expiresAt: number;
  /** The ids of its user and its project. */
  readonly subjects: readonly string[];
}

/** A token is replaced this long before it expires. */
const EXPIRY_MARGIN_MS = 60_000;

/** Keystone may lock a user out after a few failed logins. This is how long such a lock lasts by default. */
const REFUSAL_MINUTES = 30;

const LOGIN_PATH = '/auth/tokens?nocatalog';

/** A check of the catalog makes many requests, and one that fails must not take its Ready away. */
const RETRIES = { retries: 3, minTimeout: 50, maxRetryTime: 1000 };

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
    ['password', 'secret'].includes(key) && typeof value === 'string' ? value : passwordsIn(value),
  );
}

/** Keystone's own words, without any password or secret that the request had. */
function refusal(reply: HttpReply, sent: unknown): IdentityError {
  const { error } = parse(reply);
  const said = isRecord(error) && typeof error.message === 'string' ? error.message : '';
  const cause = withoutSecrets(said, passwordsIn(sent)).replace(/ \(Request-ID.*/, '');
  return new IdentityError(reply.status, `Keystone answered ${reply.status}${cause && `: ${cause}`}`);
}

/** A list that Keystone may have cut at its `list_limit`. */
export interface Listing<Item> {
  readonly items: Item[];
  readonly isTruncated: boolean;
}

/** Keystone's v3 API as one user, with one token for all requests. */
export class IdentityClient {
  private token: Promise<Token> | undefined;
  private refused: { at: number; error: IdentityError } | undefined;
  private circumstances = '';

  constructor(
    private readonly http: Http,
    private readonly login: Login,
  ) {}

  /** Logs in, unless a token is at hand. A login that was refused is tried again at once only in new `circumstances`. */
  async connect(circumstances = ''): Promise<void> {
    if (circumstances !== this.circumstances) this.refused = undefined;
    this.circumstances = circumstances;
    await this.currentToken();
  }

  /** A client of the same Keystone for another user. */
  as(login: Pick<Login, 'user' | 'password' | 'project'>): IdentityClient {
    return new IdentityClient(this.http, { ...this.login, ...login });
  }

  /** Undefined if there is no such entity. `collection` is the plural, as in the path. */
  async get(collection: string, id: string): Promise<Entity | undefined> {
    const found = (await this.send('GET', `/${collection}/${encodeURIComponent(id)}`))?.[
      basename(collection).slice(0, -1)
    ];
    return isEntity(found) ? found : undefined;
  }

  async list(collection: string, query: Record<string, string>): Promise<Entity[]> {
    return (await this.query(collection, query)).filter(isEntity);
  }

  /** The whole list. It fails if Keystone will not give all of it. */
  async query(collection: string, query: Record<string, string>): Promise<Record<string, unknown>[]> {
    const { items, isTruncated } = await this.pages(collection, query);
    if (isTruncated)
      throw new Error(`Keystone cuts its list of ${collection} at its list_limit, ${items.length}`);
    return items;
  }

  /** As much of a list as Keystone gives. */
  async listPart(collection: string, query: Record<string, string>): Promise<Listing<Entity>> {
    const { items, isTruncated } = await this.pages(collection, query);
    return { items: items.filter(isEntity), isTruncated };
  }

  /** Only newer releases link to a next page, and they do so even for lists that then start again from the top. */
  private async pages(
    collection: string,
    query: Record<string, string>,
  ): Promise<Listing<Record<string, unknown>>> {
    const found = new Map<string, Record<string, unknown>>();
    let search = `?${new URLSearchParams(query).toString()}`;
    let wasTruncated = false;
    for (;;) {
      const reply = await this.send('GET', `/${collection}${search}`);
      const page = reply?.[basename(collection)];
      if (!reply || !isList(page)) throw new Error(`${this.login.url} sent no list of ${collection}`);
      const before = found.size;
      for (const item of page.filter(isRecord)) found.set(digest(item.id ?? item), item);
      const isRepeated = page.length > 0 && found.size === before;
      const next = isRecord(reply.links) ? reply.links.next : undefined;
      if (isRepeated || page.length === 0 || typeof next !== 'string')
        return {
          items: [...found.values()],
          isTruncated: isRepeated ? wasTruncated : reply.truncated === true,
        };
      wasTruncated = reply.truncated === true;
      // The link names the public endpoint, which may be another host.
      search = new URL(next, this.login.url).search;
    }
  }

  /** The reply's body; undefined where a GET or a DELETE finds nothing. Nothing is sent once `guard` has lapsed. */
  async send(
    method: string,
    path: string,
    body?: unknown,
    guard?: RequestGuard,
  ): Promise<Record<string, unknown> | undefined> {
    const attempt = async () => {
      const { id, subjects } = await this.currentToken();
      guard?.signal.throwIfAborted();
      guard?.check?.();
      const reply = await this.request(method, path, body, { 'x-auth-token': id }, guard?.signal);
      // A token is revoked when the password changes or its key rotates out. One whose user or project is gone, as
      // after a restore of the database, gets a 404 that names it.
      const isOrphaned = reply.status === 404 && subjects.some((subject) => reply.text.includes(subject));
      return { ...reply, isTokenVoid: reply.status === 401 || isOrphaned };
    };
    let reply = await attempt();
    if (reply.isTokenVoid) {
      this.token = undefined;
      reply = await attempt();
    }
    if (reply.status === 404 && ['GET', 'DELETE'].includes(method)) return undefined;
    if (reply.status >= 300) throw refusal(reply, body);
    return parse(reply);
  }

  /** Whether a user can log in with a password. */
  async accepts(userId: string, password: string): Promise<boolean> {
    return (await this.passwordRefusal(userId, password)) === undefined;
  }

  /** Why a user cannot log in with a password, in Keystone's words. Undefined if the user can. */
  passwordRefusal(userId: string, password: string): Promise<string | undefined> {
    const identity = { methods: ['password'], password: { user: { id: userId, password } } };
    return this.loginRefusal({ identity, scope: 'unscoped' }, [401]);
  }

  /** The same for an application credential. */
  credentialRefusal(id: string, secret: string): Promise<string | undefined> {
    const identity = { methods: ['application_credential'], application_credential: { id, secret } };
    return this.loginRefusal({ identity }, [401, 404]);
  }

  private async loginRefusal(auth: object, refusals: readonly number[]): Promise<string | undefined> {
    const reply = await this.request('POST', LOGIN_PATH, { auth });
    if (reply.status === 201) return undefined;
    const error = refusal(reply, auth);
    if (!refusals.includes(reply.status)) throw error;
    return error.message;
  }

  private async currentToken(): Promise<Token> {
    const held = this.token;
    const token = await held?.catch(() => undefined);
    if (token && token.expiresAt - EXPIRY_MARGIN_MS > Date.now()) return token;
    // Requests that arrive together share one login.
    if (this.token === held || !this.token) this.token = this.issueToken();
    return this.token;
  }

  private async issueToken() {
    const { user, password, project } = this.login;
    if (this.refused && Date.now() < this.refused.at + REFUSAL_MINUTES * 60_000) throw this.refused.error;
    const { circumstances } = this;
    const identity = {
      methods: ['password'],
      password: { user: { name: user, domain: { id: 'default' }, password } },
    };
    const scope = project
      ? { project: { name: project, domain: { id: 'default' } } }
      : { system: { all: true } };
    const body = { auth: { identity, scope } };
    const reply = await this.request('POST', LOGIN_PATH, body);
    const id = reply.headers['x-subject-token'];
    const { token } = parse(reply);
    if (reply.status === 401 && !project) {
      const error = new IdentityError(
        401,
        `Keystone refuses the password of ${user} (${refusal(reply, body).message}); it is tried again when the Secret or the KeystoneAPI changes, or after ${REFUSAL_MINUTES} minutes`,
      );
      if (circumstances === this.circumstances) this.refused = { at: Date.now(), error };
      throw error;
    }
    if (typeof id !== 'string' || !isRecord(token)) throw refusal(reply, body);
    const subjects = [token.user, token.project].filter(isEntity).map((subject) => subject.id);
    return { id, expiresAt: Date.parse(String(token.expires_at)), subjects };
  }

  /** A read or a login is repeated if it fails quickly. A change is not, since Keystone may have made it. */
  private request(
    method: string,
    path: string,
    body: unknown,
    headers?: Record<string, string>,
    signal?: AbortSignal,
  ): Promise<HttpReply> {
    const url = `${this.login.url.replace(/(\/v3)?\/*$/, '')}/v3${path}`;
    const attempt = async () => {
      const reply = await this.http({ method, url, body, headers, ca: this.login.ca, signal });
      if (reply.status === 429 || reply.status >= 500) throw refusal(reply, body);
      return reply;
    };
    return method === 'GET' || path === LOGIN_PATH ? pRetry(attempt, { ...RETRIES, signal }) : attempt();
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
