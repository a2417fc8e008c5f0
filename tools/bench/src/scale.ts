import { setTimeout } from 'node:timers/promises';
import { isWrite, type AppProcess } from '@plinth/lab';
import { type Figure, shown } from './figure';
import { manyIpSets, oneMore } from './large-workloads';
import { inBareLab, mebibytes, rest } from './process';
import { ScenarioRun } from './scenario-run';
import { manyHosts, manyVms, oneMoreHost, type Workload } from './scenarios';
import { measureOnce } from './work';

const GROWTH = 'Ten times the objects';

const once = (workload: Workload) => inBareLab((lab) => measureOnce(lab, workload));

export async function measureGrowth(workload: Workload): Promise<Figure[]> {
  const small = await once({ ...workload, size: workload.size / 10 });
  const large = await once(workload);
  const what = `${workload.title}, from ${shown(workload.size / 10)} to ${shown(workload.size)}`;
  const ratio = (
    group: string,
    of: (result: typeof small) => number,
    unit: string,
    atMost?: number,
  ): Figure => ({
    group: `${GROWTH}: ${group}`,
    what,
    value: of(large) / of(small),
    unit: 'times',
    atMost,
    detail: `from ${shown(of(small))} to ${shown(of(large))}${unit}`,
  });
  return [
    ratio('writes', ({ requests }) => requests.filter(isWrite).length, '', 15),
    ratio('reconciles', ({ reconciles }) => reconciles, '', 15),
    ratio('CPU', ({ cpu }) => cpu, ' ms'),
  ];
}

/** What one more object costs, beside what all the others did. */
export async function measureOneMore(): Promise<Figure[]> {
  const figures: Figure[] = [];
  const pairs = [
    [manyHosts, oneMoreHost, 25],
    [manyIpSets, oneMore(manyIpSets, 'One more IPSet among 1,000'), 25],
    [manyVms, oneMore(manyVms, 'One more VM among 100'), 40],
  ] as const;
  for (const [whole, one, atMost] of pairs) {
    const { cpu, reconciles, wholeCpu } = await inBareLab(async (lab) => {
      const first = await measureOnce(lab, whole);
      const last = await first.measureNext(one.request(one.size));
      return { ...last, wholeCpu: first.cpu };
    });
    const what = one.title;
    figures.push(
      { group: 'One more: reconciles', what, value: reconciles, unit: '', atMost },
      {
        group: 'One more: share of the CPU for all',
        what,
        value: (100 * cpu) / wholeCpu,
        unit: '%',
        detail: `${shown(cpu)} of ${shown(wholeCpu)} ms`,
      },
    );
  }
  return figures;
}

const PROBE_MS = 50;

/** How long `/healthz` goes unanswered while the app works. That is how long another namespace or a Lease has to wait. */
export const measureStall = (workload: Workload): Promise<Figure[]> =>
  inBareLab(async (lab) => {
    const run = await ScenarioRun.start(lab, workload);
    const { app } = run.main;
    await run.put(workload.prerequisites(workload.size));
    await run.converge();
    await run.put(workload.request(workload.size));
    let longestMs = 0;
    const probe = (process: AppProcess) => async (signal: AbortSignal) => {
      while (!signal.aborted) {
        const began = performance.now();
        await (await process.fetch('/healthz')).text();
        longestMs = Math.max(longestMs, performance.now() - began);
        await setTimeout(PROBE_MS);
      }
    };
    run.main.meanwhile = probe(app);
    await run.converge();
    const detail = `a peak of ${shown(mebibytes(app, 'VmHWM'))} MiB`;

    // A new process has parsed nothing yet, and meets all the objects at once.
    app.signal('SIGCONT');
    await app.stop('SIGTERM');
    const next = await lab.startApp(workload.app, { args: workload.args });
    const over = new AbortController();
    await Promise.all([rest(lab, next).finally(() => over.abort()), probe(next)(over.signal)]);
    return [
      { group: 'The slowest answer of /healthz', what: workload.title, value: longestMs, unit: 'ms', detail },
    ];
  });
