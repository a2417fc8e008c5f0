import { readFileSync, statSync } from 'node:fs';
import { setTimeout } from 'node:timers/promises';
import { type AppOptions, type AppProcess, type AuditedRequest, isWrite, Lab } from '@plinth/lab';
import { FOREIGN_KINDS } from '@plinth/lab-start';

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

/** Linux counts it in hundredths of a second. */
export function cpuMs({ pid }: Pick<AppProcess, 'pid'>): number {
  const [user, system] = readFileSync(`/proc/${pid ?? 0}/stat`, 'utf8')
    .split(' ')
    .slice(13, 15);
  return (Number(user) + Number(system)) * 10;
}

/** Of etcd and the API server. */
export const serverCpuMs = (lab: Lab): number =>
  lab.controlPlane.running.reduce((sum, program) => sum + cpuMs(program), 0);

export const auditSize = (lab: Lab): number => statSync(lab.controlPlane.auditLog).size;

export const writesSince = (lab: Lab, time: number): AuditedRequest[] =>
  lab.audit().filter((request) => isWrite(request) && request.resource !== 'leases' && request.from >= time);

/** The app is asked only once the API server's log is still, as a scrape would take time from its work. */
export async function rest(lab: Lab, app: AppProcess): Promise<void> {
  for (let size = -1; size !== auditSize(lab);) {
    size = auditSize(lab);
    await setTimeout(400);
    if (size === auditSize(lab)) await app.idle(180_000);
  }
}

export interface Work {
  ms: number;
  serverCpu: number;
  writes: AuditedRequest[];
}

/** An app that runs only in its turns, so that what others do meanwhile costs it no time. */
export class Player {
  private constructor(
    private readonly lab: Lab,
    readonly app: AppProcess,
  ) {}

  static async start(lab: Lab, name: string, options?: AppOptions): Promise<Player> {
    const player = new Player(lab, await lab.startApp(name, options));
    await player.turn();
    return player;
  }

  /** Lets it work until it rests. The time runs until the API server has answered its last write. */
  async turn(): Promise<Work> {
    const [start, serverBefore] = [Date.now(), serverCpuMs(this.lab)];
    this.app.signal('SIGCONT');
    await rest(this.lab, this.app);
    this.app.signal('SIGSTOP');
    const serverCpu = serverCpuMs(this.lab) - serverBefore;
    const writes = writesSince(this.lab, start);
    return { ms: Math.max(start, ...writes.map(({ to }) => to)) - start, serverCpu, writes };
  }
}

/** Works through `items` with `width` at a time. */
export async function inParallel<T>(items: Iterable<T>, work: (item: T) => Promise<unknown>, width = 16) {
  const queue = [...items].values();
  const worker = async () => {
    for (const item of queue) await work(item);
  };
  await Promise.all(Array.from({ length: width }, worker));
}
