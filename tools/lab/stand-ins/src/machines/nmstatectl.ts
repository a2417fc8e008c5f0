import { execFile } from 'node:child_process';
import { existsSync, mkdtempSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { cacheFolder, findProgram, runToEnd, scratchFolder } from '@plinth/lab';

const VERSION = '2.2.62';

const prefix = () => join(cacheFolder(), `nmstatectl-${VERSION}`);

/** The real nmstate, if it has been installed. */
export const nmstatectlPath = (): string | undefined => findProgram('nmstatectl', [join(prefix(), 'bin')]);

/** Builds it into the cache, in about two minutes of CPU. False if there is no cargo to do that with. */
export async function installNmstatectl(say: (message: string) => void): Promise<boolean> {
  if (nmstatectlPath()) return true;
  const cargo = findProgram('cargo', process.env.PATH?.split(delimiter) ?? []);
  if (!cargo) return false;
  say(`Building nmstatectl ${VERSION} (once)`);
  const scratch = scratchFolder(`${prefix()}.partial-`);
  const root = join(scratch.path, 'prefix');
  try {
    await runToEnd(cargo, ['install', '--locked', '--debug', '--root', root, `nmstatectl@${VERSION}`], {
      log: `${root}.log`,
      env: { ...process.env, CARGO_PROFILE_DEV_DEBUG: '0' },
    });
    if (!existsSync(prefix())) renameSync(root, prefix());
    return true;
  } finally {
    await scratch.remove();
  }
}

/** Why nmstate would refuse to take a node from `current` to `desired`, if it would. It touches no interface. */
export function nmstateRefusal(
  nmstatectl: string,
  desired: object,
  current: object,
): Promise<string | undefined> {
  const folder = mkdtempSync(join(tmpdir(), 'plinth-nmstate-'));
  for (const [name, state] of Object.entries({ desired, current }))
    writeFileSync(join(folder, name), JSON.stringify(state));
  return new Promise((resolve) =>
    execFile(
      nmstatectl,
      ['-q', 'validate', '-c', 'current', 'desired'],
      { cwd: folder },
      (error, _stdout, stderr) => {
        rmSync(folder, { recursive: true });
        resolve(error ? stderr.trim() || error.message : undefined);
      },
    ),
  );
}
