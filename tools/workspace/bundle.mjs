// Bundles <project>/src/main.ts into dist/<project>/main.js, which runs without node_modules.
import { readFileSync, writeFileSync } from 'node:fs';
import { build } from 'esbuild';

const [project] = process.argv.slice(2);
const { version } = JSON.parse(readFileSync('package.json', 'utf8'));

await build({
  entryPoints: [`${project}/src/main.ts`],
  outfile: `dist/${project}/main.js`,
  bundle: true,
  platform: 'node',
  target: 'node20',
  // ESM output cannot load the dependencies that call require() at run time.
  format: 'cjs',
  define: { PLINTH_VERSION: JSON.stringify(version) },
  logLevel: 'warning',
});
// Keeps the bundle CommonJS wherever the folder is copied to.
writeFileSync(`dist/${project}/package.json`, '{ "type": "commonjs" }\n');
