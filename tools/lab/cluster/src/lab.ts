import { execFile } from 'node:child_process';
import { existsSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { defineKind, type KindNames, type KubeObject } from '@plinth/api-kubernetes';
import { toPermissiveCrd } from '@plinth/api-schema';
import { type Condition, isTrue } from '@plinth/conditions';
import type { ApiClient } from '@plinth/runtime';
import { accountManifests, issueToken } from './accounts';
import { AppProcess } from './app-process';
import { type AuditedRequest, SYSTEM_NAMESPACE, toAuditedRequest } from './audit';
import { type Binaries, locateBinaries } from './binaries/locate';
import { ControlPlane } from './control-plane';
import { JsonLines } from './json-lines';
import { scratchFolder } from './supervised';
import { until } from './until';
import { upstreamCrd } from './upstream';

export interface LabOptions {
  /** Files or folders of CRDs to install. */
  readonly crds?: readonly string[];
  /** Other people's kinds to install: their real CRDs with PLINTH_UPSTREAM, else permissive ones. */
  readonly foreignKinds?: readonly KindNames[];
  /** The address of the API server in the full lab. */
  readonly address?: string;
  /** Without kube-controller-manager nothing is collected, and no pod is made. */
  readonly isBare?: boolean;
  readonly say?: (message: string) => void;
  /** Cancels the start, and whatever has started is stopped. */
  readonly signal?: AbortSignal;
}

export interface AppOptions {
  readonly args?: readonly string[];
  /** Processes with different Lease namespaces do not know of each other. */
  readonly leaseNamespace?: string;
  /** Where the app finds the API server, if through a proxy. */
  readonly server?: string;
  /** In place of the app's own. */
  readonly bundle?: string;
  readonly nodeFlags?: readonly string[];
}

const Crd = defineKind<KubeObject & { status?: { conditions?: Condition[] } }>({
  group: 'apiextensions.k8s.io',
  version: 'v1',
  kind: 'CustomResourceDefinition',
  plural: 'customresourcedefinitions',
  namespaced: false,
});

/** A Kubernetes cluster without a node, and the apps that run against it. Paths are relative to the workspace. */
export class Lab {
  /** Every app that has been started, also those that have ended. */
  readonly apps: AppProcess[] = [];
  private readonly cleanUps: (() => unknown)[] = [];
  private readonly tokens = new Map<string, Promise<string>>();
  private admin: ApiClient | undefined;
  private appsStarted = 0;
  private readonly auditLog: JsonLines<AuditedRequest>;

  private constructor(
    readonly controlPlane: ControlPlane,
    readonly binaries: Binaries,
    readonly folder: string,
    private readonly signal: AbortSignal | undefined,
    auditOffset = 0,
  ) {
    this.auditLog = new JsonLines(controlPlane.auditLog, toAuditedRequest, auditOffset);
  }

  static async start({
    crds = [],
    foreignKinds = [],
    address,
    isBare = false,
    say = () => undefined,
    signal,
  }: LabOptions = {}): Promise<Lab> {
    const binaries = await locateBinaries({ say, signal });
    const scratch = scratchFolder(join(tmpdir(), 'plinth-lab-'));
    const lab = new Lab(
      new ControlPlane(binaries, scratch.path, signal, address),
      binaries,
      scratch.path,
      signal,
    );
    lab.onStop(() => scratch.remove());
    lab.onStop(() => lab.controlPlane.stop());
    try {
      say('Starting etcd and kube-apiserver');
      await lab.controlPlane.start();
      say('Installing the CRDs');
      await lab.install(crds, foreignKinds);
      if (isBare) return lab;
      say('Starting kube-controller-manager');
      lab.controlPlane.startControllerManager();
      return lab;
    } catch (error) {
      await lab.stop();
      throw error;
    }
  }

  /** A lab on the etcd and API server of a bare lab in another process, with a controller-manager of its own. */
  static async attach(folder: string, detach: () => unknown): Promise<Lab> {
    const binaries = await locateBinaries({ say: () => undefined });
    const controlPlane = ControlPlane.attach(binaries, folder);
    const scratch = scratchFolder(join(tmpdir(), 'plinth-lab-'));
    const lab = new Lab(
      controlPlane,
      binaries,
      scratch.path,
      undefined,
      statSync(controlPlane.auditLog).size,
    );
    lab.onStop(detach);
    lab.onStop(() => scratch.remove());
    lab.onStop(() => controlPlane.stop());
    controlPlane.startControllerManager();
    return lab;
  }

  /** A client with all rights. */
  get client(): ApiClient {
    return (this.admin ??= this.connect('plinth-lab'));
  }

  /** A client with all rights, whose writes carry another field manager. */
  connect(fieldManager: string): ApiClient {
    const { client, close } = this.controlPlane.connect(this.controlPlane.kubeconfig, fieldManager);
    this.onStop(close);
    return client;
  }

  /** Runs the real kubectl, and returns what it prints. `input` is sent as a stream of objects. */
  kubectl(args: readonly string[], input?: readonly object[]): Promise<string> {
    const options = {
      maxBuffer: 2 ** 28,
      signal: this.signal,
      env: { PATH: process.env.PATH, HOME: this.folder, KUBECONFIG: this.controlPlane.kubeconfig },
    };
    return new Promise((resolve, reject) => {
      const child = execFile(this.binaries('kubectl'), args, options, (error, stdout, stderr) => {
        if (error) reject(new Error(`kubectl ${args.join(' ')}: ${stderr.trim() || error.message}`));
        else resolve(stdout);
      });
      // Not a List: to validate one, kubectl has the server build the OpenAPI document of every kind.
      const stream = input?.map((object) => JSON.stringify(object)).join('\n');
      // If kubectl ends without reading its input, its exit status tells why.
      child.stdin?.on('error', () => undefined).end(stream);
    });
  }

  async install(crds: readonly string[], foreignKinds: readonly KindNames[] = []): Promise<void> {
    const files = [...crds, ...foreignKinds.flatMap((kind) => upstreamCrd(kind) ?? [])];
    if (files.length > 0)
      await this.kubectl([
        'apply',
        '--server-side',
        '--force-conflicts',
        '-R',
        ...files.flatMap((file) => ['-f', file]),
      ]);
    await Promise.all(
      foreignKinds
        .filter((kind) => !upstreamCrd(kind))
        .map((kind) => this.client.apply(Crd, toPermissiveCrd(kind))),
    );
    await until(
      async () => {
        const pending = (await this.client.list(Crd)).items.find(
          ({ status }) => !isTrue(status?.conditions, 'Established'),
        );
        if (pending) throw new Error(`${pending.metadata.name} is not established`);
      },
      { signal: this.signal },
    );
  }

  /** Starts an app's bundle under its own service account, with the rights in `deploy/rbac`, and waits until it is ready. */
  async startApp(name: string | readonly string[], options?: AppOptions): Promise<AppProcess> {
    return (await this.launchApp(name, options)).ready(this.signal);
  }

  /** The same, without the wait. */
  async launchApp(name: string | readonly string[], options: AppOptions = {}): Promise<AppProcess> {
    const names = [name].flat();
    const isCombined = names.length > 1;
    const { args = [], leaseNamespace = SYSTEM_NAMESPACE, server } = options;
    const { bundle = resolve(isCombined ? 'dist/tools/cli' : `dist/apps/${names.join()}`, 'main.js') } =
      options;
    if (!existsSync(bundle)) throw new Error(`${bundle} is missing; run "npm run build"`);
    const prefix = join(this.folder, `${names.join('-')}-${++this.appsStarted}`);
    const kubeconfig = this.controlPlane.writeKubeconfig(
      `${prefix}.kubeconfig`,
      await this.tokenFor(names, leaseNamespace),
      server,
    );
    const app = new AppProcess(
      isCombined ? [bundle, 'run', ...names] : [bundle],
      [`--lease-namespace=${leaseNamespace}`, ...args],
      {
        log: `${prefix}.log`,
        env: { KUBECONFIG: kubeconfig },
      },
      options.nodeFlags,
    );
    this.apps.push(app);
    this.onStop(() => app.stop());
    return app;
  }

  /** Every request that an app has finished, Lease renewals aside, as the API server recorded it. */
  audit(): AuditedRequest[] {
    return this.auditLog.read();
  }

  /** Clean-ups run last in, first out. */
  onStop(cleanUp: () => unknown): void {
    this.cleanUps.push(cleanUp);
  }

  async stop(): Promise<void> {
    for (const cleanUp of this.cleanUps.splice(0).reverse()) await cleanUp();
  }

  /** The token of the service account of an app, or of several in one process. */
  tokenFor(app: string | readonly string[], leaseNamespace = SYSTEM_NAMESPACE): Promise<string> {
    const apps = [app].flat();
    const account = `plinth-${apps.join('-')}`;
    const key = `${account}/${leaseNamespace}`;
    const issue = async () => {
      await this.kubectl(
        ['apply', '--server-side', ...apps.map((each) => `--filename=deploy/rbac/${each}.yaml`), '-f', '-'],
        accountManifests(account, apps, leaseNamespace),
      );
      return issueToken(this.client, account, leaseNamespace);
    };
    const token = this.tokens.get(key) ?? issue();
    this.tokens.set(key, token);
    return token;
  }
}
