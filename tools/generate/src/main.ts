import { parseArgs } from 'node:util';
import { GENERATED_FOLDERS, generatedFiles } from './files';
import { rewrite, stalePaths } from './sync';

const { check } = parseArgs({ options: { check: { type: 'boolean' } } }).values;
const files = generatedFiles();
const stale = stalePaths('.', GENERATED_FOLDERS, files);

if (stale.length === 0) {
  console.log(`All ${files.size} generated files are current`);
} else if (check) {
  console.error(`Out of date; run "npm run generate":\n${stale.join('\n')}`);
  process.exitCode = 1;
} else {
  rewrite('.', stale, files);
  console.log(`Brought up to date:\n${stale.join('\n')}`);
}
