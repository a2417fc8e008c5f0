// Measures the built bundles on a real API server. Nothing else should run on the machine meanwhile.
import { spawnSync } from 'node:child_process';
import { mkdirSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { parseArgs } from 'node:util';
import { condaTool, KUBERNETES_VERSION } from '@plinth/lab';
import { table } from '@plinth/lab-start';
import { messageOf, UsageError } from '@plinth/runtime';
import { measureCapacity } from './capacity';
import { type Figure, isMet } from './figure';
import { measureIdle } from './idle';
import { AT_LIMITS, GROWING } from './large-workloads';
import { measureLatency } from './latency';
import { rowsOf, writePage } from './page';
import { measureGrowth, measureOneMore, measureStall } from './scale';
import { oneMoreHost, SCENARIOS } from './scenarios';
import { measureSoak } from './soak';
import { measureWork, profile } from './work';

type Part = readonly [name: string, measure: (repeats: number) => Promise<Figure[]>];

/** The major version in the images. */
const NODE = 24;

const WORK = SCENARIOS.toSpliced(1, 0, oneMoreHost);

const PROFILED = [...WORK, ...GROWING.slice(1), ...AT_LIMITS];

const PARTS: readonly Part[] = [
  ...WORK.map((scenario): Part => [`work-${scenario.name}`, (repeats) => measureWork(scenario, repeats)]),
  ...SCENARIOS.map((scenario): Part => [`latency-${scenario.app}`, () => measureLatency(scenario)]),
  ...GROWING.map((workload): Part => [`scale-growth-${workload.name}`, () => measureGrowth(workload)]),
  ['scale-one-more', measureOneMore],
  ...AT_LIMITS.map((workload): Part => [`scale-limit-${workload.name}`, () => measureStall(workload)]),
  ['idle-memory', () => measureIdle(SCENARIOS.map(({ app }) => app))],
  ['soak', measureSoak],
  ['capacity', measureCapacity],
];

const HELP = `npm run bench -- [--repeats n] [--write] [part...]
npm run bench -- --profile <work>

A part is chosen by any piece of its name: ${PARTS.map(([name]) => name).join(', ')}.
Without any, all run but "scale" and "soak", which take a quarter of an hour each.
--write puts the figures of a run without parts, or of "scale", into docs/performance.md. The exit code is 1 if a count misses its pass mark.
--profile runs one of ${PROFILED.map(({ name }) => name).join(', ')} once, and leaves dist/bench/<work>.cpuprofile.`;

const PROFILES = 'dist/bench';

async function main(): Promise<void> {
  const { values, positionals } = parseArgs({
    options: {
      repeats: { type: 'string', default: '1' },
      write: { type: 'boolean' },
      profile: { type: 'string' },
      help: { type: 'boolean' },
    },
    allowPositionals: true,
  });
  if (values.help) {
    console.log(HELP);
    return;
  }
  if (!process.versions.node.startsWith(`${NODE}.`)) {
    const node = await condaTool('node');
    if (node === process.execPath)
      throw new Error(`the benchmark needs Node ${NODE}, or micromamba to install it`);
    process.exitCode = spawnSync(node, process.argv.slice(1), { stdio: 'inherit' }).status ?? 2;
    return;
  }
  if (values.profile !== undefined) {
    const scenario = PROFILED.find(({ name }) => name === values.profile);
    if (!scenario) throw new UsageError(`no work is called "${values.profile}"; see --help`);
    mkdirSync(PROFILES, { recursive: true });
    return profile(scenario, `${PROFILES}/${scenario.name}.cpuprofile`);
  }
  if (!/^[1-9]\d?$/.test(values.repeats))
    throw new UsageError(`--repeats takes 1 to 99, and not "${values.repeats}"`);
  const unknown = positionals.find((piece) => !PARTS.some(([name]) => name.includes(piece)));
  if (unknown !== undefined) throw new UsageError(`no part is called "${unknown}"; see --help`);
  if (values.write && !['', 'scale'].includes(positionals.join()))
    throw new UsageError('--write renews a whole table, so give no part, or "scale" alone');
  const isChosen = ([name]: Part) =>
    positionals.length === 0
      ? !/^(scale|soak)/.test(name)
      : positionals.some((piece) => name.includes(piece));

  const figures: Figure[] = [];
  let hasFailed = false;
  for (const [name, measure] of PARTS.filter(isChosen)) {
    console.error(`Measuring ${name} (at ${Math.round(process.uptime())} s)`);
    try {
      figures.push(...(await measure(Number(values.repeats))));
    } catch (error) {
      // The other parts' figures are still worth their minutes.
      console.error(`error: ${name}: ${messageOf(error)}`);
      hasFailed = true;
    }
  }
  const machine = `${availableParallelism()} cores, with Node ${process.versions.node} and Kubernetes ${KUBERNETES_VERSION}`;
  console.log(
    `${table(rowsOf(figures)).replaceAll('**', '')}\n\nOn ${machine}. Other people's controllers are simulated.`,
  );
  if (values.write && !hasFailed)
    writePage(positionals.join() === 'scale' ? 'scale' : 'figures', figures, machine);
  process.exitCode = hasFailed ? 2 : figures.every(isMet) ? 0 : 1;
}

main().catch((error: unknown) => {
  console.error(`error: ${messageOf(error)}`);
  process.exitCode = 2;
});
