// Jest loads every module anew for each test file, and these packages have some 1,500 between them.
// As one file each, they load in a tenth of the time.
import { rename } from 'node:fs/promises';
import { join } from 'node:path';
import { build } from 'esbuild';

const USED = { '@kubernetes/client-node': '{ KubeConfig }', typebox: '*', 'typebox/value': '{ Default }', '@marcbachmann/cel-js': '*' };

const fileOf = (name) =>
  join(import.meta.dirname, '../../node_modules/.cache/plinth', `${name.replace(/\W/g, '')}.cjs`);

export const prebundled = Object.fromEntries(Object.keys(USED).map((name) => [`^${name}$`, fileOf(name)]));

export default async function prebundle() {
  for (const [name, exports] of Object.entries(USED)) {
    // Aside first, as another run may be reading it.
    const outfile = `${fileOf(name)}.${process.pid}`;
    await build({
      stdin: { contents: `export ${exports} from '${name}';`, resolveDir: import.meta.dirname },
      outfile,
      bundle: true,
      platform: 'node',
      format: 'cjs',
      logLevel: 'warning',
    });
    await rename(outfile, fileOf(name));
  }
}
