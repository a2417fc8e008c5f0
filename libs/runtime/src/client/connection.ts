import http from 'node:http';
import https from 'node:https';
import { KubeConfig } from '@kubernetes/client-node';

export type KubeConfigLoader = () => KubeConfig;

export const kubeConfigFromFile =
  (path: string): KubeConfigLoader =>
  () => {
    const config = new KubeConfig();
    config.loadFromFile(path);
    return config;
  };

/** `KUBECONFIG`, else the pod's service account. Never `~/.kube/config`: a controller must be pointed at its cluster. */
export const kubeConfigFromEnvironment: KubeConfigLoader = () => {
  const config = new KubeConfig();
  if (process.env.KUBECONFIG) config.loadFromDefault(undefined, true);
  else if (process.env.KUBERNETES_SERVICE_HOST) config.loadFromCluster();
  else throw new Error('there is no cluster to talk to: set KUBECONFIG, or run in a pod');
  return config;
};

/** Where the API server is, and how to prove who we are. All requests share its connections. */
export class Connection {
  readonly server: URL;
  private config: KubeConfig;
  private readonly agent: http.Agent;

  constructor(private readonly load: KubeConfigLoader) {
    this.config = load();
    const cluster = this.config.getCurrentCluster();
    if (!cluster) throw new Error('the kubeconfig has no current context with a cluster');
    this.server = new URL(cluster.server);
    // The timeout closes idle sockets before the API server does (90 s), so that none is reused as it closes.
    this.agent = new this.protocol.Agent({ keepAlive: true, keepAliveMsecs: 15_000, timeout: 60_000 });
  }

  get protocol(): typeof http | typeof https {
    return this.server.protocol === 'http:' ? http : https;
  }

  /** The namespace of the pod, or of the kubeconfig's context. */
  get namespace(): string | undefined {
    return this.config.getContextObject(this.config.getCurrentContext())?.namespace?.trim();
  }

  /** Asked for each request, since tokens and certificates rotate. */
  async requestOptions(): Promise<https.RequestOptions> {
    const options: https.RequestOptions = {};
    await this.config.applyToHTTPSOptions(options);
    // client-node makes an agent, and so a TLS handshake, per request. Only its proxy agent is of use.
    return this.config.getCurrentCluster()?.proxyUrl ? options : { ...options, agent: this.agent };
  }

  /** Forgets cached credentials, after the API server has refused them. */
  reload(): void {
    this.config = this.load();
  }

  close(): void {
    this.agent.destroy();
  }
}
