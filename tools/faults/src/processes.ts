import { type AppOptions, type AppProcess, type Lab } from '@plinth/lab';

/** The processes of one run. */
export class AppProcesses {
  private readonly started: AppProcess[] = [];
  private readonly killed = new Set<AppProcess>();
  private turn: Promise<unknown> = Promise.resolve();

  constructor(private readonly lab: Lab) {}

  get starts(): number {
    return this.started.length;
  }

  /** Deletes the previous process's Leases first, so that the new one leads at once. It does not wait for readiness. */
  async start(app: string, options: AppOptions & { leaseNamespace: string }): Promise<AppProcess> {
    await this.clearLeases(options.leaseNamespace);
    return this.join(app, options);
  }

  async clearLeases(namespace: string): Promise<void> {
    await this.lab.client.request({
      method: 'DELETE',
      path: `/apis/coordination.k8s.io/v1/namespaces/${namespace}/leases`,
    });
  }

  /** Starts a process that has to compete for the Leases. */
  async join(app: string, options: AppOptions): Promise<AppProcess> {
    const process = await this.lab.launchApp(app, options);
    this.started.push(process);
    return process;
  }

  /** Asks a process to stop, and starts its successor. */
  replace(process: AppProcess, startSuccessor: () => Promise<unknown>): void {
    this.killed.add(process);
    process.signal('SIGTERM');
    this.turn = this.turn.then(startSuccessor);
  }

  /** Starts an app, and gives the function that kills it and starts another. That resolves once it is dead. */
  async startKillable(...args: Parameters<AppProcesses['start']>): Promise<() => Promise<void>> {
    let current = await this.start(...args);
    return () => {
      const dead = this.turn.then(() => this.kill(current));
      this.turn = dead.then(async () => (current = await this.start(...args)));
      return dead;
    };
  }

  /** Why a process that nobody killed has ended, for each that has. */
  deaths(): string[] {
    return this.started
      .filter((process) => process.ended.aborted && !this.killed.has(process))
      .map(({ ended }) => String(ended.reason));
  }

  log(): string {
    return this.started.map((process) => process.output()).join('');
  }

  async stop(): Promise<void> {
    await this.turn;
    await Promise.all(this.started.map((process) => this.kill(process)));
  }

  private async kill(process: AppProcess): Promise<void> {
    this.killed.add(process);
    await process.stop();
  }
}
