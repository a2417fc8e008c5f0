import type { IncomingMessage } from 'node:http';
import { finished } from 'node:stream/promises';
import { escapeForYaml } from '@plinth/api-kubernetes';
import { backoffMs } from '../backoff';
import { Cancellation } from './cancellation';
import type { Connection } from './connection';
import { Contact } from './contact';
import { ApiError } from './errors';

/** The right to go on. `check` throws once it has lapsed, even if `signal` has not had the chance to abort. */
export interface Permit {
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
  readonly permit?: Permit;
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
  private readonly contact = new Contact();
  private readonly streams = new Set<Cancellation>();

  constructor(
    private readonly connection: Connection,
    private readonly options: TransportOptions,
  ) {}

  json(request: ApiRequest): Promise<unknown> {
    return this.exchange(request, readBody);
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
    try {
      await this.exchange(request, read, this.streams);
    } catch (error) {
      if (error !== AFTER_OUTAGE) throw error;
    }
  }

  private async exchange<T>(
    request: ApiRequest,
    read: (response: IncomingMessage) => Promise<T>,
    among?: Set<Cancellation>,
  ): Promise<T> {
    const { permit, deadlineMs = this.options.deadlineMs ?? 30_000 } = request;
    const cancellation = new Cancellation(deadlineMs, permit?.signal);
    among?.add(cancellation);
    try {
      return await read(await this.accepted(request, cancellation));
    } catch (error) {
      cancellation.throwIfCancelled();
      throw error;
    } finally {
      among?.delete(cancellation);
      cancellation.release();
    }
  }

  /** Repeats reads, and other requests only if the server refused them without acting on them. */
  private async accepted(request: ApiRequest, cancellation: Cancellation): Promise<IncomingMessage> {
    let reloaded = false;
    for (let attempt = 1; ; attempt++) {
      const response = await this.send(request, cancellation);
      const code = response.statusCode ?? 0;
      if (code >= 200 && code < 300) return response;
      const error = ApiError.from(code, await readBody(response));
      const delayMs = Number(response.headers['retry-after']) * 1000 || backoffMs(attempt, 100, 2000);
      if (code === 401 && !reloaded) {
        reloaded = true;
        this.connection.reload();
      } else if (isWorthRepeating(request, code, attempt) && delayMs < cancellation.remainingMs) {
        await cancellation.pause(delayMs);
      } else {
        throw error;
      }
    }
  }

  private async send(request: ApiRequest, cancellation: Cancellation): Promise<IncomingMessage> {
    const { method, body, contentType = 'application/json', accept = 'application/json' } = request;
    const options = await this.connection.requestOptions();
    const { pathname, host } = this.connection.server;
    const query = Object.entries(request.query ?? {})
      .flatMap(([key, value]) => (value ? `${key}=${encodeURIComponent(value)}` : []))
      .join('&');
    const path = pathname.replace(/\/$/, '') + request.path + (query && `?${query}`);
    // The server reads the body of an apply as YAML.
    const payload = body === undefined ? undefined : Buffer.from(escapeForYaml(JSON.stringify(body)));
    const record = (code: string) => this.options.onResponse?.({ code, method, host });

    cancellation.throwIfCancelled();
    request.permit?.check?.();
    return new Promise((resolve, reject) => {
      const outgoing = this.connection.protocol.request({ ...options, method, path });
      cancellation.interrupt = () => outgoing.destroy(new Error('aborted'));
      outgoing.setHeader('accept', accept).setHeader('user-agent', this.options.userAgent);
      if (payload)
        outgoing.setHeader('content-type', contentType).setHeader('content-length', payload.length);
      let answered = false;
      outgoing.on('response', (response) => {
        answered = true;
        record(String(response.statusCode));
        if (this.contact.answered(performance.now()))
          for (const stream of this.streams) if (stream !== cancellation) stream.cancel(AFTER_OUTAGE);
        resolve(response.setEncoding('utf8'));
      });
      outgoing.on('error', (error) => {
        if (!answered) {
          record('<error>');
          this.contact.unanswered();
        }
        reject(error);
      });
      outgoing.end(payload);
    });
  }
}

async function readLines(response: IncomingMessage, onValue: (value: unknown) => void): Promise<void> {
  let partial = '';
  // An iterator would pause the socket after each chunk, and a pass would begin on half of a burst.
  response.on('data', (chunk: string) => {
    const lines = chunk.split('\n');
    lines[0] = partial + (lines[0] ?? '');
    partial = lines.pop() ?? '';
    try {
      for (const line of lines) if (line) onValue(JSON.parse(line));
    } catch (error) {
      response.destroy(error instanceof Error ? error : new Error(String(error)));
    }
  });
  await finished(response);
  if (partial) onValue(JSON.parse(partial));
}

function readBody(response: IncomingMessage): Promise<unknown> {
  return new Promise<string>((resolve, reject) => {
    let text = '';
    response
      .on('data', (chunk: string) => (text += chunk))
      .on('end', () => resolve(text))
      .on('error', reject);
  }).then((text): unknown =>
    response.headers['content-type']?.includes('json') && text ? JSON.parse(text) : text,
  );
}
