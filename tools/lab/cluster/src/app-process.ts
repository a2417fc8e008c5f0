import { isRecord } from '@plinth/api-kubernetes';
import { JsonLines } from './json-lines';
import { Supervised, type SupervisedOptions } from './supervised';
import { until } from './until';

/** An app's bundle, running in a process of its own. */
export class AppProcess extends Supervised {
  private readonly log: JsonLines<Record<string, unknown>>;
  private url: unknown;

  constructor(
    /** The bundle, and what comes before its flags. */
    command: readonly string[],
    args: readonly string[],
    options: SupervisedOptions & { log: string },
    nodeFlags: readonly string[] = [],
  ) {
    super(process.execPath, [...nodeFlags, ...command, '--listen=127.0.0.1:0', ...args], options);
    this.log = new JsonLines(options.log, (value) => (isRecord(value) ? value : {}));
  }

  /** Its log lines. */
  records(): Record<string, unknown>[] {
    return this.log.read();
  }

  async fetch(path: string): Promise<Response> {
    const url = (this.url ??= this.records().find(({ msg }) => msg === 'listening')?.url);
    if (typeof url !== 'string') throw new Error('the app is not listening yet');
    return fetch(url + path);
  }

  /** The sum of a metric's samples that have all of `labels`. */
  async metric(name: string, labels: Record<string, string> = {}): Promise<number> {
    return sum(await (await this.fetch('/metrics')).text(), name, labels);
  }

  async ready(signal?: AbortSignal): Promise<this> {
    await until(
      async () => {
        const response = await this.fetch('/readyz');
        if (!response.ok) throw new Error(`the app is not ready: ${await response.text()}`);
      },
      { signal: AbortSignal.any([this.ended, ...(signal ? [signal] : [])]) },
    );
    return this;
  }

  /** Makes a change, and resolves once the app has queued work for it and is idle again. */
  async reactsTo(change: () => Promise<unknown>): Promise<void> {
    // Counted in the scrape that shows an empty queue, since a change to a key that is already queued adds nothing.
    const before = sum(await this.idleMetrics(), 'workqueue_adds_total');
    await change();
    await until(async () => {
      if ((await this.metric('workqueue_adds_total')) === before) throw new Error('the change woke nothing');
    });
    await this.idle();
  }

  /** Resolves once it works on every shard, has nothing queued or running, and has reconciled nothing between two polls. */
  async idle(timeoutMs?: number): Promise<void> {
    await this.idleMetrics(timeoutMs);
  }

  private idleMetrics(timeoutMs?: number): Promise<string> {
    let before = -1;
    return until(
      async () => {
        const text = await (await this.fetch('/metrics')).text();
        const busy = sum(text, 'workqueue_depth') + sum(text, 'controller_runtime_active_workers');
        const previous = before;
        const done = sum(text, 'controller_runtime_reconcile_total');
        before = busy === 0 && !/^leader_election_master_status.* 0$/m.test(text) ? done : -1;
        if (before < 0 || done !== previous) throw new Error('the app is still working');
        return text;
      },
      { signal: this.ended, timeoutMs },
    );
  }
}

function sum(exposition: string, name: string, labels: Record<string, string> = {}): number {
  const wanted = Object.entries(labels).map(([label, value]) => `${label}="${value}"`);
  return exposition
    .split('\n')
    .filter(
      (line) =>
        (line.startsWith(`${name}{`) || line.startsWith(`${name} `)) &&
        wanted.every((label) => line.includes(label)),
    )
    .reduce((total, line) => total + Number(line.slice(line.lastIndexOf(' '))), 0);
}
