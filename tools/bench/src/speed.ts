import { basename, dirname } from 'node:path';
import { groupBy } from '@plinth/api-kubernetes';
import { type Figure, median, shown } from './figure';
import { holdings, measureFloor } from './floor';
import { Game } from './game';
import { cpuMs, inBareLab, mebibytes } from './process';
import { manyHosts, oneMoreHost, type Scenario } from './scenarios';

const PEAK_MIB = 160;
const TIMES_SMALL = 12;

/** The app's time and the floor's, on one API server. */
const race = (scenario: Scenario, size: number, nodeFlags?: readonly string[]) =>
  inBareLab(async (lab) => {
    const game = await Game.start(lab, scenario, nodeFlags);
    await game.put(scenario.ground(size));
    await game.playOut();
    await game.put(scenario.request(size));
    const before = await holdings(lab, scenario);
    const { app } = game.player;
    const cpuBefore = cpuMs(app);
    const { ms, serverCpu, writes } = await game.playOut();
    const [cpu, peak] = [cpuMs(app) - cpuBefore, mebibytes(app, 'VmHWM')];
    const outcome = { before, after: await holdings(lab, scenario), writes };
    const floor = await measureFloor(lab, scenario, outcome, 'apply');
    const byCreates = await measureFloor(lab, scenario, outcome, 'create');
    const tally = [...groupBy(writes, ({ resource }) => resource)].map(
      ([name, all]) => `${all.length} ${name}`,
    );
    console.error(
      `  ${scenario.title(size)}: ${ms} ms, CPU ${cpu} and the server's ${serverCpu}, floor ${shown(floor.ms)} ms, by creates ${shown(byCreates.ms)}, ${shown(peak)} MiB; ${tally.join(', ')}`,
    );
    // Only a process that ends by itself writes its profile.
    if (nodeFlags) {
      app.signal('SIGCONT');
      await app.stop('SIGTERM');
    }
    return { ms, cpu, serverCpu, writes: writes.length, floor, byCreates, peak };
  });

async function races(scenario: Scenario, size: number, repeats: number) {
  const all = [];
  while (all.length < repeats) all.push(await race(scenario, size));
  return {
    ms: median(all.map(({ ms }) => ms)),
    cpu: median(all.map(({ cpu }) => cpu)),
    serverCpu: median(all.map(({ serverCpu }) => serverCpu)),
    floorMs: median(all.map(({ floor }) => floor.ms)),
    ratio: median(all.map(({ ms, floor }) => ms / floor.ms)),
    ratioToCreates: median(all.map(({ ms, byCreates }) => ms / byCreates.ms)),
    writes: Math.max(...all.map(({ writes }) => writes)),
    floorWrites: Math.max(...all.map(({ floor }) => floor.writes)),
    peak: Math.max(...all.map(({ peak }) => peak)),
  };
}

type Races = Awaited<ReturnType<typeof races>>;

const againstFloor = (scenario: Scenario, size: number, result: Races): Figure => ({
  ...{ group: 'Time against the floor', what: scenario.title(size) },
  ...{ value: result.ratio, unit: '×', atMost: scenario.timesFloor },
  detail: `${shown(result.ms)} ms for ${shown(result.writes)} writes, and the floor ${shown(result.floorMs)} for ${shown(result.floorWrites)}; ${shown(result.ratioToCreates)} × a floor without applies; CPU ${shown(result.cpu)} ms, and the server's ${shown(result.serverCpu)}`,
});

export async function measureSpeed(scenario: Scenario, repeats: number): Promise<Figure[]> {
  const { app, sizes, mostWrites } = scenario;
  const [few, many] = sizes;
  const large = await races(scenario, many, repeats);
  const further = scenario === manyHosts ? await races(oneMoreHost, many, repeats) : undefined;
  const small = await races(scenario, few, repeats);
  const writes = {
    group: 'Writes',
    what: scenario.title(many),
    value: large.writes,
    unit: '',
    atMost: mostWrites,
  };
  return [
    againstFloor(scenario, many, large),
    ...(further ? [againstFloor(oneMoreHost, many, further)] : []),
    ...(mostWrites ? [writes] : []),
    {
      ...{
        group: 'Ten times the work',
        what: app,
        value: large.ms / small.ms,
        unit: '×',
        atMost: TIMES_SMALL,
      },
      detail: `${shown(small.ms)} ms for ${scenario.title(few).replace(/^A /, 'a ')}`,
    },
    {
      group: 'Peak memory',
      what: app,
      value: Math.max(large.peak, further?.peak ?? 0),
      unit: 'MiB',
      atMost: PEAK_MIB,
    },
  ];
}

/** Runs the large size once, and leaves a CPU profile in `file`. */
export async function profile(scenario: Scenario, file: string): Promise<void> {
  await race(scenario, scenario.sizes[1], [
    '--cpu-prof',
    `--cpu-prof-dir=${dirname(file)}`,
    `--cpu-prof-name=${basename(file)}`,
  ]);
}
