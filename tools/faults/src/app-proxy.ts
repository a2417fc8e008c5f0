import { createServer, type IncomingMessage, request, type ServerResponse } from 'node:http';
import { createInterface } from 'node:readline';
import { buffer } from 'node:stream/consumers';
import { setTimeout } from 'node:timers/promises';
import { FaultProxy, type Lab } from '@plinth/lab';
import type { ShardHolders } from './invariants/leadership';

export interface Reply {
  readonly status: number;
  readonly headers: IncomingMessage['headers'];
  readonly body: Buffer;
}

/** A request that is not a watch. */
export interface Exchange {
  readonly method: string;
  readonly path: string;
  readonly body: string;
  readonly isWrite: boolean;
  /** Which replica sent it, where replicas share Leases. */
  readonly replica: string | undefined;
  /** Whether the app has closed the connection. */
  isAbandoned(): boolean;
  /** Forwards it to the server. */
  send(): Promise<Reply>;
}

/** Gives the reply that the app gets. With none, its connection breaks. */
export type Interceptor = (exchange: Exchange) => Promise<Reply | undefined>;

export const untouched: Interceptor = (exchange) => exchange.send();

export const refusal = (status: number, reason: string): Reply => ({
  status,
  headers: { 'content-type': 'application/json' },
  body: Buffer.from(JSON.stringify({ kind: 'Status', code: status, reason, message: `injected ${reason}` })),
});

const GONE = JSON.stringify({ type: 'ERROR', object: { kind: 'Status', code: 410, reason: 'Expired' } });

/** An open watch. */
export class Watch {
  /** How late each event comes. */
  lagMs = 0;
  private isSilent = false;
  private delivered = Promise.resolve();

  constructor(private readonly response: ServerResponse) {}

  /** Nothing more comes, not even the end. */
  stall(): void {
    this.isSilent = true;
  }

  /** Ends it as the server does one that has fallen too far behind. What was held back is lost. */
  expire(): void {
    this.isSilent = true;
    if (!this.response.writableEnded) this.response.end(`${GONE}\n`);
  }

  /** `line` is undefined at the end of the stream. */
  pass(line?: string): void {
    const due = this.lagMs > 0 ? setTimeout(this.lagMs) : undefined;
    this.delivered = this.delivered
      .then(() => due)
      .then(() => {
        if (this.isSilent || this.response.writableEnded) return;
        if (line === undefined) this.response.end();
        else this.response.write(`${line}\n`);
      });
  }
}

const isForLease = ({ url = '' }: IncomingMessage) => url.startsWith('/apis/coordination.k8s.io/');

type Upstream = (incoming: IncomingMessage, body: Buffer) => Promise<IncomingMessage>;

/** Proxies an app's requests to the real API server, and to the simulated Keystone. Only the Leases of replicas can be disturbed. */
export class AppProxy {
  apiServer = '';
  keystone = '';
  intercept = untouched;
  interceptLease = untouched;
  onWatch: (watch: Watch) => void = () => undefined;
  onLeaseWatch: (watch: Watch, replica: string) => void = () => undefined;
  /** Sees each reply of the server to a request for a Lease, and each other write as it arrives. */
  holders: ShardHolders | undefined;
  readonly watches = new Set<Watch>();
  /** The replicas that have seen the Leases. */
  readonly electing = new Set<string>();
  /** Each write so far, whatever became of it. */
  readonly writes: Exchange[] = [];

  static async start(lab: Lab, keystoneAddress: string): Promise<AppProxy> {
    const appProxy = new AppProxy();
    const proxy = await FaultProxy.start(lab);
    proxy.intercept = (incoming, response) => {
      if (isForLease(incoming)) return false;
      const [, replica, url = incoming.url] = /^\/replicas\/(\d+)(.*)/.exec(incoming.url ?? '') ?? [];
      incoming.url = url;
      appProxy.carry(incoming, response, (...args) => proxy.send(...args), replica);
      return true;
    };
    const toKeystone: Upstream = ({ method, url = '', headers }, body) =>
      new Promise((resolve, reject) => {
        request(`http://${keystoneAddress}${url}`, { method, headers }, resolve)
          .on('error', reject)
          .end(body);
      });
    const server = createServer((incoming, response) => appProxy.carry(incoming, response, toKeystone));
    await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
    lab.onStop(() => server.close().closeAllConnections());
    const address = server.address();
    appProxy.keystone = `127.0.0.1:${typeof address === 'object' && address ? address.port : 0}`;
    appProxy.apiServer = proxy.url;
    return appProxy;
  }

  /** The address at which a replica reaches the API server, and by which its requests are told apart. */
  apiServerFor(replica: number): string {
    return `${this.apiServer}/replicas/${replica}`;
  }

  /** Ends every fault but a stall, which only the app can end. */
  calm(): void {
    this.intercept = untouched;
    this.interceptLease = untouched;
    this.onWatch = this.onLeaseWatch = () => undefined;
    this.holders = undefined;
    this.electing.clear();
    for (const watch of this.watches) watch.lagMs = 0;
  }

  private carry(
    incoming: IncomingMessage,
    response: ServerResponse,
    upstream: Upstream,
    replica?: string,
  ): void {
    const carried = buffer(incoming).then((body) =>
      incoming.url?.includes('watch=true')
        ? upstream(incoming, body).then((reply) =>
            this.stream(reply, response, isForLease(incoming) ? replica : undefined),
          )
        : this.exchange(incoming, response, body, upstream, replica),
    );
    carried.catch(() => response.destroy());
  }

  private async exchange(
    incoming: IncomingMessage,
    response: ServerResponse,
    body: Buffer,
    upstream: Upstream,
    replica: string | undefined,
  ) {
    const { method = '', url = '', socket } = incoming;
    const [path = ''] = url.split('?');
    const { holders } = this;
    const isLease = isForLease(incoming);
    const exchange: Exchange = {
      replica,
      method,
      path,
      body: body.toString(),
      isWrite: method !== 'GET' && !path.endsWith('/auth/tokens'),
      isAbandoned: () => socket.destroyed,
      async send() {
        const reply = await upstream(incoming, body);
        const content = await buffer(reply);
        if (isLease && replica && exchange.isWrite) holders?.leaseWritten(replica, content.toString());
        return { status: reply.statusCode ?? 502, headers: reply.headers, body: content };
      },
    };
    if (exchange.isWrite && !isLease) {
      this.writes.push(exchange);
      if (replica) holders?.wrote(replica, `${method} ${path}`);
    }
    const reply = await (isLease ? this.interceptLease : this.intercept)(exchange);
    if (reply) response.writeHead(reply.status, reply.headers).end(reply.body);
    else response.destroy();
  }

  private stream(reply: IncomingMessage, response: ServerResponse, leasesOf: string | undefined): void {
    if (response.destroyed) return void reply.destroy();
    const watch = new Watch(response);
    this.watches.add(watch);
    if (leasesOf) this.electing.add(leasesOf);
    if (leasesOf) this.onLeaseWatch(watch, leasesOf);
    else this.onWatch(watch);
    response.writeHead(reply.statusCode ?? 502, { 'content-type': 'application/json' }).flushHeaders();
    response.once('close', () => {
      this.watches.delete(watch);
      reply.destroy();
    });
    createInterface({ input: reply })
      .on('line', (line) => watch.pass(line))
      .on('close', () => watch.pass())
      .on('error', () => response.destroy());
  }
}
