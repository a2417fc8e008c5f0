import { writeFiles } from '../write-files';
import type { Tools } from './ironic-image';

const GRUB_MODULES = ['part_gpt', 'fat', 'iso9660', 'search', 'configfile', 'normal', 'linux', 'boot'];

/** GRUB looks for its menu on every drive, so a disk's has another name than the one that Ironic puts on its CDs. */
export const MENUS = { cd: 'EFI/BOOT/grub.cfg', disk: 'disk.cfg' };

/** Makes the FAT image `esp.img` of the folder `esp`, with a GRUB that UEFI firmware starts. */
export async function makeBootPartition(
  { folder, run }: Tools,
  menu: string,
  sizeMiB: number,
): Promise<void> {
  writeFiles(folder, {
    'built-in.cfg': `search --set=root --file /${menu}\nconfigfile /${menu}\n`,
  });
  await run('mkdir', '-p', 'esp/EFI/BOOT');
  const options = ['--format=x86_64-efi', '--prefix=/', '--config=built-in.cfg'];
  await run('grub-mkimage', ...options, '--output=esp/EFI/BOOT/BOOTX64.EFI', ...GRUB_MODULES);
  await run('mkfs.fat', '-C', 'esp.img', String(sizeMiB * 1024));
  await run('sh', '-c', 'mcopy -s -i esp.img esp/* ::');
}
