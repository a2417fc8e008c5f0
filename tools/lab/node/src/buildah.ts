import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Run } from './installer';
import { DEBIAN_IMAGE, nodeCache } from './layout';

export interface Build {
  readonly image: string;
  /** The cache's archives whose names start so are of earlier sources, and are removed. */
  readonly archivePrefix: string;
  /** For `buildah build`, ending with the context. */
  readonly args: readonly string[];
}

/** Builds a shipped Containerfile on the lab's Debian. Its layers are kept, so a late change installs no package again. */
export async function buildOnDebian(
  { image, archivePrefix, args }: Build,
  output: string,
  run: Run,
): Promise<void> {
  const cache = nodeCache();
  const storage = ['--storage-driver=overlay', `--root=${cache.buildah}`, `--runroot=${cache.buildah}/run`];
  const buildah = (...rest: string[]) => run('unshare', '--mount', 'buildah', ...storage, ...rest);
  await buildah('pull', `docker-archive:${cache.archiveOf(DEBIAN_IMAGE)}`);
  await buildah(
    'build',
    '--isolation=chroot',
    '--pull-never',
    '--layers',
    `--build-arg=BASE=${DEBIAN_IMAGE}`,
    `--tag=${image}`,
    ...args,
  );
  await buildah('push', image, `docker-archive:${output}:${image}`);
  for (const old of readdirSync(cache.root).filter((name) => name.startsWith(archivePrefix)))
    rmSync(join(cache.root, old));
}
