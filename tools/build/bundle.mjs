// Bundles <project>/src/main.ts into dist/<project>/main.js, which runs without node_modules.
// Further arguments name further entry points in the same folder.
import { chmodSync, readFileSync, writeFileSync } from 'node:fs';
import { build } from 'esbuild';

const [project, ...otherEntries] = process.argv.slice(2);
const outfile = `dist/${project}/main.js`;
const manifestOf = (folder) => JSON.parse(readFileSync(`${folder}/package.json`, 'utf8'));
const { version } = manifestOf('.');

const { metafile } = await build({
  entryPoints: ['main', ...otherEntries].map((entry) => `${project}/src/${entry}.ts`),
  outdir: `dist/${project}`,
  bundle: true,
  platform: 'node',
  target: 'node20',
  // ESM output cannot load the dependencies that call require() at run time.
  format: 'cjs',
  define: { PLINTH_VERSION: JSON.stringify(version) },
  banner: { js: '#!/usr/bin/env node' },
  // client-node's dependencies load Node's own punycode, whose deprecation warning would land among the log's JSON.
  alias: { punycode: 'punycode/punycode.js' },
  // Node keeps a script's text in memory, at two bytes a character if one comment has a dash or a curly quote. Names stay.
  minifyWhitespace: true,
  lineLimit: 120,
  metafile: true,
  logLevel: 'warning',
});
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
