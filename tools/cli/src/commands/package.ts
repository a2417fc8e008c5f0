// The commands that make the installed package do the main job, with no checkout.
import { spawn } from 'node:child_process';
import { existsSync } from 'node:fs';
import { constants } from 'node:os';
import { join } from 'node:path';
import { toCrd } from '@plinth/api-schema';
import { PRODUCTS } from '../apps';
import { CommandError } from '../errors';
import { toYaml } from '../output/print';

const LAB = 'dist/tools/lab/start/main.js';

export function crds(app: string | undefined, { optional = false }): number {
  const products = PRODUCTS.filter((product) => app === undefined || product.app.name === app);
  const resources = products.flatMap((product) =>
    optional ? (product.optionalResources ?? []) : product.resources,
  );
  if (resources.length === 0) throw new CommandError(`${app ?? ''} has no optional CRD`);
  process.stdout.write(toYaml(resources.map(toCrd)));
  return 0;
}

/** Runs what `npm start` runs, from the package that this file is in. */
export function lab(args: readonly string[]): Promise<number> {
  const root = join(__dirname, '../../..');
  if (!existsSync(join(root, LAB)))
    throw new CommandError(`the lab needs the whole package, and ${join(root, LAB)} is missing`);
  const child = spawn(process.execPath, [LAB, ...args], { cwd: root, stdio: 'inherit' });
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) process.on(signal, () => child.kill(signal));
  return new Promise((resolve) =>
    child.once('exit', (code, signal) => resolve(code ?? 128 + (signal ? constants.signals[signal] : 0))),
  );
}
