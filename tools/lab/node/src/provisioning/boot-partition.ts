import { writeFiles } from '../write-files';
import type { Tools } from './ironic-image';

const GRUB_MODULES = ['part_gpt', 'fat', 'iso9660', 'search', 'configfile', 'normal', 'linux', 'boot'];

/** Where GRUB looks for its menu, on any drive. Ironic puts one there on the CDs that it makes. */
export const GRUB_MENU = 'EFI/BOOT/grub.cfg';

/** Makes the FAT image `esp.img` of the folder `esp`, with a GRUB that UEFI firmware starts. */
export async function makeBootPartition({ folder, run }: Tools, sizeMiB: number): Promise<void> {
  writeFiles(folder, {
    'built-in.cfg': `search --set=root --file /${GRUB_MENU}\nconfigfile /${GRUB_MENU}\n`,
  });
  await run('mkdir', '-p', 'esp/EFI/BOOT');
  const options = ['--format=x86_64-efi', '--prefix=/', '--config=built-in.cfg'];
  await run('grub-mkimage', ...options, '--output=esp/EFI/BOOT/BOOTX64.EFI', ...GRUB_MODULES);
  await run('mkfs.fat', '-C', 'esp.img', String(sizeMiB * 1024));
  await run('sh', '-c', 'mcopy -s -i esp.img esp/* ::');
}
