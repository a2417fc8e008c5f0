import { addAbortListener } from 'node:events';
import type { IncomingMessage } from 'node:http';
import { text } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { escapeForYaml } from '@plinth/api-kubernetes';
import split from 'split2';
import { backoffMs, pause } from '../backoff';
import type { Connection } from './connection';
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
  /** For the whole exchange: retries, and reading the body. */
  readonly deadlineMs?: number;
  readonly guard?: RequestGuard;
}

export interface TransportOptions {
  readonly userAgent: string;
  readonly deadlineMs?: number;
  readonly onResponse?: (labels: { code: string; method: string; host: string }) => void;
}

const READ_ATTEMPTS = 3;
const AFTER_OUTAGE = new Error('the stream has been through an outage');

/** A pass may need dozens of reads to succeed, and on a struggling server would otherwise never get them all. */
const isWorthRepeating = ({ method, query }: ApiRequest, code: number, attempt: number): boolean =>
  code === 429 || (code >= 500 && method === 'GET' && !query?.watch && attempt < READ_ATTEMPTS);

/** Plain JSON over HTTP. client-node's serialiser is avoided because it drops fields that it does not know. */
export class Transport {
  private readonly outages = new OutageDetector();
  private readonly streams = new Set<AbortController>();

  constructor(
    private readonly connection: Connection,
    private readonly options: TransportOptions,
  ) {}

  json(request: ApiRequest): Promise<unknown> {
    return this.exchange(request, readBody, new AbortController());
  }

  /**
   * Calls `onValue` with each line of a streamed response. An error that it throws ends the stream.
   * So does the end of an outage, without an error: TCP backs off, and could keep the stream silent long after.
   */
  async stream(request: ApiRequest, onValue: (value: unknown) => void, onOpen?: () => void): Promise<void> {
    const read = (response: IncomingMessage) => {
      onOpen?.();
      return readLines(response, onValue);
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
    read: (response: IncomingMessage) => Promise<T>,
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
  private async accepted(
    request: ApiRequest,
    signal: AbortSignal,
    deadline: number,
  ): Promise<IncomingMessage> {
    let reloaded = false;
    for (let attempt = 1; ; attempt++) {
      const response = await this.send(request, signal);
      const code = response.statusCode ?? 0;
      if (code >= 200 && code < 300) return response;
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

  private async send(request: ApiRequest, signal: AbortSignal): Promise<IncomingMessage> {
    const { method, body, contentType = 'application/json', accept = 'application/json' } = request;
    const options = await this.connection.requestOptions();
    const { pathname, host } = this.connection.server;
    const query = new URLSearchParams(
      Object.entries(request.query ?? {}).flatMap(([key, value]): [string, string][] =>
        value ? [[key, value]] : [],
      ),
    ).toString();
    const path = pathname.replace(/\/$/, '') + request.path + (query && `?${query}`);
    // The server reads the body of an apply as YAML.
    const payload = body === undefined ? undefined : Buffer.from(escapeForYaml(JSON.stringify(body)));
    const record = (code: string) => this.options.onResponse?.({ code, method, host });

    signal.throwIfAborted();
    request.guard?.check?.();
    return new Promise((resolve, reject) => {
      const outgoing = this.connection.protocol.request({ ...options, method, path, signal });
      outgoing.setHeader('accept', accept).setHeader('user-agent', this.options.userAgent);
      if (payload)
        outgoing.setHeader('content-type', contentType).setHeader('content-length', payload.length);
      let answered = false;
      outgoing.on('response', (response) => {
        answered = true;
        record(String(response.statusCode));
        if (this.outages.answered(performance.now()))
          for (const stream of this.streams) if (stream.signal !== signal) stream.abort(AFTER_OUTAGE);
        resolve(response);
      });
      outgoing.on('error', (error) => {
        if (!answered) {
          record('<error>');
          this.outages.unanswered();
        }
        reject(error);
      });
      outgoing.end(payload);
    });
  }
}

const readLines = (response: IncomingMessage, onValue: (value: unknown) => void): Promise<void> =>
  pipeline(
    response,
    split((line: string) => {
      if (line) onValue(JSON.parse(line));
    }),
  );

async function readBody(response: IncomingMessage): Promise<unknown> {
  const body = await text(response);
  return response.headers['content-type']?.includes('json') && body ? JSON.parse(body) : body;
}
