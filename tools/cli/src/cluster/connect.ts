import type { KubeConfig } from '@kubernetes/client-node';
import type { Kind, KubeObject, Labels, ObjectRef } from '@plinth/api-kubernetes';
import {
  ApiClient,
  Connection,
  hasCode,
  ifFound,
  kubeConfigFromEnvironment,
  kubeConfigFromFiles,
  messageOf,
  Transport,
} from '@plinth/runtime';
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { CommandError } from '../errors';

export interface ClusterOptions {
  readonly kubeconfig?: string;
  readonly context?: string;
  readonly namespace?: string;
  readonly allNamespaces?: boolean;
}

function loadConfig({ kubeconfig, context }: ClusterOptions): KubeConfig {
  const usual = join(homedir(), '.kube/config');
  const files = kubeconfig ?? (process.env.KUBECONFIG || (existsSync(usual) ? usual : undefined));
  if (files === undefined && !process.env.KUBERNETES_SERVICE_HOST)
    throw new Error('there is none; set KUBECONFIG or --kubeconfig');
  const config = files === undefined ? kubeConfigFromEnvironment() : kubeConfigFromFiles(files);
  if (context === undefined) return config;
  if (!config.getContextObject(context)) throw new Error(`it has no context ${context}`);
  config.setCurrentContext(context);
  return config;
}

/** A cluster that can be read, and not written. */
export class Cluster {
  /** The one that `-n` or the context names. */
  readonly namespace: string;
  /** The one to look in: undefined for all. */
  readonly scope: string | undefined;
  readonly server: string;
  private readonly connection: Connection;
  private readonly client: ApiClient;

  constructor(options: ClusterOptions) {
    try {
      this.connection = new Connection(() => loadConfig(options));
    } catch (error) {
      // Only the first line: a YAML error goes on to quote the file, tokens and all.
      throw new CommandError(`cannot use the kubeconfig: ${messageOf(error).split('\n')[0] ?? ''}`);
    }
    this.namespace = options.namespace ?? this.connection.namespace ?? 'default';
    this.scope = options.allNamespaces ? undefined : this.namespace;
    this.server = this.connection.server.origin;
    this.client = new ApiClient(new Transport(this.connection, { userAgent: 'plinth' }), 'plinth');
  }

  /** Undefined if the kind is not installed. */
  async tryList<T extends KubeObject>(
    kind: Kind<T>,
    namespace: string | undefined,
    labels?: Labels,
  ): Promise<T[] | undefined> {
    return (await this.reading(kind, ifFound(this.client.list(kind, { namespace, labels }))))?.items;
  }

  async list<T extends KubeObject>(
    kind: Kind<T>,
    namespace: string | undefined,
    labels?: Labels,
  ): Promise<T[]> {
    return (await this.tryList(kind, namespace, labels)) ?? [];
  }

  get<T extends KubeObject>(kind: Kind<T>, ref: ObjectRef): Promise<T | undefined> {
    return this.reading(kind, this.client.get(kind, ref));
  }

  /** From all namespaces, for what lives apart from its owner. Undefined if the user may not look. */
  listAnywhere<T extends KubeObject>(kind: Kind<T>, labels?: Labels): Promise<T[] | undefined> {
    return this.list(kind, undefined, labels).catch((error: unknown) => {
      if (error instanceof Error && hasCode(error.cause, 403)) return undefined;
      throw error;
    });
  }

  close(): void {
    this.connection.close();
  }

  private reading<T>({ plural }: Kind, request: Promise<T>): Promise<T> {
    return request.catch((cause: unknown) => {
      throw new CommandError(`cannot read ${plural} from ${this.server}: ${messageOf(cause)}`, { cause });
    });
  }
}

export async function withCluster<T>(
  options: ClusterOptions,
  work: (cluster: Cluster) => Promise<T>,
): Promise<T> {
  const cluster = new Cluster(options);
  return work(cluster).finally(() => cluster.close());
}
