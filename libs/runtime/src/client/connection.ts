import http from 'node:http';
import https from 'node:https';
import { createSecureContext } from 'node:tls';
import { urlToHttpOptions } from 'node:url';
import type { KubeConfig } from '@kubernetes/client-node';
import type { KubeConfigLoader } from './kubeconfig';

/** Tokens and certificates rotate long before they expire, and asking for them reads files. */
const CREDENTIALS_MS = 5000;

/** Where the API server is, and how to prove who we are. All requests share its connections. */
export class Connection {
  readonly server: URL;
  private config: KubeConfig;
  private credentials:
    { readonly options: Promise<https.RequestOptions>; readonly until: number } | undefined;
  /** The last is in use. Earlier ones have earlier certificates, and may still carry watches. */
  private agents: { readonly certificates: string; readonly agent: http.Agent }[] = [];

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

  /** All of a request's options but its method and path. They are shared: never change them. */
  requestOptions(): Promise<https.RequestOptions> {
    if (!this.credentials || performance.now() > this.credentials.until) {
      const options = this.askForOptions();
      this.credentials = { options, until: performance.now() + CREDENTIALS_MS };
      options.catch(() => (this.credentials = undefined));
    }
    return this.credentials.options;
  }

  /** Forgets cached credentials, after the API server has refused them. */
  reload(): void {
    this.config = this.load();
    this.credentials = undefined;
  }

  close(): void {
    for (const { agent } of this.agents) agent.destroy();
  }

  private async askForOptions(): Promise<https.RequestOptions> {
    const { protocol, hostname, port, auth } = urlToHttpOptions(this.server);
    const options: https.RequestOptions = { protocol, hostname, port, auth };
    await this.config.applyToHTTPSOptions(options);
    // client-node makes an agent, and so a TLS handshake, per request. Only its proxy agent is of use.
    if (this.config.getCurrentCluster()?.proxyUrl) return options;
    const { ca, cert, key, ...rest } = options;
    return { ...rest, agent: this.agentFor({ ca, cert, key }) };
  }

  /** The certificates are parsed once, and not for each connection. */
  private agentFor(tls: Pick<https.RequestOptions, 'ca' | 'cert' | 'key'>): http.Agent {
    const certificates = JSON.stringify(tls);
    const last = this.agents.at(-1);
    if (last?.certificates === certificates) return last.agent;
    const agent = new this.protocol.Agent({
      // The timeout closes idle sockets before the API server does (90 s), so that none is reused as it closes.
      keepAlive: true,
      keepAliveMsecs: 15_000,
      timeout: 60_000,
      secureContext: createSecureContext(tls),
    });
    // The last agent may have been handed to a request that has no socket yet.
    const inUse = this.agents.filter((old) => old === last || Object.keys(old.agent.sockets).length > 0);
    for (const old of this.agents) if (!inUse.includes(old)) old.agent.destroy();
    this.agents = [...inUse, { certificates, agent }];
    return agent;
  }
}
