import { generateKeyPairSync, randomBytes } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { createServer, type Server } from 'node:net';
import { join } from 'node:path';
import { ApiClient, Connection, kubeConfigFromFile, Transport } from '@plinth/runtime';
import { AUDIT_POLICY } from './audit';
import type { Binaries } from './binaries/locate';
import type { Program } from './binaries/releases';
import { Supervised } from './supervised';
import { until } from './until';

const LOOPBACK = '127.0.0.1';
const START_TIMEOUT_MS = 120_000;

/** What the apps rely on. The others, such as those for endpoints and volumes, have work only where there is a node. */
const CONTROLLERS_WITHOUT_A_NODE = [
  'clusterrole-aggregation',
  'cronjob',
  'daemonset',
  'deployment',
  'garbage-collector',
  'job',
  'namespace',
  'node-lifecycle',
  'persistentvolumeclaim-protection',
  'pod-garbage-collector',
  'replicaset',
  'resourcequota',
  'root-ca-certificate-publisher',
  'serviceaccount',
  'serviceaccount-token',
  'taint-eviction',
  'ttl-after-finished',
].map((name) => `${name}-controller`);

async function freePorts(count: number): Promise<number[]> {
  const listen = () =>
    new Promise<Server>((resolve, reject) => {
      const server = createServer()
        .once('error', reject)
        .listen(0, LOOPBACK, () => resolve(server));
    });
  const servers = await Promise.all(Array.from({ length: count }, listen));
  const ports = servers
    .map((server) => server.address())
    .map((address) => (typeof address === 'object' && address ? address.port : 0));
  await Promise.all(servers.map((server) => new Promise((resolve) => server.close(resolve))));
  return ports;
}

const flags = (values: Record<string, string | number | boolean>) =>
  Object.entries(values).map(([name, value]) => `--${name}=${String(value)}`);

/** A real etcd, kube-apiserver and kube-controller-manager, on loopback. They need no root. */
export class ControlPlane {
  readonly kubeconfig: string;
  readonly auditLog: string;
  private readonly processes = new Map<Program, Supervised>();
  adminToken = randomBytes(24).toString('hex');
  etcdUrl = '';
  private port = 0;

  constructor(
    private readonly binaries: Binaries,
    private readonly folder: string,
    private readonly signal?: AbortSignal,
    /** The API server's address, if not loopback: only ever inside the lab's own network namespace. */
    private readonly address = LOOPBACK,
  ) {
    this.kubeconfig = this.file('kubeconfig');
    this.auditLog = this.file('audit.log');
  }

  /** The one that another process runs in `folder`. Only that process can stop or restart its API server. */
  static attach(binaries: Binaries, folder: string): ControlPlane {
    const attached = new ControlPlane(binaries, folder);
    const config = kubeConfigFromFile(attached.kubeconfig)();
    attached.port = Number(new URL(config.getCurrentCluster()?.server ?? '').port);
    attached.adminToken = config.getCurrentUser()?.token ?? '';
    return attached;
  }

  /** The API server's own certificate and key, for a server that answers at the same address. */
  servingCertificate(): { cert: Buffer; key: Buffer } {
    return { cert: readFileSync(this.file('apiserver.crt')), key: readFileSync(this.file('apiserver.key')) };
  }

  get url(): string {
    return `https://${this.address}:${this.port}`;
  }

  /** Starts etcd and the API server. */
  async start(): Promise<void> {
    const { privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
    writeFileSync(this.file('service-account.key'), privateKey.export({ type: 'sec1', format: 'pem' }));
    writeFileSync(this.file('tokens.csv'), `${this.adminToken},admin,admin,system:masters\n`);
    writeFileSync(this.file('audit-policy.json'), JSON.stringify(AUDIT_POLICY));
    for (let attempt = 1; ; attempt++) {
      try {
        await this.startOnFreePorts();
        return;
      } catch (error) {
        // Another program can take a port between our choosing and using it.
        if (attempt === 3 || !String(error).includes('address already in use')) throw error;
        await this.stop();
      }
    }
  }

  /** Brings garbage collection and namespace deletion. It looks for new kinds only every 30 s, so install CRDs first. */
  startControllerManager(): void {
    this.launch('kube-controller-manager', {
      kubeconfig: this.kubeconfig,
      controllers: this.address === LOOPBACK ? CONTROLLERS_WITHOUT_A_NODE.join() : '*',
      'leader-elect': false,
      'secure-port': 0,
      'service-account-private-key-file': this.file('service-account.key'),
      'root-ca-file': this.file('apiserver.crt'),
      'flex-volume-plugin-dir': this.file('volume-plugins'),
      'kube-api-qps': 200,
      'kube-api-burst': 400,
    });
  }

  async stopApiServer(): Promise<void> {
    await this.processes.get('kube-apiserver')?.stop();
  }

  async startApiServer(): Promise<void> {
    if (!this.etcdUrl) throw new Error('a shared API server cannot be restarted; use a lab of its own');
    const server = this.launch('kube-apiserver', {
      'etcd-servers': this.etcdUrl,
      'bind-address': this.address,
      'advertise-address': this.address,
      'secure-port': this.port,
      'endpoint-reconciler-type': this.address === LOOPBACK ? 'none' : 'lease',
      'kubelet-preferred-address-types': 'InternalIP',
      'cert-dir': this.folder,
      'service-cluster-ip-range': '10.96.0.0/16',
      'service-account-issuer': 'https://kubernetes.default.svc',
      'service-account-key-file': this.file('service-account.key'),
      'service-account-signing-key-file': this.file('service-account.key'),
      'token-auth-file': this.file('tokens.csv'),
      // As kubeadm sets it. The pods of a Vino are privileged.
      'allow-privileged': true,
      'authorization-mode': 'RBAC',
      // As OpenShift has it.
      'enable-admission-plugins': 'OwnerReferencesPermissionEnforcement',
      'audit-policy-file': this.file('audit-policy.json'),
      'audit-log-path': this.auditLog,
      // In megabytes. Readers follow one file, so it must never be rotated.
      'audit-log-maxsize': 100_000,
    });
    const admin = this.connect(this.kubeconfig);
    const signal = AbortSignal.any(
      [server.ended, this.processes.get('etcd')?.ended, this.signal].flatMap((each) => each ?? []),
    );
    await until(() => admin.client.request({ method: 'GET', path: '/readyz', deadlineMs: 2000 }), {
      signal,
      timeoutMs: START_TIMEOUT_MS,
    }).finally(admin.close);
  }

  /** Writes a kubeconfig of the lab's own. The user's is never read or changed. */
  writeKubeconfig(path: string, token: string, server = this.url): string {
    const config = {
      apiVersion: 'v1',
      kind: 'Config',
      clusters: [
        { name: 'plinth-lab', cluster: { server, 'certificate-authority': this.file('apiserver.crt') } },
      ],
      users: [{ name: 'plinth-lab', user: { token } }],
      contexts: [{ name: 'plinth-lab', context: { cluster: 'plinth-lab', user: 'plinth-lab' } }],
      'current-context': 'plinth-lab',
    };
    writeFileSync(path, JSON.stringify(config), { mode: 0o600 });
    return path;
  }

  connect(kubeconfig: string, fieldManager = 'plinth-lab'): { client: ApiClient; close: () => void } {
    const connection = new Connection(kubeConfigFromFile(kubeconfig));
    return {
      client: new ApiClient(new Transport(connection, { userAgent: fieldManager }), fieldManager),
      close: () => connection.close(),
    };
  }

  /** Uses SIGKILL, as their data is thrown away. */
  async stop(): Promise<void> {
    await Promise.all([...this.processes.values()].map((process) => process.stop()));
  }

  private async startOnFreePorts(): Promise<void> {
    const [client = 0, peer = 0, secure = 0] = await freePorts(3);
    const peerUrl = `http://${LOOPBACK}:${peer}`;
    this.etcdUrl = `http://${LOOPBACK}:${client}`;
    this.port = secure;
    this.writeKubeconfig(this.kubeconfig, this.adminToken);
    this.launch('etcd', {
      'data-dir': this.file(`etcd-${peer}`),
      'listen-client-urls': this.etcdUrl,
      'advertise-client-urls': this.etcdUrl,
      'listen-peer-urls': peerUrl,
      'initial-advertise-peer-urls': peerUrl,
      'initial-cluster': `default=${peerUrl}`,
      // Its data is thrown away with the lab.
      'unsafe-no-fsync': true,
    });
    await this.startApiServer();
  }

  /** Those of its programs that have been started. */
  get running(): Supervised[] {
    return [...this.processes.values()];
  }

  private launch(program: Program, values: Record<string, string | number | boolean>): Supervised {
    this.signal?.throwIfAborted();
    // Not our environment: etcd reads ETCD_* settings from it, and all three would use a proxy.
    const child = new Supervised(this.binaries(program), flags(values), {
      log: this.file(`${program}.log`),
      // A lab is small and short-lived, so it trades memory for less time in Go's collector.
      env: { PATH: process.env.PATH, GOGC: '400' },
    });
    this.processes.set(program, child);
    return child;
  }

  private file(name: string): string {
    return join(this.folder, name);
  }
}
