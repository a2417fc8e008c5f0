import { createHash } from 'node:crypto';
import { cpSync, mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { isRecord } from '@plinth/api-kubernetes';
import { buildOnDebian } from './buildah';
import { writeImages } from './image';
import { DEBIAN_IMAGE, NODE_IMAGE, nodeCache } from './layout';
import type { Run } from './installer';

const CONTAINERFILE = 'apps/vino-agent/Containerfile';

/** What each of the Containerfile's targets copies. */
const INPUTS = { libvirt: 'apps/vino-agent/libvirt', agent: 'dist/apps/vino-agent' };

export type Target = keyof typeof INPUTS;

export const TARGETS: readonly Target[] = ['libvirt', 'agent'];

/** The name that the chart gives an image by default. */
export function chartImageOf(name: string): string {
  const manifest: unknown = JSON.parse(readFileSync('package.json', 'utf8'));
  return `localhost/plinth/${name}:${isRecord(manifest) ? String(manifest.version) : ''}`;
}

/** Where the image of today's sources is, or will be. */
export function hypervisorArchiveOf(target: Target): string {
  const hash = createHash('sha256').update(chartImageOf(target)).update(readFileSync(CONTAINERFILE));
  for (const file of readdirSync(INPUTS[target]).sort())
    hash.update(readFileSync(join(INPUTS[target], file)));
  return join(nodeCache().root, `vino-${target}-${hash.digest('hex').slice(0, 12)}.tar`);
}

/** Debian with the lab's Node, in place of the Containerfile's public bases. `layer.tar` is Debian's root. */
export async function buildDebianImage(output: string, folder: string, run: Run): Promise<void> {
  mkdirSync(join(folder, 'node'));
  await run('tar', '-xf', nodeCache().archiveOf(NODE_IMAGE), '-C', 'node', 'layer.tar');
  await run('tar', '-xf', 'node/layer.tar', '-C', 'node', './usr/local');
  // Under /opt, so that Debian's programs do not pick up the libraries that come with Node.
  cpSync(join(folder, 'node/usr/local'), join(folder, 'root/opt/node'), {
    recursive: true,
    verbatimSymlinks: true,
  });
  await run('tar', '-cf', 'node.tar', '-C', 'root', './opt');
  const path = '/opt/node/bin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin';
  await writeImages(
    folder,
    [{ name: DEBIAN_IMAGE, command: ['sh'], layers: ['layer.tar', 'node.tar'], path }],
    output,
  );
}

export const buildHypervisorImage = (target: Target, output: string, run: Run): Promise<void> =>
  buildOnDebian(
    {
      image: chartImageOf(`vino-${target}`),
      archivePrefix: `vino-${target}-`,
      args: [
        `--build-arg=LIBVIRT_BASE=${DEBIAN_IMAGE}`,
        `--file=${resolve(CONTAINERFILE)}`,
        `--target=${target}`,
        resolve(),
      ],
    },
    output,
    run,
  );
