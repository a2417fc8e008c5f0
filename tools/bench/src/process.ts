import { readdirSync, readFileSync, readlinkSync, statSync } from 'node:fs';
import { setTimeout } from 'node:timers/promises';
import { type AppOptions, type AppProcess, type AuditedRequest, isWrite, Lab } from '@plinth/lab';
import { FOREIGN_KINDS } from '@plinth/lab-start';
import pLimit from 'p-limit';

/** Runs `work` in a new lab that has nothing but etcd and the API server, so that nobody else uses the cores. */
export async function inBareLab<T>(work: (lab: Lab) => Promise<T>): Promise<T> {
  const crds = ['deploy/crds', 'deploy/optional-crds'];
  const lab = await Lab.start({ crds, foreignKinds: FOREIGN_KINDS, isBare: true });
  return work(lab).finally(() => lab.stop());
}

/** Resident memory: now, at its highest so far, or without the mapped files that the kernel may evict. */
export function mebibytes({ pid }: Pick<AppProcess, 'pid'>, which: 'VmRSS' | 'VmHWM' | 'RssAnon'): number {
  const status = readFileSync(`/proc/${pid ?? 0}/status`, 'utf8');
  return Number(new RegExp(`^${which}:\\s*(\\d+)`, 'm').exec(status)?.[1]) / 1024;
}

/** The time for which the threads of a process have run. */
export function cpuMs({ pid }: Pick<AppProcess, 'pid'>): number {
  const threads = `/proc/${pid ?? 0}/task`;
  const nanoseconds = readdirSync(threads).map((id) =>
    parseInt(readFileSync(`${threads}/${id}/schedstat`, 'utf8')),
  );
  return nanoseconds.reduce((sum, each) => sum + each, 0) / 1e6;
}

export function socketsOf({ pid }: Pick<AppProcess, 'pid'>): number {
  const descriptors = `/proc/${pid ?? 0}/fd`;
  return readdirSync(descriptors).filter((fd) => readlinkSync(`${descriptors}/${fd}`).startsWith('socket:'))
    .length;
}

export const auditSize = (lab: Lab): number => statSync(lab.controlPlane.auditLog).size;

/** Without watches and Leases, which follow the clock and not the work. */
export const requestsSince = (lab: Lab, time: number): AuditedRequest[] =>
  lab.audit().filter(({ verb, resource, from }) => verb !== 'watch' && resource !== 'leases' && from >= time);

export const writesSince = (lab: Lab, time: number): AuditedRequest[] =>
  requestsSince(lab, time).filter(isWrite);

/** Scrapes the app only once the audit log has stopped growing, because a scrape would slow the app's work. */
export async function rest(lab: Lab, app: AppProcess): Promise<void> {
  for (let size = -1; size !== auditSize(lab);) {
    size = auditSize(lab);
    await setTimeout(400);
    if (size === auditSize(lab)) await app.idle(600_000);
  }
}

export interface Work {
  ms: number;
  requests: AuditedRequest[];
}

/** An app that runs only in its turns, so that what others do meanwhile costs it no time. */
export class SteppedApp {
  /** Runs during each turn, until its signal aborts. */
  meanwhile: ((signal: AbortSignal) => Promise<void>) | undefined;

  private constructor(
    private readonly lab: Lab,
    readonly app: AppProcess,
  ) {}

  static async start(lab: Lab, name: string, options?: AppOptions): Promise<SteppedApp> {
    const stepped = new SteppedApp(lab, await lab.startApp(name, options));
    await stepped.turn();
    return stepped;
  }

  /** Lets it run until it is idle. The time runs until the API server has answered its last write. */
  async turn(): Promise<Work> {
    const start = Date.now();
    this.app.signal('SIGCONT');
    const over = new AbortController();
    await Promise.all([rest(this.lab, this.app).finally(() => over.abort()), this.meanwhile?.(over.signal)]);
    this.app.signal('SIGSTOP');
    const requests = requestsSince(this.lab, start);
    return { ms: Math.max(start, ...requests.filter(isWrite).map(({ to }) => to)) - start, requests };
  }
}

export const inParallel = <T>(items: Iterable<T>, work: (item: T) => Promise<unknown>): Promise<unknown[]> =>
  pLimit(16).map(items, work);
