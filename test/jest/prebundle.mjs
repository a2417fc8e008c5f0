// Jest loads every module anew for each test file, and these packages have some 1,500 between them.
// As one file each, they load in a tenth of the time.
import { existsSync, readFileSync } from 'node:fs';
import { rename } from 'node:fs/promises';
import { join } from 'node:path';
import { build } from 'esbuild';

const USED = {
  '@kubernetes/client-node': '{ KubeConfig }',
  '@marcbachmann/cel-js': '*',
  typebox: '*',
  'typebox/value': '{ Default }',
};

const MODULES = join(import.meta.dirname, '../../node_modules');
export const CACHE = join(MODULES, '.cache/plinth');

function fileOf(name) {
  const [packageName] = /^(@[^/]+\/)?[^/]+/.exec(name);
  const { version } = JSON.parse(readFileSync(join(MODULES, packageName, 'package.json'), 'utf8'));
  return join(CACHE, `${`${name} ${version} ${USED[name]}`.replace(/\W+/g, '-')}.cjs`);
}

/** The file of each package, by its name. */
export const prebundled = Object.fromEntries(Object.keys(USED).map((name) => [name, fileOf(name)]));

export const BUNDLE_OPTIONS = { bundle: true, platform: 'node', format: 'cjs', logLevel: 'warning' };

export async function prebundle() {
  for (const [name, file] of Object.entries(prebundled)) {
    if (existsSync(file)) continue;
    // Written under another name first, so that a parallel run never reads half a file.
    const outfile = `${file}.${process.pid}`;
    await build({
      ...BUNDLE_OPTIONS,
      stdin: { contents: `export ${USED[name]} from '${name}';`, resolveDir: import.meta.dirname },
      outfile,
    });
    await rename(outfile, file);
  }
}
