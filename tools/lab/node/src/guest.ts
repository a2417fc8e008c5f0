import { cpSync, mkdirSync, readdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import type { Run } from './installer';
import { writeFiles } from './write-files';

/** In an order in which they load. */
const MODULES = [
  'virtio_ring',
  'virtio',
  'virtio_pci_legacy_dev',
  'virtio_pci_modern_dev',
  'virtio_pci',
  'failover',
  'net_failover',
  'virtio_net',
  'virtio_blk',
  'button',
  'evdev',
];

/** Whoever connects to this port gets a shell. Only the lab's namespaces can reach it. */
export const GUEST_SHELL_PORT = 2323;

const INIT = `#!/bin/busybox sh
/bin/busybox --install -s /bin
mount -t devtmpfs dev /dev; mount -t proc proc /proc; mount -t sysfs sys /sys
for module in ${MODULES.join(' ')}; do insmod /modules/$module.ko; done
ip link set eth0 up
udhcpc -q -i eth0 -s /bin/configure
acpid -c /acpi -l /dev/null -p /acpid.pid
echo "GUEST UP $(ip -o -4 address show eth0)"
exec nc -ll -p ${GUEST_SHELL_PORT} -e sh
`;

const SCRIPTS = {
  init: INIT,
  'bin/configure': '#!/bin/sh\n[ "$1" != bound ] || ip address add "$ip/$mask" dev "$interface"\n',
  'acpi/PWRF/00000080': '#!/bin/sh\npoweroff -f\n',
};

/** Makes `vmlinuz` and `initrd` of a guest that gets its address by DHCP. `packages` has a kernel and busybox. */
export async function buildGuest(output: string, packages: string, run: Run): Promise<void> {
  const root = join(packages, '../guest');
  const files = readdirSync(packages, { recursive: true, encoding: 'utf8' });
  const copy = (matches: (name: string) => boolean, target: string) => {
    const file = files.find((each) => matches(basename(each)) && !each.includes('share/'));
    if (file === undefined) throw new Error(`Debian's packages have nothing for ${target}`);
    cpSync(join(packages, file), target);
  };
  writeFiles(root, SCRIPTS);
  for (const folder of ['dev', 'proc', 'sys']) mkdirSync(join(root, folder));
  for (const module of MODULES) copy((name) => name === `${module}.ko`, join(root, `modules/${module}.ko`));
  copy((name) => name === 'busybox', join(root, 'bin/busybox'));
  copy((name) => name === 'busybox', join(output, 'busybox'));
  copy((name) => name.startsWith('vmlinuz-'), join(output, 'vmlinuz'));
  copy((name) => name === 'ipxe.iso', join(output, 'ipxe.iso'));
  await run(
    'sh',
    '-c',
    'cd "$1" && find . | bin/busybox cpio -o -H newc >"$2"',
    'sh',
    root,
    join(output, 'initrd'),
  );
}
