import { Leases, type LeasesOptions } from './leases';
import { LeaderElector, type ElectorOptions } from './elector';

/** A replica's part in the elections of all its app's shards. */
export class ShardElectors {
  private readonly leases: Leases;
  private readonly electors: LeaderElector[];
  private lastDisagreement: string | undefined;
  private stopped = false;

  constructor(options: LeasesOptions & ElectorOptions) {
    this.leases = new Leases(options);
    this.electors = Array.from(
      { length: options.shards },
      (_, index) => new LeaderElector(this.leases, index, options),
    );
    this.leases.onChange = (changed) => {
      for (const elector of this.electors) elector.notice(changed);
      const disagreement = this.leases.disagreement();
      if (disagreement && disagreement !== this.lastDisagreement) options.log.error(disagreement);
      this.lastDisagreement = disagreement;
    };
  }

  get leaseNames(): string[] {
    return this.electors.map((_, index) => this.leases.nameOf(index));
  }

  async start(): Promise<void> {
    if (!this.stopped) await this.leases.start();
    if (!this.stopped) for (const elector of this.electors) elector.start();
  }

  async stop(): Promise<void> {
    this.stopped = true;
    await Promise.all(this.electors.map((elector) => elector.stop()));
    await this.leases.stop();
  }

  problems(): string[] {
    return [this.leases.disagreement(), ...this.electors.map(({ problem }) => problem)].flatMap(
      (problem) => problem ?? [],
    );
  }
}
