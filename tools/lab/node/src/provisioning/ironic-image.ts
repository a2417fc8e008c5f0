import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { withoutTmpdir } from '../debian-root';
import type { Run } from '../installer';
import { IRONIC, IRONIC_IMAGE, nodeCache } from '../layout';
import { pythonImage } from '../python-image';

const PACKAGES = [
  'busybox',
  // Ironic runs these to convert images, and to make config drives and boot CDs.
  'qemu-utils',
  'genisoimage',
  'xorriso',
  'isolinux',
  'syslinux-common',
  'mtools',
  'dosfstools',
  // The guests' disks are made with these.
  'grub-efi-amd64-bin',
  'syslinux',
  'fdisk',
  'e2fsprogs',
];

export const buildIronicImage = pythonImage(IRONIC_IMAGE, IRONIC, PACKAGES);

/** The image's programs, with a folder to work in that is `folder` outside and `/work` to them. */
export interface Tools {
  readonly folder: string;
  readonly run: Run;
}

/** Unpacks the image, so that the host needs none of its programs. */
export async function unpackTools(folder: string, run: Run): Promise<Tools> {
  const root = join(folder, 'tools');
  mkdirSync(join(root, 'work'), { recursive: true });
  await run('tar', '-xf', nodeCache().archiveOf(IRONIC_IMAGE), 'layer.tar');
  await run('tar', '-xf', 'layer.tar', '-C', root);
  return {
    folder: join(root, 'work'),
    // syslinux needs a /proc.
    run: (...command) =>
      withoutTmpdir(run)(
        'unshare',
        '--pid',
        '--fork',
        '--kill-child',
        '--mount-proc',
        `--root=${root}`,
        '--wd=/work',
        ...command,
      ),
  };
}
