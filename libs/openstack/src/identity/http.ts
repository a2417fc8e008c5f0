import http from 'node:http';
import https from 'node:https';
import { isIP } from 'node:net';
import { UsageError } from '@plinth/runtime';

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
  readonly headers: http.IncomingHttpHeaders;
  readonly text: string;
}

export type Http = (request: HttpRequest) => Promise<HttpReply>;

type Target = { host: string; port: number };

const MAX_REPLY_CHARACTERS = 8_000_000;
const unbracketed = (host: string) => host.replace(/^\[|\]$/g, '');

/** Reads `name:port=host:port` pairs, separated by commas. */
export function parseResolve(text: string): Map<string, Target> {
  const pairs = text
    .split(',')
    .map((pair) => pair.trim())
    .filter(Boolean);
  return new Map(
    pairs.map((pair) => {
      const [, from, host, port] = /^(.+:\d+)=(.+):(\d{1,5})$/.exec(pair) ?? [];
      if (from === undefined || host === undefined)
        throw new UsageError(`--resolve must be name:port=host:port, not "${pair}"`);
      return [from, { host: unbracketed(host), port: Number(port) }];
    }),
  );
}

/** Requests with a deadline. `resolve` says where to dial a name, as a port-forward needs. It never follows a redirect. */
export function createHttp(
  resolve: ReadonlyMap<string, Target> = new Map(),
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
    const { protocol, host, hostname, port, pathname, search, origin } = new URL(url);
    const named = {
      host: address ?? unbracketed(hostname),
      port: Number(port) || (protocol === 'https:' ? 443 : 80),
    };
    const deadline = AbortSignal.timeout(deadlineMs);
    const signal = stop ? AbortSignal.any([deadline, stop]) : deadline;
    const payload = body === undefined ? undefined : Buffer.from(JSON.stringify(body));
    const options = {
      ...(resolve.get(`${named.host}:${named.port}`) ?? named),
      method,
      path: pathname + search,
      ca,
      signal,
      agent: false,
      servername: isIP(unbracketed(hostname)) ? '' : hostname,
      headers: {
        host,
        accept: 'application/json',
        ...(payload && { 'content-type': 'application/json', 'content-length': payload.length }),
        ...headers,
      },
    };
    try {
      const response = await new Promise<http.IncomingMessage>((resolve, reject) => {
        (protocol === 'https:' ? https : http).request(options, resolve).on('error', reject).end(payload);
      });
      let text = '';
      for await (const chunk of response.setEncoding('utf8')) {
        text += String(chunk);
        if (text.length > MAX_REPLY_CHARACTERS) throw new Error('its reply is too large');
      }
      return { status: response.statusCode ?? 0, headers: response.headers, text };
    } catch (error) {
      stop?.throwIfAborted();
      const cause = deadline.aborted
        ? `no answer within ${deadlineMs} ms`
        : error instanceof Error
          ? error.message
          : String(error);
      throw new Error(`${origin} cannot be reached: ${cause}`, { cause: error });
    }
  };
}
