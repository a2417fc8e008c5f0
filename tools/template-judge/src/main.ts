// Has Go judge the committed vectors, and the templating library on random templates.
import { execFileSync } from 'node:child_process';
import { parseArgs } from 'node:util';
import { FUNCTION_NAMES } from '@plinth/templating';
import { randomTemplates } from './random/templates';
import { checkVectors, VECTORS } from './vectors';
import { agree, goVerdicts, ourVerdict } from './verdict';

const SHOWN = 10;

function judgeVectors(update: boolean): boolean {
  const { count, stale } = checkVectors({ update });
  console.log(`${count} vectors, ${stale.length} ${update ? 'updated' : 'stale'}`);
  if (update || stale.length === 0) return true;
  for (const template of stale.slice(0, SHOWN)) console.log(`  ${JSON.stringify(template)}`);
  console.log(`Run \`npm run judge -- --update\` to rewrite ${VECTORS}.`);
  return false;
}

function judgeRandom(seed: number, count: number): boolean {
  const templates = randomTemplates(seed, count);
  const cases = goVerdicts(templates).map((go, index) => {
    const template = templates[index] ?? '';
    return { template, go, ours: ourVerdict(template) };
  });
  const rendered = cases.filter(({ go }) => !('error' in go));
  const words = new Set(rendered.flatMap(({ template }) => template.match(/\w+/g) ?? []));
  const differences = cases.filter(({ go, ours }) => !agree(go, ours));
  console.log(
    `${count} random templates from seed ${seed}: Go renders ${rendered.length}, which name ` +
      `${FUNCTION_NAMES.filter((name) => words.has(name)).length} of ${FUNCTION_NAMES.length} functions, ` +
      `and refuses ${count - rendered.length}. ${differences.length} differ`,
  );
  differences.sort((a, b) => a.template.length - b.template.length);
  for (const difference of differences.slice(0, SHOWN)) console.dir(difference, { maxStringLength: 600 });
  return differences.length === 0;
}

function goVersion(): string {
  try {
    return execFileSync('go', ['version'], { encoding: 'utf8' }).trim();
  } catch {
    throw new Error('the judge needs Go 1.25 or later on the PATH');
  }
}

function positive(flag: string, text: string): number {
  if (!/^[1-9]\d{0,8}$/.test(text)) throw new Error(`--${flag} must be a positive integer, not "${text}"`);
  return Number(text);
}

try {
  const { values } = parseArgs({
    options: {
      update: { type: 'boolean', default: false },
      seed: { type: 'string', default: '1' },
      cases: { type: 'string', default: '10000' },
    },
  });
  const seed = positive('seed', values.seed);
  const count = positive('cases', values.cases);
  console.log(goVersion());
  if ([judgeVectors(values.update), judgeRandom(seed, count)].includes(false)) process.exitCode = 1;
} catch (error) {
  console.error(error instanceof Error && !error.cause ? error.message : error);
  process.exitCode = 1;
}
