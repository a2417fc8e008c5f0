import { rename, rm } from 'node:fs/promises';
import { delimiter, dirname, join } from 'node:path';
import { messageOf } from '@plinth/runtime';
import { runToEnd, scratchFolder } from '../supervised';
import { download, type Progress } from './download';
import {
  CONDA_PACKAGES,
  KUBERNETES_VERSION,
  officialReleases,
  type Program,
  PROGRAMS,
  type Release,
  thisPlatform,
} from './releases';
import { cacheFolder, condaCreate, findCondas, findProgram } from './tools';

export type Binaries = (program: Program) => string;

export interface LocateOptions extends Progress {
  readonly env?: NodeJS.ProcessEnv;
  readonly releases?: readonly Release[];
}

/** One way to fill a folder's `bin`. */
type Installer = (prefix: string) => Promise<void>;

const missingFrom = (...folders: (string | undefined)[]) =>
  PROGRAMS.filter((program) => !findProgram(program, folders));

/** Takes each program from KUBEBUILDER_ASSETS or PATH, else from the cache, which it fills on first use. */
export async function locateBinaries(options: LocateOptions): Promise<Binaries> {
  const { env = process.env } = options;
  const given = [env.KUBEBUILDER_ASSETS, ...(env.PATH?.split(delimiter) ?? [])];
  const cache = join(cacheFolder(env), `kubernetes-${KUBERNETES_VERSION}-${thisPlatform()}`);
  const folders = [...given, join(cache, 'bin')];
  if (missingFrom(...folders).length > 0) await install(cache, installers(given, options), options.signal);
  // kubectl works only within one minor version of the server, so the one beside the server is preferred.
  const besideServer = dirname(findProgram('kube-apiserver', folders) ?? '');
  return (program) =>
    findProgram(program, program === 'kubectl' ? [besideServer, ...folders] : folders) ?? program;
}

function installers(path: readonly (string | undefined)[], options: LocateOptions): Installer[] {
  const { say, signal, env, releases = officialReleases(thisPlatform()) } = options;
  const conda = findCondas(path).map((tool): Installer => (prefix) => {
    say(`Installing Kubernetes ${KUBERNETES_VERSION} and etcd with ${tool} (once)`);
    return runToEnd(tool, condaCreate(prefix, CONDA_PACKAGES), { log: `${prefix}.log`, env, signal });
  });
  const official: Installer = async (prefix) => {
    if (releases.length === 0) throw new Error(`Kubernetes publishes no server for ${thisPlatform()}`);
    for (const release of releases) await download(release, join(prefix, 'bin'), options);
  };
  return [...conda, official];
}

/** Installs beside the cache and then renames, so that the cache is whole or absent, also when two labs start at once. */
async function install(
  cache: string,
  ways: readonly Installer[],
  signal: AbortSignal | undefined,
): Promise<void> {
  const failures: string[] = [];
  for (const way of ways) {
    const scratch = scratchFolder(`${cache}.partial-`);
    const prefix = join(scratch.path, 'prefix');
    try {
      await way(prefix);
      const missing = missingFrom(join(prefix, 'bin'));
      if (missing.length > 0) throw new Error(`what was installed lacks ${missing.join(', ')}`);
      // A rename never replaces a folder with content, so another process's whole cache cannot be taken for a damaged one.
      await rename(prefix, cache).catch(async () => {
        if (missingFrom(join(cache, 'bin')).length === 0) return;
        await rm(cache, { recursive: true, force: true });
        await rename(prefix, cache);
      });
      return;
    } catch (error) {
      signal?.throwIfAborted();
      failures.push(messageOf(error));
    } finally {
      await scratch.remove();
    }
  }
  throw new Error(
    `cannot install the lab's programs. Put ${PROGRAMS.join(', ')} on PATH or in KUBEBUILDER_ASSETS.\n${failures.join('\n')}`,
  );
}
