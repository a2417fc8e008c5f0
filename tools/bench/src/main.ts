// Measures the built bundles on a real API server. It wants the machine to itself.
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { parseArgs } from 'node:util';
import { isList, isRecord } from '@plinth/api-kubernetes';
import { KUBERNETES_VERSION } from '@plinth/lab';
import { table } from '@plinth/lab-start';
import { messageOf, UsageError } from '@plinth/runtime';
import { measureCapacity } from './capacity';
import { type Figure, isMet } from './figure';
import { measureLatency } from './latency';
import { measureIdleMemory } from './memory';
import { rowsOf, writePage } from './page';
import { SCENARIOS } from './scenarios';
import { measureSoak } from './soak';
import { measureSpeed, profile } from './speed';

type Part = readonly [name: string, measure: (repeats: number) => Promise<Figure[]>];

const PARTS: readonly Part[] = [
  ...SCENARIOS.map((scenario): Part => [
    `speed-${scenario.app}`,
    (repeats) => measureSpeed(scenario, repeats),
  ]),
  ...SCENARIOS.map((scenario): Part => [`latency-${scenario.app}`, () => measureLatency(scenario)]),
  ['memory', () => measureIdleMemory(SCENARIOS.map(({ app }) => app))],
  ['soak', measureSoak],
  ['capacity', measureCapacity],
];

const HELP = `npm run bench -- [--repeats n] [--write] [part...]
npm run bench -- --profile <app>

A part is chosen by any piece of its name: ${PARTS.map(([name]) => name).join(', ')}.
--write puts the latest figures of every part into docs/performance.md. The exit code is 1 if a target is missed.
--profile runs an app's largest work once, and leaves dist/bench/<app>.cpuprofile.`;

const RESULTS = 'dist/bench';

const isFigure = (value: unknown): value is Figure => isRecord(value) && typeof value.value === 'number';

function latest([name]: Part): Figure[] {
  const file = `${RESULTS}/${name}.json`;
  if (!existsSync(file))
    throw new UsageError(`--write needs the figures of ${name}; measure that part first`);
  const saved: unknown = JSON.parse(readFileSync(file, 'utf8'));
  return isList(saved) ? saved.filter(isFigure) : [];
}

async function main(): Promise<void> {
  const { values, positionals } = parseArgs({
    options: {
      repeats: { type: 'string', default: '5' },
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
  if (values.profile !== undefined) {
    const scenario = SCENARIOS.find(({ app }) => app === values.profile);
    if (!scenario) throw new UsageError(`--profile takes an app, and not "${values.profile}"`);
    return profile(scenario, `${RESULTS}/${scenario.app}.cpuprofile`);
  }
  if (!/^[1-9]\d?$/.test(values.repeats))
    throw new UsageError(`--repeats takes 1 to 99, and not "${values.repeats}"`);
  const unknown = positionals.find((piece) => !PARTS.some(([name]) => name.includes(piece)));
  if (unknown !== undefined) throw new UsageError(`no part is called "${unknown}"; see --help`);
  const isChosen = ([name]: Part) =>
    positionals.length === 0 || positionals.some((piece) => name.includes(piece));

  const figures: Figure[] = [];
  mkdirSync(RESULTS, { recursive: true });
  for (const [name, measure] of PARTS.filter(isChosen)) {
    console.error(`Measuring ${name}`);
    const measured = await measure(Number(values.repeats));
    writeFileSync(`${RESULTS}/${name}.json`, JSON.stringify(measured));
    figures.push(...measured);
  }
  const machine = `${availableParallelism()} cores, with Node ${process.versions.node} and Kubernetes ${KUBERNETES_VERSION}`;
  console.log(
    `${table(rowsOf(figures)).replaceAll('**', '')}\n\nOn ${machine}. Other people's controllers are simulated.`,
  );
  if (values.write) writePage(PARTS.flatMap(latest), machine);
  process.exitCode = figures.every(isMet) ? 0 : 1;
}

main().catch((error: unknown) => {
  console.error(`error: ${messageOf(error)}`);
  process.exitCode = 2;
});
