import { cpSync, existsSync, readFileSync, rmSync } from 'node:fs';
import type { Run } from './installer';

const HOST_SOURCES = '/etc/apt/sources.list.d/debian.sources';

export const HOST_AUTHORITIES = '/etc/ssl/certs/ca-certificates.crt';

const HOST_FILES = ['/etc/resolv.conf', '/etc/hosts', HOST_AUTHORITIES];

/**
 * Installs Debian 12 in `target`, which is a folder or a tar file. Its mounts are in a namespace of their own, so an
 * interrupted run leaves none on the host.
 */
export function bootstrap(
  target: string,
  packages: readonly string[],
  folder: string,
  run: Run,
): Promise<void> {
  const isBookworm = existsSync(HOST_SOURCES) && readFileSync(HOST_SOURCES, 'utf8').includes('bookworm');
  return run(
    'unshare',
    '--mount',
    'env',
    `TMPDIR=${folder}`,
    'mmdebstrap',
    '--variant=apt',
    '--aptopt=APT::Sandbox::User "root"',
    '--dpkgopt=force-unsafe-io',
    ...packages.map((name) => `--include=${name}`),
    'bookworm',
    target,
    ...(isBookworm ? [HOST_SOURCES] : []),
  );
}

/** For a command that changes its root, where the folder that the host's `TMPDIR` names does not exist. */
export const withoutTmpdir =
  (run: Run): Run =>
  (...command) =>
    run('env', '--unset=TMPDIR', ...command);

/** Runs programs in `root`. */
export const runIn =
  (root: string, run: Run): Run =>
  (...command) =>
    withoutTmpdir(run)('chroot', root, ...command);

/** Gives `root` the host's settings for package indexes during `work`. */
async function withHostSettings(root: string, work: () => Promise<void>): Promise<void> {
  const files = HOST_FILES.filter((path) => existsSync(path));
  for (const file of files) {
    rmSync(root + file, { force: true });
    cpSync(file, root + file, { dereference: true });
  }
  await work();
  for (const file of files) rmSync(root + file);
}

/** Installs a package from PyPI for the root's own Python, which must have pip. */
export const pipInstall = (root: string, run: Run, ...args: string[]): Promise<void> =>
  withHostSettings(root, () =>
    runIn(root, run)('pip3', 'install', '--quiet', '--no-cache-dir', '--break-system-packages', ...args),
  );
