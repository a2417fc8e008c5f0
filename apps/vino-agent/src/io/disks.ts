import { statSync } from 'node:fs';
import { chmod, rename } from 'node:fs/promises';
import { isRecord } from '@plinth/api-kubernetes';
import type { DiskFile } from '../plan/state';
import { run } from './run';

const GIB = 2 ** 30;

const allocationOf = ({ sparse }: DiskFile) => `preallocation=${sparse ? 'off' : 'falloc'}`;

/** An empty file counts as absent. The disk is made under another name first, so that half a disk is never taken for a whole one. */
export async function createDiskIfAbsent(disk: DiskFile): Promise<void> {
  const { file, format, sizeGiB } = disk;
  if (statSync(file, { throwIfNoEntry: false })?.size) return;
  const partial = `${file}.partial`;
  await run('qemu-img', 'create', '-f', format, '-o', allocationOf(disk), partial, `${sizeGiB}G`);
  await chmod(partial, 0o600);
  await rename(partial, file);
}

/** Only while the VM is off. A disk that is large enough stays as it is. */
export async function growDisk(disk: DiskFile): Promise<void> {
  const { file, format, sizeGiB } = disk;
  const info: unknown = JSON.parse(await run('qemu-img', 'info', '--output=json', '-f', format, file));
  if (isRecord(info) && Number(info['virtual-size']) < sizeGiB * GIB)
    await run('qemu-img', 'resize', '-f', format, `--${allocationOf(disk)}`, file, `${sizeGiB}G`);
}
