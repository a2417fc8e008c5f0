import { accessSync, constants, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';

/** The first executable file of that name in `folders`. */
export function findProgram(program: string, folders: readonly (string | undefined)[]): string | undefined {
  return folders
    .flatMap((folder) => (folder ? resolve(folder, program) : []))
    .find((path) => {
      try {
        accessSync(path, constants.X_OK);
        return statSync(path).isFile();
      } catch {
        return false;
      }
    });
}

export const cacheFolder = (env: NodeJS.ProcessEnv = process.env): string =>
  env.PLINTH_CACHE || join(env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'plinth');

export const findCondas = (folders: readonly (string | undefined)[]): string[] =>
  ['micromamba', 'mamba', 'conda'].flatMap((tool) => findProgram(tool, folders) ?? []);

/** The arguments, the same for all three, that install `packages` into a new `prefix`. */
export const condaCreate = (prefix: string, packages: readonly string[]): string[] => [
  'create',
  '--yes',
  '--quiet',
  '--prefix',
  prefix,
  '--override-channels',
  '--channel',
  'conda-forge',
  ...packages,
];
