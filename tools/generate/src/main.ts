import { parseArgs } from 'node:util';
import { APPS } from '@plinth/cli/apps';
import { kustomizeBases } from './bases';
import { GENERATED_FOLDERS, generatedFiles } from './files';
import { rewrite, stalePaths } from './sync';

const { check } = parseArgs({ options: { check: { type: 'boolean' } } }).values;

function sync(folders: readonly string[], files: ReadonlyMap<string, string>): string[] {
  const stale = stalePaths('.', folders, files);
  if (!check) rewrite('.', stale, files);
  return stale;
}

async function main(): Promise<void> {
  // In this order: the bases come from the chart, some of whose files are generated.
  const stale = [...sync(GENERATED_FOLDERS, generatedFiles()), ...sync([], await kustomizeBases(APPS))];
  if (stale.length === 0) {
    console.log('All generated files are current');
  } else if (check) {
    console.error(`Out of date; run "npm run generate":\n${stale.join('\n')}`);
    process.exitCode = 1;
  } else {
    console.log(`Brought up to date:\n${stale.join('\n')}`);
  }
}

void main();
