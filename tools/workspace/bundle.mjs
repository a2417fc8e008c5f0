// Bundles <project>/src/main.ts into dist/<project>/main.js, which runs without node_modules.
import { chmodSync, readFileSync, writeFileSync } from 'node:fs';
import { build } from 'esbuild';

const [project] = process.argv.slice(2);
const manifestOf = (folder) => JSON.parse(readFileSync(`${folder}/package.json`, 'utf8'));
const { version } = manifestOf('.');

// V8 would let a controller's heap grow to several times what is alive in it. A small one costs about a fifth more CPU.
const heapFlags = [
  ...(project.startsWith('apps/') ? ['--heap-growing-percent=25'] : []),
  // vino-bmh stays within its memory without this.
  ...(/^apps\/(?!vino-bmh)/.test(project) ? ['--semi-space-growth-factor=1'] : []),
];
const preamble = [
  '#!/usr/bin/env node',
  // On Node 22 and later, client-node's dependencies would put a warning among the JSON lines of the log.
  'process.noDeprecation = true;',
  ...heapFlags.map((flag) => `require('node:v8').setFlagsFromString('${flag}');`),
];

const { metafile } = await build({
  entryPoints: [`${project}/src/main.ts`],
  outfile: `dist/${project}/main.js`,
  bundle: true,
  platform: 'node',
  target: 'node20',
  // ESM output cannot load the dependencies that call require() at run time.
  format: 'cjs',
  define: { PLINTH_VERSION: JSON.stringify(version) },
  banner: { js: preamble.join('\n') },
  metafile: true,
  logLevel: 'warning',
});
chmodSync(`dist/${project}/main.js`, 0o755);
// Keeps the bundle CommonJS wherever the folder is copied to.
writeFileSync(`dist/${project}/package.json`, '{ "type": "commonjs" }\n');

// A scanner cannot see into a bundle, so the packages in it are listed beside it, in CycloneDX.
const folders = Object.entries(metafile.outputs[`dist/${project}/main.js`].inputs)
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
