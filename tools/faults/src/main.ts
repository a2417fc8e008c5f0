// Disturbs each app's real bundle on a real API server, and checks that it ends as if nothing had happened.
import { randomInt } from 'node:crypto';
import { parseArgs } from 'node:util';
import { table } from '@plinth/lab-start';
import { messageOf, UsageError } from '@plinth/runtime';
import { FAULTS } from './faults';
import { MUTANTS } from './mutants';
import { startLab } from './stand-ins';
import { STORIES } from './stories';
import { type Result, runSuite, type Selection } from './suite';

const HELP = `npm run faults -- [--quick] [--app a,b] [--fault a,b] [--seed n]

--quick runs the fault "mixed" and the mutants, with the seed 1. The seed is otherwise random.

${table([...Object.entries(FAULTS).map(([name, { summary }]) => [name, summary]), ['mutants', 'Bundles with a defect, which the suite has to catch']])}`;

function choose(flag: string, given: string | undefined, known: readonly string[]): readonly string[] {
  const unknown = given?.split(',').find((name) => !known.includes(name));
  if (unknown !== undefined)
    throw new UsageError(`--${flag} takes ${known.join(', ')}, and not "${unknown}"`);
  return given?.split(',') ?? known;
}

function select(): Selection | undefined {
  const [text, flag] = [{ type: 'string' }, { type: 'boolean' }] as const;
  const { values } = parseArgs({ options: { app: text, fault: text, seed: text, quick: flag, help: flag } });
  if (values.help) return undefined;
  const { seed = String(values.quick ? 1 : randomInt(1e9)) } = values;
  if (!/^\d{1,15}$/.test(seed)) throw new UsageError(`--seed takes a whole number, and not "${seed}"`);
  const apps = choose(
    'app',
    values.app,
    STORIES.map(({ app }) => app),
  );
  const asked = values.fault ?? (values.quick ? 'mixed,mutants' : undefined);
  const faults = choose('fault', asked, [...Object.keys(FAULTS), 'mutants']);
  return {
    stories: STORIES.filter(({ app }) => apps.includes(app)),
    faults: faults.filter((name) => name !== 'mutants'),
    mutants: faults.includes('mutants') ? MUTANTS : [],
    seed: Number(seed),
  };
}

async function main(): Promise<void> {
  const selection = select();
  if (!selection) {
    console.log(HELP);
    return;
  }
  const results: Result[] = [];
  function report(result: Result): void {
    const { app, fault, problems, blows, writes } = result;
    results.push(result);
    console.log(
      `${problems.length > 0 ? 'FAIL' : 'ok  '} ${app}, ${fault}: ${blows} blows, ${writes} writes`,
    );
    if (problems.length === 0) return;
    const again = Object.hasOwn(FAULTS, fault) ? fault : 'mutants';
    for (const line of problems.slice(0, 12)) console.log(`  ${line}`);
    console.log(`  replay: npm run faults -- --app ${app} --fault ${again} --seed ${selection?.seed ?? 0}`);
  }

  console.log(
    `Seed ${selection.seed}. The API server is real; other people's operators and Keystone are simulated.`,
  );
  const lab = await startLab();
  await runSuite(lab, selection, report).finally(() => lab.stop());
  const failed = results.filter(({ problems }) => problems.length > 0).length;
  const blows = results.reduce((sum, result) => sum + result.blows, 0);
  console.log(
    `${results.length} runs, ${blows} blows, ${failed} failed, in ${Math.round(process.uptime())} s`,
  );
  process.exitCode = failed > 0 ? 1 : 0;
}

main().catch((error: unknown) => {
  console.error(`error: ${messageOf(error)}`);
  process.exitCode = 2;
});
