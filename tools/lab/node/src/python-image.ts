import { join } from 'node:path';
import { bootstrap, pipInstall } from './debian-root';
import { writeImages } from './image';
import type { Make } from './installer';

/** Makes an image of Debian with these `packages`, and with `requirement` from PyPI. */
export const pythonImage =
  (name: string, requirement: string, packages: readonly string[]): Make =>
  async (output, folder, run) => {
    const root = join(folder, 'root');
    await bootstrap(root, ['python3-pip', ...packages], folder, run);
    await pipInstall(root, run, requirement);
    await run('tar', '-cf', 'layer.tar', '-C', root, '.');
    await writeImages(folder, [{ name, command: ['sh'] }], output);
  };
