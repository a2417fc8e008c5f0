import { existsSync } from 'node:fs';
import { mkdir, rename } from 'node:fs/promises';
import { join } from 'node:path';
import { messageOf } from '@plinth/runtime';
import { extract } from 'tar';
import { cacheFolder } from './binaries/tools';
import { runToEnd, scratchFolder } from './supervised';

/** The release whose stored objects every later one must open. */
export const RELEASED_COMMIT = '84be12ba741c15713f30334b6b47b0ba105e64a2';

export interface ReleasedBuild {
  /** Its `deploy` folder, with the CRDs and examples. */
  readonly deploy: string;
  /** For `Lab.startApp`. */
  bundleOf(app: string): string;
}

/** Builds that commit from this repository's history, with its own lockfile, once. It takes a minute or two. */
export async function releasedBuild(signal?: AbortSignal): Promise<ReleasedBuild> {
  const cache = join(cacheFolder(), `release-${RELEASED_COMMIT}`);
  if (!existsSync(cache)) await build(cache, signal);
  return { deploy: join(cache, 'deploy'), bundleOf: (app) => join(cache, 'dist/apps', app, 'main.js') };
}

/** Builds beside the cache and then renames, so that the cache is whole or absent. */
async function build(cache: string, signal: AbortSignal | undefined): Promise<void> {
  const scratch = scratchFolder(`${cache}.partial-`);
  const archive = join(scratch.path, 'source.tar');
  const source = join(scratch.path, 'source');
  const result = join(scratch.path, 'result');
  const log = join(scratch.path, 'log');
  try {
    await runToEnd('git', ['archive', `--output=${archive}`, RELEASED_COMMIT], { log, signal }).catch(
      (cause: unknown) => {
        throw new Error(
          `cannot take commit ${RELEASED_COMMIT} from the history. A shallow clone needs "git fetch --unshallow".\n${messageOf(cause)}`,
          { cause },
        );
      },
    );
    await Promise.all([mkdir(source), mkdir(result)]);
    await extract({ file: archive, cwd: source });
    // Nx's variables would point its build at this workspace.
    const inherited = Object.entries(process.env).filter(([name]) => !name.startsWith('NX_'));
    const env = { ...Object.fromEntries(inherited), NX_DAEMON: 'false' };
    await runToEnd('npm', ['run', 'build'], { cwd: source, env, log, signal });
    for (const folder of ['dist', 'deploy']) await rename(join(source, folder), join(result, folder));
    await rename(result, cache).catch((error: unknown) => {
      // Another process may have been quicker.
      if (!existsSync(cache)) throw error;
    });
  } finally {
    await scratch.remove();
  }
}
