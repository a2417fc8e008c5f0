import { once } from 'node:events';
import {
  type ClientHttp2Session,
  type ClientHttp2Stream,
  connect,
  type OutgoingHttpHeaders,
} from 'node:http2';
import { type ConnectionOptions, connect as connectTls } from 'node:tls';

const CONNECT_MS = 10_000;
/** A connection that leaves one ping unanswered until the next is closed. So is one that drains, as it sends none. */
const PING_MS = 20_000;
/** The default of 64 KiB would take a round trip for each piece of a large object. */
const WINDOW_BYTES = 4 * 2 ** 20;

interface Session {
  readonly session: ClientHttp2Session;
  streams: number;
}

/** Carries watches as HTTP/2 streams, on as few connections as the server's limit of streams allows. */
export class Multiplexer {
  /** Undefined until a handshake has shown whether the server speaks HTTP/2. */
  isSupported: boolean | undefined;
  /** Those that take new streams. */
  private readonly usable = new Set<Session>();
  private readonly open = new Set<ClientHttp2Session>();
  private connecting: Promise<void> | undefined;
  private readonly closing = new AbortController();

  constructor(
    private readonly server: URL,
    private readonly tls: ConnectionOptions,
  ) {}

  get isIdle(): boolean {
    return this.open.size === 0 && !this.connecting;
  }

  /** Undefined if the server does not speak HTTP/2. */
  async request(headers: OutgoingHttpHeaders, signal: AbortSignal): Promise<ClientHttp2Stream | undefined> {
    while (this.isSupported !== false) {
      signal.throwIfAborted();
      const free = [...this.usable].find(
        ({ session, streams }) =>
          !session.closed &&
          !session.destroyed &&
          streams < (session.remoteSettings.maxConcurrentStreams ?? 1),
      );
      if (free) return this.begin(free, headers, signal);
      this.connecting ??= this.addSession().finally(() => (this.connecting = undefined));
      await orAbort(this.connecting, signal);
    }
    return undefined;
  }

  /** New streams get new connections. */
  retire(): void {
    for (const { session } of this.usable) session.close();
    this.usable.clear();
  }

  close(): void {
    this.closing.abort();
    for (const session of this.open) session.destroy();
  }

  private begin(entry: Session, headers: OutgoingHttpHeaders, signal: AbortSignal): ClientHttp2Stream {
    const stream = entry.session.request(headers, { signal });
    entry.streams++;
    return stream.once('close', () => {
      if (--entry.streams === 0) entry.session.destroy();
    });
  }

  private async addSession(): Promise<void> {
    const { signal } = this.closing;
    signal.throwIfAborted();
    const socket = connectTls({ ...this.tls, ALPNProtocols: ['h2', 'http/1.1'] });
    const limit = setTimeout(
      () => socket.destroy(new Error(`no connection to the API server within ${CONNECT_MS} ms`)),
      CONNECT_MS,
    );
    try {
      await once(socket, 'secureConnect', { signal });
      this.isSupported = socket.alpnProtocol === 'h2';
      if (!this.isSupported) return void socket.destroy();
      const settings = { enablePush: false, initialWindowSize: WINDOW_BYTES };
      const session = connect(this.server.origin, { createConnection: () => socket, settings });
      await new Promise((resolve, reject) => {
        // The error listener stays. Later errors reach each stream too.
        session.once('remoteSettings', resolve).on('error', reject);
        session.once('close', () => reject(new Error('the API server closed the connection')));
      });
      signal.throwIfAborted();
      session.setLocalWindowSize(WINDOW_BYTES);
      this.keep({ session, streams: 0 });
    } catch (error) {
      socket.destroy();
      throw error;
    } finally {
      clearTimeout(limit);
    }
  }

  private keep(entry: Session): void {
    const { session } = entry;
    let isAnswered = true;
    const pinging = setInterval(() => {
      if (!isAnswered) session.destroy(new Error('the API server has stopped answering'));
      isAnswered = false;
      if (!session.destroyed) session.ping((error) => (isAnswered = !error));
    }, PING_MS).unref();
    this.usable.add(entry);
    this.open.add(session);
    session.once('close', () => {
      clearInterval(pinging);
      this.usable.delete(entry);
      this.open.delete(session);
    });
  }
}

function orAbort(work: Promise<void>, signal: AbortSignal): Promise<void> {
  return new Promise((resolve, reject) => {
    signal.addEventListener('abort', () => resolve(), { once: true });
    work.then(resolve, reject);
  });
}
