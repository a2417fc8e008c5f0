import { type AppOptions, type AppProcess, type Lab, until } from '@plinth/lab';
import { Lease } from '@plinth/api-kubernetes';
import { shardOf } from '@plinth/runtime';
import type { AppProxy } from './app-proxy';
import { ShardHolders } from './invariants/leadership';
import type { AppProcesses } from './processes';

const SHARDS = 4;

/** Two replicas of an app, which share its shards through the Leases. */
export class Replicas {
  readonly holders: ShardHolders;
  private readonly running = new Map<string, AppProcess>();
  private readonly shards: number;
  private started = 0;

  constructor(
    private readonly setting: { lab: Lab; appProxy: AppProxy; processes: AppProcesses; namespace: string },
    private readonly app: string,
    private readonly options: AppOptions & { leaseNamespace: string },
  ) {
    this.shards = app === 'vino-bmh' ? 1 : SHARDS;
    this.holders = new ShardHolders(`plinth-${app}-${shardOf(setting.namespace, this.shards)}`);
  }

  async start(): Promise<void> {
    this.setting.appProxy.holders = this.holders;
    await this.setting.processes.clearLeases(this.options.leaseNamespace);
    for (const process of [await this.add(), await this.add()]) await process.ready();
    // No replica can respect a Lease that was deleted before it first looked.
    await until(() => {
      if (this.setting.appProxy.electing.size < 2) throw new Error('a replica has yet to watch the Leases');
    });
  }

  /** As a rolling update does. False if that replica is stopping already. */
  replace(replica: string): boolean {
    const process = this.running.get(replica);
    if (process) this.setting.processes.replace(process, () => this.add());
    return this.running.delete(replica);
  }

  async deleteLease(): Promise<void> {
    await this.setting.lab.client.delete(Lease, {
      namespace: this.options.leaseNamespace,
      name: this.holders.lease,
    });
  }

  private async add(): Promise<AppProcess> {
    const replica = ++this.started;
    const process = await this.setting.processes.join(this.app, {
      ...this.options,
      args: [...(this.options.args ?? []), `--shards=${this.shards}`],
      server: this.setting.appProxy.apiServerFor(replica),
    });
    this.running.set(String(replica), process);
    return process;
  }
}
