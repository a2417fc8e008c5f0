import { mkdirSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { withHostSettings } from './debian-root';
import { SYSTEM_PATH, writeImages } from './image';
import type { Run } from './installer';
import { nodeCache, OPENSTACK_IMAGE, RELEASES } from './layout';

const ENVIRONMENT = '/var/lib/openstack';

/** Real counterparts for federation and notifications, which the Debian image does without. */
const EXTRA_PACKAGES = ['libapache2-mod-auth-openidc', 'rabbitmq-server'];

/**
 * The Debian image with each of `RELEASES` from PyPI on top, in a virtual environment. That sees Debian's libraries,
 * which are of the same age: today's from PyPI would not run these releases.
 */
export async function buildReleaseImages(output: string, folder: string, run: Run): Promise<void> {
  const root = join(folder, 'root');
  const extras = join(folder, 'extras');
  mkdirSync(root);
  await run('tar', '-xf', nodeCache().archiveOf(OPENSTACK_IMAGE), 'layer.tar');
  await run('tar', '-xf', 'layer.tar', '-C', root);
  const inRoot = (...command: string[]) => run('chroot', root, ...command);

  await withHostSettings(root, async () => {
    await inRoot('apt-get', 'update', '-qq');
    await inRoot(
      'apt-get',
      'install',
      '-qy',
      '--download-only',
      '--no-install-recommends',
      ...EXTRA_PACKAGES,
    );
    const archives = join(root, 'var/cache/apt/archives');
    for (const file of readdirSync(archives).filter((name) => name.endsWith('.deb')))
      await run('dpkg', '-x', join(archives, file), extras);
    // /lib and /bin are links in the image, and a folder in a layer would hide them.
    await run('tar', '-cf', 'extras.tar', '-C', extras, './usr');
    await inRoot('apt-get', 'install', '-qy', '--no-install-recommends', 'python3-pip');

    for (const { keystone, placement } of RELEASES) {
      await inRoot(
        'python3',
        '-m',
        'venv',
        '--clear',
        '--without-pip',
        '--system-site-packages',
        ENVIRONMENT,
      );
      const wanted = [`keystone==${keystone}`, `openstack-placement==${placement}`];
      await inRoot(`${ENVIRONMENT}/bin/python`, '-m', 'pip', 'install', '--no-cache-dir', ...wanted);
      await run('tar', '-cf', `${keystone}.tar`, '-C', root, `.${ENVIRONMENT}`);
    }
  });
  const images = RELEASES.map(({ image, keystone }) => ({
    name: image,
    command: ['/bin/bash'],
    layers: ['layer.tar', 'extras.tar', `${keystone}.tar`],
    path: `${ENVIRONMENT}/bin:${SYSTEM_PATH}`,
  }));
  await writeImages(folder, images, output);
}
