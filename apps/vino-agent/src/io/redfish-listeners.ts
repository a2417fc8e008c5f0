import { once } from 'node:events';
import http from 'node:http';
import https from 'node:https';
import { jsonEqual } from '@plinth/api-kubernetes';
import { AGENT_PORTS } from '@plinth/api-vino';
import type { FastifyInstance } from 'fastify';
import type { KeyPair } from './identity';

/** The two ports on which the same routes are served. The one without TLS is open only while a VM needs it. */
export class RedfishListeners {
  private readonly plain: http.Server;
  private readonly secure: https.Server;
  private pair: KeyPair | undefined;

  constructor(
    app: FastifyInstance,
    private readonly address: string,
  ) {
    const route: http.RequestListener = (request, response) => app.routing(request, response);
    // Longer than the time between Ironic's queries, so that it does not reuse a connection as that closes.
    const options = { keepAliveTimeout: 300_000 };
    this.plain = http.createServer(options, route);
    this.secure = https.createServer(options, route);
  }

  /** A new certificate applies to new connections. Without one, the last stays. */
  async converge(pair: KeyPair | undefined, needsPlain: boolean): Promise<void> {
    if (pair && !jsonEqual(pair, this.pair)) this.secure.setSecureContext((this.pair = pair));
    if (this.pair) await this.open(this.secure, AGENT_PORTS.https);
    if (needsPlain) await this.open(this.plain, AGENT_PORTS.http);
    else if (this.plain.listening) this.plain.close();
  }

  /** Resolves once the requests under way are answered. */
  async close(): Promise<void> {
    const open = [this.plain, this.secure].filter(({ listening }) => listening);
    await Promise.all(open.map((server) => once(server.close(), 'close')));
  }

  private async open(server: http.Server, port: number): Promise<void> {
    if (!server.listening) await once(server.listen(port, this.address), 'listening');
  }
}
