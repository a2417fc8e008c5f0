import { existsSync } from 'node:fs';
import { rename } from 'node:fs/promises';
import { delimiter, join } from 'node:path';
import { runToEnd, scratchFolder } from '../supervised';
import type { Progress } from './download';
import { cacheFolder, condaCreate, findCondas, findProgram } from './tools';

/** The conda-forge package of each program, at the version that has been run. */
const PACKAGES = {
  helm: 'kubernetes-helm=4.2.0',
  node: 'nodejs=24.16.0',
  actionlint: 'actionlint=1.7.12',
};

/** The path of a program from conda-forge, which is installed into the cache on first use. */
export async function condaTool(
  program: keyof typeof PACKAGES,
  { say, signal }: Progress = { say: console.error },
): Promise<string> {
  const prefix = join(cacheFolder(), PACKAGES[program].replace('=', '-'));
  const path = join(prefix, 'bin', program);
  if (existsSync(path)) return path;
  const folders = process.env.PATH?.split(delimiter) ?? [];
  const [conda] = findCondas(folders);
  const own = findProgram(program, folders);
  if (conda === undefined && own !== undefined) return own;
  if (conda === undefined)
    throw new Error(`${program} is needed; put it on PATH, or micromamba, mamba or conda to install it`);

  say(`Installing ${PACKAGES[program]} (once)`);
  const scratch = scratchFolder(`${prefix}.partial-`);
  const partial = join(scratch.path, 'prefix');
  try {
    await runToEnd(conda, condaCreate(partial, [PACKAGES[program]]), {
      log: `${partial}.log`,
      env: process.env,
      signal,
    });
    await rename(partial, prefix).catch((error: unknown) => {
      if (!existsSync(path)) throw error;
    });
    return path;
  } finally {
    await scratch.remove();
  }
}
