// Disturbs each app's real bundle on a real API server, and checks that it ends as if nothing had happened.
import { randomInt } from 'node:crypto';
import { mkdirSync, writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { table } from '@plinth/lab-start';
import { messageOf, UsageError } from '@plinth/runtime';
import { FAULTS } from './faults';
import { MISTAKES, type MistakeSelection, runMistakes } from './mistakes';
import { MUTANTS } from './mutants';
import { startLab } from './stand-ins';
import { LIFECYCLES } from './lifecycles';
import { type Result, runSuite, type Selection } from './suite';

const LOGS = 'dist/faults';

const SUMMARIES = new Map([
  ...Object.entries(FAULTS).map(([name, { summary }]): [string, string] => [name, summary]),
  ...Object.entries(MISTAKES),
  ['mutants', 'Bundles with a defect, which the suite has to catch'],
]);

const HELP = `npm run faults -- [--quick] [--app a,b] [--fault a,b] [--seed n] [--bundles folder]

--quick runs the fault "mixed", the mutants, and a part of "restore" and "typo", with the seed 1. The seed is otherwise
random. --bundles names another build than "dist", for "restore" and "typo".

${table([...SUMMARIES])}`;

function choose(flag: string, given: string | undefined, known: readonly string[]): readonly string[] {
  const unknown = given?.split(',').find((name) => !known.includes(name));
  if (unknown !== undefined)
    throw new UsageError(`--${flag} takes ${known.join(', ')}, and not "${unknown}"`);
  return given?.split(',') ?? known;
}

function select(): { suite: Selection; mistakes: MistakeSelection } | undefined {
  const text = { type: 'string' } as const;
  const flag = { type: 'boolean' } as const;
  const { values } = parseArgs({
    options: { app: text, fault: text, seed: text, bundles: text, quick: flag, help: flag },
  });
  if (values.help) return undefined;
  const { seed = String(values.quick ? 1 : randomInt(1e9)) } = values;
  if (!/^\d{1,15}$/.test(seed)) throw new UsageError(`--seed takes a whole number, and not "${seed}"`);
  const apps = choose(
    'app',
    values.app,
    LIFECYCLES.map(({ app }) => app),
  );
  const asked = values.fault ?? (values.quick ? 'mixed,mutants,restore,typo' : undefined);
  const faults = choose('fault', asked, [...SUMMARIES.keys()]);
  return {
    suite: {
      lifecycles: LIFECYCLES.filter(({ app }) => apps.includes(app)),
      faults: faults.filter((name) => Object.hasOwn(FAULTS, name)),
      mutants: faults.includes('mutants') ? MUTANTS : [],
      seed: Number(seed),
    },
    mistakes: {
      faults,
      apps,
      seed: Number(seed),
      isQuick: values.quick === true,
      bundles: resolve(values.bundles ?? 'dist'),
    },
  };
}

async function main(): Promise<void> {
  const selection = select();
  if (!selection) {
    console.log(HELP);
    return;
  }
  const { suite, mistakes } = selection;
  const results: Result[] = [];
  function report(result: Result): void {
    const { app, fault, problems, injections, log } = result;
    results.push(result);
    console.log(`${problems.length > 0 ? 'FAIL' : 'ok  '} ${app}, ${fault}: ${injections} injections`);
    if (problems.length === 0) return;
    const [name = ''] = fault.split(':');
    const file = `${LOGS}/${app}-${name}.log`;
    mkdirSync(LOGS, { recursive: true });
    writeFileSync(file, log);
    for (const line of problems.slice(0, 12)) console.log(`  ${line}`);
    console.log(`  its log is ${file}`);
    const flags = [
      ...(LIFECYCLES.some((lifecycle) => lifecycle.app === app) ? [`--app ${app}`] : []),
      `--fault ${SUMMARIES.has(name) ? name : 'mutants'}`,
      `--seed ${suite.seed}`,
    ];
    console.log(`  replay: npm run faults -- ${flags.join(' ')}`);
  }

  console.log(
    `Seed ${suite.seed}. The API server is real; other people's operators and Keystone are simulated.`,
  );
  if (suite.faults.length + suite.mutants.length > 0) {
    const lab = await startLab();
    await runSuite(lab, suite, report).finally(() => lab.stop());
  }
  await runMistakes(mistakes, report);
  const failed = results.filter(({ problems }) => problems.length > 0).length;
  const injections = results.reduce((sum, result) => sum + result.injections, 0);
  console.log(
    `${results.length} runs, ${injections} injections, ${failed} failed, in ${Math.round(process.uptime())} s`,
  );
  process.exitCode = failed > 0 ? 1 : 0;
}

main().catch((error: unknown) => {
  console.error(`error: ${messageOf(error)}`);
  process.exitCode = 2;
});
