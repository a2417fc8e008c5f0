import { messageOf, UsageError } from '@plinth/runtime';
import { Client, type Dispatcher } from 'undici';

export interface HttpRequest {
  readonly method: string;
  readonly url: string;
  readonly headers?: Readonly<Record<string, string>>;
  readonly body?: unknown;
  /** The certificates to trust, in place of the system's. */
  readonly ca?: string;
  /** The address to dial. The URL's host still names the server, for TLS and for its virtual hosts. */
  readonly address?: string;
  readonly deadlineMs?: number;
  /** Ends the request before its deadline. */
  readonly signal?: AbortSignal;
}

export interface HttpReply {
  readonly status: number;
  readonly headers: Dispatcher.ResponseData['headers'];
  readonly text: string;
}

export type Http = (request: HttpRequest) => Promise<HttpReply>;

const MAX_REPLY_BYTES = 8_000_000;

/** Reads `name:port=host:port` pairs, separated by commas. */
export function parseResolve(text: string): Map<string, string> {
  const pairs = text
    .split(',')
    .map((pair) => pair.trim())
    .filter(Boolean);
  return new Map(
    pairs.map((pair) => {
      const [, from, host, port] = /^(.+:\d+)=(.+):(\d{1,5})$/.exec(pair) ?? [];
      if (from === undefined || host === undefined)
        throw new UsageError(`--resolve must be name:port=host:port, not "${pair}"`);
      return [from, `${bracketed(unbracketed(host))}:${port ?? ''}`];
    }),
  );
}

const unbracketed = (host: string) => host.replace(/^\[|\]$/g, '');
const bracketed = (host: string) => (host.includes(':') ? `[${host}]` : host);

const portOf = ({ protocol, port }: URL) => port || (protocol === 'https:' ? '443' : '80');

/** The `name:port` by which `--resolve` knows a URL. */
export const authorityOf = (url: URL): string => `${unbracketed(url.hostname)}:${portOf(url)}`;

/** Requests with a deadline. `resolve` says where to dial a name, as a port-forward needs. It never follows a redirect. */
export function createHttp(
  resolve: ReadonlyMap<string, string> = new Map(),
  defaultDeadlineMs = 10_000,
): Http {
  return async ({
    method,
    url,
    headers,
    body,
    ca,
    address,
    deadlineMs = defaultDeadlineMs,
    signal: stop,
  }) => {
    const parsed = new URL(url);
    const { protocol, host, hostname, pathname, search, origin } = parsed;
    const name = address ?? unbracketed(hostname);
    const port = portOf(parsed);
    const target = resolve.get(`${name}:${port}`) ?? `${bracketed(name)}:${port}`;
    const deadline = AbortSignal.timeout(deadlineMs);
    const signal = stop ? AbortSignal.any([deadline, stop]) : deadline;
    const client = new Client(`${protocol}//${target}`, {
      // A certificate that is given is trusted by itself, without its issuer.
      connect: { ca, signal, allowPartialTrustChain: true },
      maxResponseSize: MAX_REPLY_BYTES,
    });
    try {
      const reply = await client.request({
        method,
        path: pathname + search,
        headers: {
          host,
          accept: 'application/json',
          ...(body !== undefined && { 'content-type': 'application/json' }),
          ...headers,
        },
        body: body === undefined ? undefined : JSON.stringify(body),
        signal,
      });
      return { status: reply.statusCode, headers: reply.headers, text: await reply.body.text() };
    } catch (error) {
      stop?.throwIfAborted();
      const cause = deadline.aborted ? `no answer within ${deadlineMs} ms` : messageOf(error);
      throw new Error(`${origin} cannot be reached: ${cause}`, { cause: error });
    } finally {
      await client.destroy();
    }
  };
}
