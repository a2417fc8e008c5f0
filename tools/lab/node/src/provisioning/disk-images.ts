import { createHash } from 'node:crypto';
import { cpSync, existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { bootstrap } from '../debian-root';
import type { Make } from '../installer';
import { KERNEL_ARGUMENTS, nodeCache } from '../layout';
import { writeFiles } from '../write-files';
import { makeBootPartition, MENUS } from './boot-partition';
import { type Tools, unpackTools } from './ironic-image';

const BOOT_MIB = 48;
const ROOT_MIB = 800;

const DEBIAN_PACKAGES = [
  'linux-image-cloud-amd64',
  'initramfs-tools',
  'zstd',
  'systemd-sysv',
  'dbus',
  'udev',
  'e2fsprogs',
  'cloud-init',
  'ifupdown',
  'iproute2',
  'netbase',
  'openssh-server',
  'sudo',
];

const DEBIAN_FILES = {
  'etc/fstab': 'LABEL=root / ext4 defaults 0 0\n',
  'etc/hostname': 'unnamed\n',
  'etc/machine-id': '',
  'etc/resolv.conf': '',
  // It asks no metadata address, and skips what is slow under emulation.
  'etc/cloud/cloud.cfg.d/99-lab.cfg': `#cloud-config\n${JSON.stringify({
    datasource_list: ['ConfigDrive', 'NoCloud'],
    ssh_genkeytypes: ['ed25519'],
    growpart: { mode: 'off' },
    resize_rootfs: false,
    locale: false,
  })}\n`,
};

/** Makes a disk that BIOS and UEFI both boot, of the kernel in `esp/` and of `root.img` if there is one. */
async function makeDisk(tools: Tools, kernelArguments: string, output: string): Promise<void> {
  const { folder, run } = tools;
  const hasRoot = existsSync(join(folder, 'root.img'));
  writeFiles(folder, {
    [`esp/${MENUS.disk}`]: `linux /vmlinuz ${kernelArguments}\ninitrd /initrd\nboot\n`,
    'esp/syslinux.cfg': `default vmlinuz initrd=initrd ${kernelArguments}\n`,
    partitions: [
      'label: gpt',
      `start=1MiB, size=${BOOT_MIB}MiB, type=uefi, attrs=LegacyBIOSBootable`,
      ...(hasRoot ? [`size=${ROOT_MIB}MiB, type=linux`] : []),
    ].join('\n'),
  });
  await makeBootPartition(tools, MENUS.disk, BOOT_MIB);
  await run('syslinux', '--install', 'esp.img');
  await run('truncate', `--size=${2 + BOOT_MIB + (hasRoot ? ROOT_MIB : 0)}M`, 'disk.raw');
  await run('sh', '-c', 'sfdisk --no-tell-kernel disk.raw <partitions');
  const copy = (file: string, atMiB: number) =>
    run('dd', `if=${file}`, 'of=disk.raw', 'bs=1M', `seek=${atMiB}`, 'conv=notrunc,sparse');
  await copy('/usr/lib/syslinux/mbr/gptmbr.bin', 0);
  await copy('esp.img', 1);
  if (hasRoot) await copy('root.img', 1 + BOOT_MIB);
  await run('qemu-img', 'convert', '-O', 'qcow2', 'disk.raw', 'disk.qcow2');

  const disk = readFileSync(join(folder, 'disk.qcow2'));
  mkdirSync(output);
  writeFileSync(join(output, 'disk.qcow2'), disk);
  writeFileSync(join(output, 'disk.qcow2.md5sum'), `${createHash('md5').update(disk).digest('hex')}\n`);
}

export const buildBusyboxDisk: Make = async (output, folder, run) => {
  const tools = await unpackTools(folder, run);
  for (const file of ['vmlinuz', 'initrd'])
    cpSync(join(nodeCache().guest, file), join(tools.folder, 'esp', file));
  await makeDisk(tools, KERNEL_ARGUMENTS, output);
};

/** Debian with cloud-init and SSH. It names its NICs as systemd does, so none is called `eth0` at first. */
export const buildDebianDisk: Make = async (output, folder, run) => {
  const tools = await unpackTools(folder, run);
  const root = join(tools.folder, 'root');
  await bootstrap(root, DEBIAN_PACKAGES, folder, run);
  writeFiles(root, DEBIAN_FILES);
  cpSync(join(root, 'vmlinuz'), join(tools.folder, 'esp/vmlinuz'), { dereference: true });
  cpSync(join(root, 'initrd.img'), join(tools.folder, 'esp/initrd'), { dereference: true });
  for (const unused of [
    'boot',
    'usr/share/doc',
    'usr/share/locale',
    'etc/systemd/system/timers.target.wants',
  ])
    rmSync(join(root, unused), { recursive: true });
  await tools.run('mkfs.ext4', '-L', 'root', '-d', 'root', 'root.img', `${ROOT_MIB}M`);
  await makeDisk(tools, `${KERNEL_ARGUMENTS} root=LABEL=root`, output);
};
