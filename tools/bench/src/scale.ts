import { setTimeout } from 'node:timers/promises';
import { isWrite } from '@plinth/lab';
import { type Figure, shown } from './figure';
import { manyIpSets, oneMore } from './large-workloads';
import { inBareLab, mebibytes } from './process';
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
    [manyHosts, oneMoreHost],
    [manyIpSets, oneMore(manyIpSets, 'One more IPSet among 1,000')],
    [manyVms, oneMore(manyVms, 'One more VM among 100')],
  ] as const;
  for (const [whole, one] of pairs) {
    const { cpu, reconciles, wholeCpu } = await inBareLab(async (lab) => {
      const first = await measureOnce(lab, whole);
      const last = await first.measureNext(one.request(one.size));
      return { ...last, wholeCpu: first.cpu };
    });
    const what = one.title;
    figures.push(
      { group: 'One more: reconciles', what, value: reconciles, unit: '', atMost: 25 },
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
    run.main.meanwhile = async (signal) => {
      while (!signal.aborted) {
        const began = performance.now();
        await (await app.fetch('/healthz')).text();
        longestMs = Math.max(longestMs, performance.now() - began);
        await setTimeout(PROBE_MS);
      }
    };
    await run.converge();
    const detail = `a peak of ${shown(mebibytes(app, 'VmHWM'))} MiB`;
    return [
      { group: 'The slowest answer of /healthz', what: workload.title, value: longestMs, unit: 'ms', detail },
    ];
  });
