import { existsSync, mkdirSync, readdirSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { cacheFolder, findProgram, runToEnd, scratchFolder } from '@plinth/lab';

/**
 * Unpacks Debian's packages into the cache's folder `name`, with those of their dependencies that the host lacks, and
 * resolves to that folder. Nothing is installed, so no service can start. It needs apt and, the first time, a network; it
 * needs no root.
 */
export async function unpackFromDebian(
  name: string,
  packages: readonly string[],
  signal?: AbortSignal,
): Promise<string> {
  const root = join(cacheFolder(), name);
  if (existsSync(root)) return root;
  if (!findProgram('apt-get', ['/usr/bin']))
    throw new Error(`${name} is taken from Debian, and this machine has no apt-get`);
  const scratch = scratchFolder(join(cacheFolder(), 'partial-'));
  const inScratch = (...path: string[]) => join(scratch.path, ...path);
  const run = (program: string, ...args: string[]) =>
    runToEnd(program, args, { log: inScratch('log'), env: process.env, signal });
  const apt = (...args: string[]) =>
    run(
      '/usr/bin/apt-get',
      ...[
        `Dir::State::lists=${inScratch('lists')}`,
        `Dir::Cache=${scratch.path}`,
        'Debug::NoLocking=1',
      ].flatMap((option) => ['-o', option]),
      ...args,
    );
  try {
    for (const folder of ['lists', 'archives']) mkdirSync(inScratch(folder, 'partial'), { recursive: true });
    await apt('update', '-qq');
    await apt('install', '-qy', '--download-only', '--reinstall', '--no-install-recommends', ...packages);
    for (const file of readdirSync(inScratch('archives')))
      if (file.endsWith('.deb')) await run('dpkg', '-x', inScratch('archives', file), inScratch('root'));
    if (!existsSync(root)) renameSync(inScratch('root'), root);
    return root;
  } finally {
    await scratch.remove();
  }
}
