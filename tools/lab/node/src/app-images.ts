import { existsSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { type Lab, runToEnd } from '@plinth/lab';
import { chartImageOf } from './hypervisor-images';
import { NODE_IMAGE, nodeCache } from './layout';
import { ctr } from './node';

const plainApps = () => readdirSync('apps').filter((name) => !existsSync(`apps/${name}/Containerfile`));

/** Builds each app's image from the Containerfile, on the lab's own base, and gives it to the node under the chart's name. */
export async function buildAppImages({ folder }: Lab, apps = plainApps()): Promise<string[]> {
  const storage = join(folder, 'buildah');
  const buildah = (...args: string[]) =>
    runToEnd('buildah', ['--storage-driver=vfs', `--root=${storage}`, `--runroot=${storage}/run`, ...args], {
      log: join(folder, 'buildah.log'),
      env: process.env,
    });

  await buildah('pull', `docker-archive:${nodeCache().archiveOf(NODE_IMAGE)}`);
  const images: string[] = [];
  for (const app of apps) {
    const image = chartImageOf(app);
    const [, version = ''] = image.split(':');
    const archive = join(folder, 'image.tar');
    const buildArguments = [
      `BASE=${NODE_IMAGE}`,
      `APP=${app}`,
      `FOLDER=${app === 'cli' ? 'tools' : 'apps'}`,
      `VERSION=${version}`,
    ].map((pair) => `--build-arg=${pair}`);
    await buildah('build', '--isolation=chroot', '--pull-never', ...buildArguments, `--tag=${image}`, '.');
    await buildah('push', image, `docker-archive:${archive}:${image}`);
    await ctr('images', 'import', archive);
    rmSync(archive);
    images.push(image);
  }
  return images;
}
