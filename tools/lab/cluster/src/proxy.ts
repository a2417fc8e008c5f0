import type { IncomingMessage, ServerResponse } from 'node:http';
import { Agent, createServer, request } from 'node:https';
import { pipeline, Transform } from 'node:stream';
import type { Lab } from './lab';

/** Answers a request in the API server's place by returning true. */
export type Interceptor = (request: IncomingMessage, response: ServerResponse) => boolean;

/** Sits between a client and the real API server, and can disturb what passes. */
export class FaultProxy {
  url = '';
  intercept: Interceptor | undefined;
  /** The method and path of each request so far. */
  readonly requests: string[] = [];
  private isHeld: ((url: string, response: ServerResponse) => boolean) | undefined;
  private readonly heldChunks: (() => void)[] = [];
  private readonly watches = new Set<ServerResponse>();

  private constructor(
    private readonly upstream: string,
    private readonly agent: Agent,
  ) {}

  /** It stops with the lab. */
  static async start(lab: Lab): Promise<FaultProxy> {
    const { cert, key } = lab.controlPlane.servingCertificate();
    const agent = new Agent({ ca: cert, keepAlive: true });
    const proxy = new FaultProxy(lab.controlPlane.url, agent);
    const server = createServer({ cert, key, keepAliveTimeout: 90_000 }, (incoming, response) =>
      proxy.forward(incoming, response),
    );
    // The certificate is for the API server's address: loopback, or one inside the full lab's namespace.
    const { hostname } = new URL(lab.controlPlane.url);
    await new Promise<void>((resolve) => server.listen(0, hostname, resolve));
    const address = server.address();
    proxy.url = `https://${hostname}:${typeof address === 'object' && address ? address.port : 0}`;
    lab.onStop(() => {
      server.close().closeAllConnections();
      agent.destroy();
    });
    return proxy;
  }

  /** Holds back the events of watches whose path matches, with their connections left open. */
  holdWatches(path: RegExp): void {
    this.isHeld = (url) => path.test(url);
  }

  /** The same, but watches that are opened later pass. */
  holdOpenWatches(path: RegExp): void {
    const open = new Set(this.watches);
    this.isHeld = (url, response) => path.test(url) && open.has(response);
  }

  resumeWatches(): void {
    this.isHeld = undefined;
    for (const send of this.heldChunks.splice(0)) send();
  }

  /** Breaks the connection of every open watch. What was held back is lost. */
  resetWatches(): void {
    for (const response of this.watches) response.destroy();
  }

  /** Sends an intercepted request on, and leaves its reply to the caller. */
  send({ method, url = '', headers }: IncomingMessage, body: Buffer): Promise<IncomingMessage> {
    return new Promise((resolve, reject) => {
      request(this.upstream + url, { method, headers, agent: this.agent }, resolve)
        .on('error', reject)
        .end(body);
    });
  }

  /** Passes a request on, unless it is intercepted. One that was intercepted and not read can be passed on later. */
  forward(incoming: IncomingMessage, response: ServerResponse): void {
    const { method = '', url = '', headers } = incoming;
    this.requests.push(`${method} ${url}`);
    if (this.intercept?.(incoming, response)) return;
    const isWatch = url.includes('watch=true');
    const gate = new Transform({
      transform: (chunk: Buffer, _encoding, next) => {
        if (isWatch && this.isHeld?.(url, response)) this.heldChunks.push(() => next(null, chunk));
        else next(null, chunk);
      },
    });
    const outgoing = request(this.upstream + url, { method, headers, agent: this.agent }, (reply) => {
      if (response.destroyed) {
        reply.destroy();
        return;
      }
      response.writeHead(reply.statusCode ?? 502, reply.headers).flushHeaders();
      pipeline(reply, gate, response, () => undefined);
    });
    outgoing.on('error', () => response.destroy());
    incoming.pipe(outgoing);
    if (isWatch) this.watches.add(response);
    response.once('close', () => this.watches.delete(response));
  }
}
