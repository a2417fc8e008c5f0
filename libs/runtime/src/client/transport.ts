import { addAbortListener } from 'node:events';
import type { IncomingHttpHeaders } from 'node:http';
import type { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { escapeForYaml } from '@plinth/api-kubernetes';
import split from 'split2';
import { backoffMs, pause } from '../backoff';
import type { Connection, Route } from './connection';
import { ApiError } from './errors';
import { OutageDetector } from './outage-detector';

/** Permission to send requests. `check` throws once it has lapsed, even if `signal` has not had the chance to abort. */
export interface RequestGuard {
  readonly signal: AbortSignal;
  check?(): void;
}

export interface ApiRequest {
  readonly method: 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE';
  readonly path: string;
  readonly query?: Readonly<Record<string, string | undefined>>;
  readonly body?: unknown;
  readonly contentType?: string;
  readonly accept?: string;
  readonly ifNoneMatch?: string;
  /** For the whole exchange: retries, and reading the body. */
  readonly deadlineMs?: number;
  readonly guard?: RequestGuard;
}

export interface TransportOptions {
  readonly userAgent: string;
  readonly deadlineMs?: number;
  readonly onResponse?: (labels: { code: string; method: string; host: string }) => void;
}

interface Answer {
  readonly code: number;
  readonly headers: IncomingHttpHeaders;
  readonly body: Readable;
}

const READ_ATTEMPTS = 3;
const AFTER_OUTAGE = new Error('the stream has been through an outage');

/** A pass may need dozens of reads to succeed, and on a struggling server would otherwise never get them all. */
const isWorthRepeating = ({ method, query }: ApiRequest, code: number, attempt: number): boolean =>
  code === 429 || (code >= 500 && method === 'GET' && !query?.watch && attempt < READ_ATTEMPTS);

/** Plain JSON over HTTP. client-node's serialiser is avoided because it drops fields that it does not know. */
export class Transport {
  constructor(
    private readonly connection: Connection,
    private readonly options: TransportOptions,
    private readonly outages = new OutageDetector(),
    private readonly streams = new Set<AbortController>(),
  ) {}

  /** Another caller's transport. The end of an outage that either sees renews the streams of both. */
  sibling(options: TransportOptions): Transport {
    return new Transport(this.connection, options, this.outages, this.streams);
  }

  get isMultiplexed(): boolean {
    return this.connection.isMultiplexed;
  }

  /** The ETag of a document, whose content is dropped. */
  etag(request: ApiRequest): Promise<string | undefined> {
    const read = ({ headers, body }: Answer) => text(body).then(() => headers.etag);
    return this.exchange(request, read, new AbortController());
  }

  json(request: ApiRequest): Promise<unknown> {
    return this.exchange(request, readBody, new AbortController());
  }

  /**
   * Calls `onValue` with each line of a streamed response. An error that it throws ends the stream.
   * So does the end of an outage, without an error: TCP backs off, and could keep the stream silent long after.
   */
  async stream(request: ApiRequest, onValue: (value: unknown) => void, onOpen?: () => void): Promise<void> {
    const read = ({ body }: Answer) => {
      onOpen?.();
      return readLines(body, onValue);
    };
    const controller = new AbortController();
    this.streams.add(controller);
    try {
      await this.exchange(request, read, controller);
    } catch (error) {
      if (error !== AFTER_OUTAGE) throw error;
    } finally {
      this.streams.delete(controller);
    }
  }

  private async exchange<T>(
    request: ApiRequest,
    read: (answer: Answer) => Promise<T>,
    controller: AbortController,
  ): Promise<T> {
    const { guard, deadlineMs = this.options.deadlineMs ?? 30_000 } = request;
    guard?.signal.throwIfAborted();
    // Not AbortSignal.any, which on Node 20 keeps an entry on the long-lived signal for every request.
    const link = guard && addAbortListener(guard.signal, () => controller.abort(guard.signal.reason));
    const timer = setTimeout(
      () => controller.abort(new Error(`the API server did not answer within ${deadlineMs} ms`)),
      deadlineMs,
    );
    try {
      return await read(await this.accepted(request, controller.signal, performance.now() + deadlineMs));
    } catch (error) {
      controller.signal.throwIfAborted();
      throw error;
    } finally {
      clearTimeout(timer);
      link?.[Symbol.dispose]();
    }
  }

  /** Repeats reads, and other requests only if the server refused them without acting on them. */
  private async accepted(request: ApiRequest, signal: AbortSignal, deadline: number): Promise<Answer> {
    let reloaded = false;
    for (let attempt = 1; ; attempt++) {
      const response = await this.send(request, signal);
      const { code } = response;
      if ((code >= 200 && code < 300) || (code === 304 && request.ifNoneMatch)) return response;
      const error = ApiError.from(code, await readBody(response));
      const delayMs = Number(response.headers['retry-after']) * 1000 || backoffMs(attempt, 100, 2000);
      if (code === 401 && !reloaded) {
        reloaded = true;
        this.connection.reload();
      } else if (isWorthRepeating(request, code, attempt) && performance.now() + delayMs < deadline) {
        await pause(delayMs, signal);
      } else {
        throw error;
      }
    }
  }

  private async send(request: ApiRequest, signal: AbortSignal): Promise<Answer> {
    const route = await this.connection.route();
    const record = (code: string) =>
      this.options.onResponse?.({ code, method: request.method, host: this.connection.server.host });
    signal.throwIfAborted();
    request.guard?.check?.();
    const answer = await this.dispatch(route, request, signal).catch((error: unknown) => {
      record('<error>');
      this.outages.unanswered();
      throw error;
    });
    record(String(answer.code));
    if (this.outages.answered(performance.now())) {
      this.connection.retireWatchConnections();
      for (const stream of this.streams) if (stream.signal !== signal) stream.abort(AFTER_OUTAGE);
    }
    return answer;
  }

  /** Only watches share a connection. Any other request that hangs takes its connection along, and holds up no other. */
  private async dispatch(
    { options, multiplexer }: Route,
    request: ApiRequest,
    signal: AbortSignal,
  ): Promise<Answer> {
    const { method, body, contentType = 'application/json', accept = 'application/json' } = request;
    const query = new URLSearchParams(
      Object.entries(request.query ?? {}).flatMap(([key, value]): [string, string][] =>
        value ? [[key, value]] : [],
      ),
    ).toString();
    const path = this.connection.server.pathname.replace(/\/$/, '') + request.path + (query && `?${query}`);
    // The server reads the body of an apply as YAML.
    const payload = body === undefined ? undefined : Buffer.from(escapeForYaml(JSON.stringify(body)));
    const headers = {
      ...(options.auth && { authorization: `Basic ${Buffer.from(options.auth).toString('base64')}` }),
      ...Object.fromEntries(
        Object.entries(options.headers ?? {}).map(([name, value]) => [name.toLowerCase(), value]),
      ),
      accept,
      'user-agent': this.options.userAgent,
      ...(request.ifNoneMatch && { 'if-none-match': request.ifNoneMatch }),
      ...(payload && { 'content-type': contentType, 'content-length': payload.length }),
    };

    const stream =
      request.query?.watch && (await multiplexer?.request({ ...headers, ':path': path }, signal));
    return new Promise((resolve, reject) => {
      if (stream)
        stream
          .once('response', (headers) => resolve({ code: headers[':status'] ?? 0, headers, body: stream }))
          .on('error', reject)
          .once('close', () => reject(new Error('the API server closed the connection')));
      else
        this.connection.protocol
          .request({ ...options, method, path, headers, signal }, (body) =>
            resolve({ code: body.statusCode ?? 0, headers: body.headers, body }),
          )
          .on('error', reject)
          .end(payload);
    });
  }
}

const readLines = (body: Readable, onValue: (value: unknown) => void): Promise<void> =>
  pipeline(
    body,
    split((line: string) => {
      if (line) onValue(JSON.parse(line));
    }),
  );

async function readBody({ headers, body }: Answer): Promise<unknown> {
  const content = await text(body);
  return headers['content-type']?.includes('json') && content ? JSON.parse(content) : content;
}
