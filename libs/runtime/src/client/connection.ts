import http from 'node:http';
import https from 'node:https';
import { isIP } from 'node:net';
import { createSecureContext } from 'node:tls';
import { urlToHttpOptions } from 'node:url';
import type { KubeConfig } from '@kubernetes/client-node';
import type { KubeConfigLoader } from './kubeconfig';
import { Multiplexer } from './multiplexer';

/** Tokens and certificates rotate long before they expire, and asking for them reads files. */
const CREDENTIALS_MS = 5000;

/** The connections that one set of certificates has. */
interface Pool {
  readonly certificates: string;
  readonly agent: http.Agent;
  readonly multiplexer: Multiplexer | undefined;
}

export interface Route {
  /** All of a request's options but its method and path. They are shared: never change them. */
  readonly options: https.RequestOptions;
  readonly multiplexer?: Multiplexer;
}

/** Where the API server is, and how to prove who we are. All requests share its connections. */
export class Connection {
  readonly server: URL;
  private config: KubeConfig;
  private credentials: { readonly route: Promise<Route>; readonly until: number } | undefined;
  /** The last is in use. Earlier ones have earlier certificates, and may still carry watches. */
  private pools: Pool[] = [];

  constructor(private readonly load: KubeConfigLoader) {
    this.config = load();
    const cluster = this.config.getCurrentCluster();
    if (!cluster) throw new Error('the kubeconfig has no current context with a cluster');
    this.server = new URL(cluster.server);
  }

  get protocol(): typeof http | typeof https {
    return this.server.protocol === 'http:' ? http : https;
  }

  /** Whether it uses a pod's service account. */
  get isInCluster(): boolean {
    return this.config.getCurrentContext() === 'inClusterContext';
  }

  /** The namespace of the pod, or of the kubeconfig's context. */
  get namespace(): string | undefined {
    return this.config.getContextObject(this.config.getCurrentContext())?.namespace?.trim();
  }

  /** Whether watches travel over HTTP/2, whose pings find a dead connection. */
  get isMultiplexed(): boolean {
    return this.pools.at(-1)?.multiplexer?.isSupported ?? false;
  }

  route(): Promise<Route> {
    if (!this.credentials || performance.now() > this.credentials.until) {
      const route = this.askForRoute();
      this.credentials = { route, until: performance.now() + CREDENTIALS_MS };
      route.catch(() => (this.credentials = undefined));
    }
    return this.credentials.route;
  }

  /** Later watches get new connections. */
  retireWatchConnections(): void {
    for (const { multiplexer } of this.pools) multiplexer?.retire();
  }

  /** Forgets cached credentials, after the API server has refused them. */
  reload(): void {
    this.config = this.load();
    this.credentials = undefined;
  }

  close(): void {
    for (const { agent, multiplexer } of this.pools) {
      agent.destroy();
      multiplexer?.close();
    }
  }

  private async askForRoute(): Promise<Route> {
    const { protocol, hostname, port, auth } = urlToHttpOptions(this.server);
    const all: https.RequestOptions = { protocol, hostname, port, auth };
    await this.config.applyToHTTPSOptions(all);
    // client-node makes an agent, and so a TLS handshake, per request. Only its proxy agent is of use.
    if (this.config.getCurrentCluster()?.proxyUrl) return { options: all };
    const { ca, cert, key, ...options } = all;
    const { agent, multiplexer } = this.poolFor({ ca, cert, key }, options);
    return { options: { ...options, agent }, multiplexer };
  }

  /** The certificates are parsed once, and not for each connection. */
  private poolFor(
    tls: Pick<https.RequestOptions, 'ca' | 'cert' | 'key'>,
    { hostname, port, servername, rejectUnauthorized }: https.RequestOptions,
  ): Pool {
    const certificates = JSON.stringify(tls);
    const last = this.pools.at(-1);
    if (last?.certificates === certificates) return last;
    const secureContext = createSecureContext(tls);
    const agent = new this.protocol.Agent({
      // The timeout closes idle sockets before the API server does (90 s), so that none is reused as it closes.
      keepAlive: true,
      keepAliveMsecs: 15_000,
      timeout: 60_000,
      secureContext,
    });
    const host = hostname ?? '';
    const multiplexer =
      this.protocol === https
        ? new Multiplexer(this.server, {
            host,
            port: Number(port ?? 443),
            servername: servername ?? (isIP(host) ? undefined : host),
            rejectUnauthorized: rejectUnauthorized !== false,
            secureContext,
          })
        : undefined;
    // The last pool may have been handed to a request that has no socket yet.
    const inUse = this.pools.filter(
      (old) => old === last || Object.keys(old.agent.sockets).length > 0 || old.multiplexer?.isIdle === false,
    );
    for (const old of this.pools) if (!inUse.includes(old)) old.agent.destroy();
    const pool = { certificates, agent, multiplexer };
    this.pools = [...inUse, pool];
    return pool;
  }
}
