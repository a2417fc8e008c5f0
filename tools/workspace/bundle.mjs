// Bundles <project>/src/main.ts into dist/<project>/main.js, which runs without node_modules.
import { chmodSync, readFileSync, writeFileSync } from 'node:fs';
import { build } from 'esbuild';

const [project] = process.argv.slice(2);
const outfile = `dist/${project}/main.js`;
const manifestOf = (folder) => JSON.parse(readFileSync(`${folder}/package.json`, 'utf8'));
const { version } = manifestOf('.');

// These two compute over thousands of hosts at once. The other apps gain nothing from the optimising compiler.
const OPTIMISED = ['apps/netconfig', 'apps/vino-bmh'];
// These two have the memory to spare for fewer full collections.
const ROOMY = ['apps/keystone', 'apps/placement'];
// V8's defaults suit a browser with cores and memory to spare. docs/performance.md has what each of these is for.
const APP_FLAGS = [
  `--heap-growing-percent=${ROOMY.includes(project) ? 50 : 25}`,
  // Until the runtime's limitYoungGeneration takes over.
  '--semi-space-growth-factor=1',
  '--no-parallel-scavenge',
  OPTIMISED.includes(project) ? '--no-turbo-inlining' : '--no-opt',
];
const isApp = project.startsWith('apps/');
const v8Flags = isApp ? APP_FLAGS : [];
const preamble = [
  '#!/usr/bin/env node',
  // On Node 22 and later, client-node's dependencies would put a warning among the JSON lines of the log.
  'process.noDeprecation = true;',
  ...v8Flags.map((flag) => `require('node:v8').setFlagsFromString('${flag}');`),
];

const { metafile } = await build({
  entryPoints: [`${project}/src/main.ts`],
  outfile,
  bundle: true,
  platform: 'node',
  target: 'node20',
  // ESM output cannot load the dependencies that call require() at run time.
  format: 'cjs',
  define: { PLINTH_VERSION: JSON.stringify(version) },
  banner: { js: preamble.join('\n') },
  // It loads TypeScript, which takes a while, and only the apps run hot.
  plugins: isApp ? [(await import('./shared-shapes.mjs')).sharedShapes] : [],
  metafile: true,
  logLevel: 'warning',
});
// One character beyond ASCII, and V8 keeps the whole source in two bytes for each. esbuild leaves them in comments.
const escaped = (found) =>
  found.length > 1 ? found : `\\u${found.charCodeAt(0).toString(16).padStart(4, '0')}`;
writeFileSync(outfile, readFileSync(outfile, 'utf8').replace(/String\.raw`[^`]*`|[\u0080-\uffff]/g, escaped));
chmodSync(outfile, 0o755);
// Keeps the bundle CommonJS wherever the folder is copied to.
writeFileSync(`dist/${project}/package.json`, '{ "type": "commonjs" }\n');

// A scanner cannot see into a bundle, so the packages in it are listed beside it, in CycloneDX.
const folders = Object.entries(metafile.outputs[outfile].inputs)
  .filter(([, { bytesInOutput }]) => bytesInOutput > 0)
  .flatMap(([path]) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? []);
const components = [...new Set(folders)]
  .sort()
  .map(manifestOf)
  .map(({ name, version, license }) => ({
    type: 'library',
    name,
    version,
    purl: `pkg:npm/${name.replace('@', '%40')}@${version}`,
    licenses: typeof license === 'string' ? [{ expression: license }] : undefined,
  }));
writeFileSync(
  `dist/${project}/bom.cdx.json`,
  `${JSON.stringify({ bomFormat: 'CycloneDX', specVersion: '1.5', version: 1, components }, null, 2)}\n`,
);
