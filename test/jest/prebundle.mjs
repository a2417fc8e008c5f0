// Jest loads and compiles every module anew for each test file, and these packages have some 2,000 between them.
// So each becomes one file, which is loaded only when a test first uses one of its exports.
import { existsSync, readFileSync } from 'node:fs';
import { rename, writeFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { build } from 'esbuild';

/** The exports that the project uses. */
const USED = {
  '@kubernetes/client-node': '{ KubeConfig, loadYaml }',
  '@marcbachmann/cel-js': '*',
  commander: '*',
  fastify: '{ default, fastify }',
  pino: '{ destination, pino, stdTimeFunctions }',
  'prom-client': '*',
  re2js: '*',
  tar: '*',
  typebox: '*',
  'typebox/schema': '{ Check, Parse }',
  yaml: '*',
};

const MODULES = join(import.meta.dirname, '../../node_modules');
export const CACHE = join(MODULES, '.cache/plinth');

export function bundleOf(name) {
  const [packageName] = /^(@[^/]+\/)?[^/]+/.exec(name);
  const { version } = JSON.parse(readFileSync(join(MODULES, packageName, 'package.json'), 'utf8'));
  return join(CACHE, `${`${name} ${version} ${USED[name]}`.replace(/\W+/g, '-')}.cjs`);
}

/** The module that Jest loads in place of each package, by the package's name. */
export const prebundled = Object.fromEntries(
  Object.keys(USED).map((name) => [name, bundleOf(name).replace(/cjs$/, 'lazy.cjs')]),
);

const lazyModule = (bundle) => `let loaded;
const get = (_, key) => key === '__esModule' || (loaded ??= require(${JSON.stringify(bundle)}))[key];
module.exports = new Proxy({}, { get });
`;

export const BUNDLE_OPTIONS = { bundle: true, platform: 'node', format: 'cjs', logLevel: 'warning' };

/** Writes under another name first, so that a parallel run never reads half a file. */
async function createOnce(file, write) {
  if (existsSync(file)) return;
  await write(`${file}.${process.pid}`);
  await rename(`${file}.${process.pid}`, file);
}

export async function prebundle() {
  for (const [name, exports] of Object.entries(USED)) {
    const stdin = { contents: `export ${exports} from '${name}';`, resolveDir: import.meta.dirname };
    await createOnce(bundleOf(name), (outfile) => build({ ...BUNDLE_OPTIONS, stdin, outfile }));
    await createOnce(prebundled[name], (file) =>
      writeFile(file, lazyModule(`./${basename(bundleOf(name))}`)),
    );
  }
}
