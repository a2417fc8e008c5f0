import { basename, dirname } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { type AppOptions, type AppProcess, isWrite, type Lab, releasedBuild } from '@plinth/lab';
import type { Item } from '@plinth/lab-workloads';
import { type Figure, median, shown } from './figure';
import { holdings, measureFloor, type Holdings } from './floor';
import { cpuMs, inBareLab, mebibytes, requestsSince, rest } from './process';
import { ScenarioRun } from './scenario-run';
import type { Scenario, Workload } from './scenarios';

const IDLE_MS = 3000;
const RECONCILES = 'controller_runtime_reconcile_total';

/** The app is suspended between its turns, and has to be resumed for a scrape. */
async function reconcilesOf(lab: Lab, app: AppProcess): Promise<number> {
  app.signal('SIGCONT');
  await rest(lab, app);
  const count = await app.metric(RECONCILES);
  app.signal('SIGSTOP');
  return count;
}

/** Waits until the scenario's prerequisites have converged, and then measures what its request costs. */
export async function measureOnce(
  lab: Lab,
  scenario: Workload,
  options?: AppOptions,
  beforeWork?: () => Promise<unknown>,
) {
  const run = await ScenarioRun.start(lab, scenario, options);
  const { app } = run.main;
  await run.put(scenario.prerequisites(scenario.size));
  await run.converge();
  const measureNext = async (items: readonly Item[], beforeItsTurn?: () => Promise<unknown>) => {
    const reconcilesBefore = await reconcilesOf(lab, app);
    await run.put(items);
    await beforeItsTurn?.();
    const cpuBefore = cpuMs(app);
    const { ms, requests } = await run.converge();
    const cpu = cpuMs(app) - cpuBefore;
    const reconciles = (await reconcilesOf(lab, app)) - reconcilesBefore;
    return { app, ms, cpu, requests, reconciles, peak: mebibytes(app, 'VmHWM') };
  };
  return { ...(await measureNext(scenario.request(scenario.size), beforeWork)), measureNext };
}

/** The requests and reconciles of a converged app. */
async function idleCount(lab: Lab, app: AppProcess): Promise<number> {
  const before = await reconcilesOf(lab, app);
  const start = Date.now();
  app.signal('SIGCONT');
  await setTimeout(IDLE_MS);
  const reconciles = (await reconcilesOf(lab, app)) - before;
  return reconciles + requestsSince(lab, start).filter(isWrite).length;
}

const measureCurrent = (scenario: Scenario, withFloor: boolean) =>
  inBareLab(async (lab) => {
    let before: Holdings = new Map();
    const result = await measureOnce(lab, scenario, {}, async () => (before = await holdings(lab, scenario)));
    if (!withFloor) return { ...result, idle: 0, floor: undefined };
    const idle = await idleCount(lab, result.app);
    const writes = result.requests.filter(isWrite);
    const outcome = { before, after: await holdings(lab, scenario), writes };
    return { ...result, idle, floor: await measureFloor(lab, scenario, outcome) };
  });

/** Runs of this build and of the released one alternate, so that both meet the same noise. */
export async function measureWork(scenario: Scenario, repeats: number): Promise<Figure[]> {
  const bundle = (await releasedBuild()).bundleOf(scenario.app);
  const current = [];
  const released = [];
  while (current.length < repeats) {
    current.push(await measureCurrent(scenario, current.length === 0));
    released.push(await inBareLab((lab) => measureOnce(lab, scenario, { bundle })));
  }

  type Result = Awaited<ReturnType<typeof measureOnce>>;
  const compared =
    (ours: readonly Result[], theirs: readonly Result[]) =>
    (group: string, unit: string, of: (result: Result) => number, atMost?: number): Figure => {
      const summarise = atMost === undefined ? median : (values: number[]) => Math.max(...values);
      const detail = `the release ${`${shown(summarise(theirs.map(of)))} ${unit}`.trim()}`;
      return { group, what: scenario.title, unit, value: summarise(ours.map(of)), atMost, detail };
    };
  const figure = compared(current, released);
  const { idle = NaN, floor } = current[0] ?? {};
  const time = figure('Time', 'ms', ({ ms }) => ms);
  const { limits } = scenario;
  return [
    figure('Writes', '', ({ requests }) => requests.filter(isWrite).length, limits.writes),
    figure('Requests', '', ({ requests }) => requests.length, limits.requests),
    figure('Reconciles', '', ({ reconciles }) => reconciles, limits.reconciles),
    { group: 'Writes and reconciles while idle', what: scenario.title, unit: '', value: idle, atMost: 0 },
    {
      ...time,
      detail: `${time.detail ?? ''}; the floor ${shown(floor?.ms ?? NaN)} ms for ${shown(floor?.writes ?? NaN)} writes`,
    },
    figure('CPU time', 'ms', ({ cpu }) => cpu),
    figure('Peak memory', 'MiB', ({ peak }) => peak),
  ];
}

/** Runs the scenario once, and leaves a CPU profile in `file`. */
export const profile = (scenario: Workload, file: string): Promise<void> =>
  inBareLab(async (lab) => {
    const nodeFlags = ['--cpu-prof', `--cpu-prof-dir=${dirname(file)}`, `--cpu-prof-name=${basename(file)}`];
    const { app } = await measureOnce(lab, scenario, { nodeFlags });
    // Only a process that ends by itself writes its profile.
    app.signal('SIGCONT');
    await app.stop('SIGTERM');
  });
