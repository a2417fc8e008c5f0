import { cpSync, mkdirSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { bootstrap, pipInstall, runIn } from '../debian-root';
import type { Installer, Make } from '../installer';
import { IRONIC_AGENT } from '../layout';
import { writeFiles } from '../write-files';
import { makeBootPartition, MENUS } from './boot-partition';
import { unpackTools } from './ironic-image';

/** What the agent runs to inspect, write and wipe a machine. */
const PACKAGES = [
  'python3-pip',
  'busybox',
  'mount',
  'udev',
  'kmod',
  'iproute2',
  'procps',
  'psmisc',
  'file',
  'zstd',
  'lshw',
  'dmidecode',
  'pciutils',
  'ethtool',
  'efibootmgr',
  'qemu-utils',
  'parted',
  'gdisk',
  'fdisk',
  'dosfstools',
  'e2fsprogs',
  'hdparm',
  'mdadm',
];

const MODULES = [
  'virtio_pci',
  'virtio_blk',
  'virtio_net',
  'virtio-rng',
  'efivarfs',
  'vfat',
  'nls_cp437',
  'nls_ascii',
  'button',
  'evdev',
];

/** Every byte is sent and unpacked under emulation at each boot. */
const UNUSED = [
  'var/lib/apt',
  'var/lib/dpkg',
  'var/cache',
  'usr/lib/udev/hwdb.d',
  'usr/lib/udev/hwdb.bin',
  ...['doc', 'man', 'info', 'locale', 'perl5', 'zoneinfo/right'].map((name) => `usr/share/${name}`),
  ...['gconv', 'perl-base'].map((name) => `usr/lib/x86_64-linux-gnu/${name}`),
  'usr/lib/python3/dist-packages/pip',
  'usr/local/lib/python3.11/dist-packages/ironic_python_agent/tests',
];

const FILES = {
  init: `#!/bin/sh
export PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin LANG=C.UTF-8
mount -t proc none /proc && mount -t sysfs none /sys && mount -t devtmpfs none /dev
mkdir /dev/shm
hostname ramdisk
modprobe --all ${MODULES.join(' ')}
[ ! -e /sys/firmware/efi ] || mount -t efivarfs none /sys/firmware/efi/efivars
busybox acpid -c /etc/acpi -l /dev/null
/usr/lib/systemd/systemd-udevd --daemon
# Disks only: udev would rename a NIC while it is being set up.
udevadm trigger --action=add --subsystem-match=block
for link in /sys/class/net/*; do
  ip link set "\${link##*/}" up
  [ ! -e "$link/device" ] || busybox udhcpc -q -i "\${link##*/}" -s /usr/local/sbin/use-lease
done
while true; do ironic-python-agent; done
`,
  'usr/local/sbin/use-lease': `#!/bin/sh
[ "$1" = bound ] || exit 0
ip address add "$ip/$mask" dev "$interface" && ip route add default via "$router"
`,
  // There is no init system to ask.
  'usr/local/sbin/poweroff': '#!/bin/sh\nsync\nbusybox poweroff -f\n',
  'etc/acpi/PWRF/00000080': '#!/bin/sh\npoweroff\n',
  'etc/hosts': '127.0.0.1 localhost ramdisk\n',
  // The agent reads this when it is imported, also at build time.
  'proc/cmdline': '',
};

const IMPORTS = ['cmd.agent', ...['standby', 'image', 'clean', 'deploy'].map((name) => `extensions.${name}`)];

// Ironic would unpack a file that starts as zstd, so an empty archive comes first.
const ARCHIVE =
  'cd / && { busybox cpio -o -H newc </dev/null; find . ! -name initrd | busybox cpio -o -H newc | zstd; } >initrd';

/** Makes `vmlinuz` and `initrd` with ironic-python-agent, and the `esp.img` for Ironic's CDs. */
export const ramdiskBuilder =
  (installer: Installer): Make =>
  async (output, folder, run) => {
    const root = join(folder, 'root');
    const kernel = join(folder, 'kernel');
    const inRoot = runIn(root, run);
    await bootstrap(root, PACKAGES, folder, run);
    await pipInstall(root, run, '--no-compile', IRONIC_AGENT);
    writeFiles(root, FILES);
    // This compiles just the modules that are used, which would be slow under emulation.
    await inRoot('python3', '-c', IMPORTS.map((name) => `import ironic_python_agent.${name}`).join('\n'));
    for (const path of UNUSED) rmSync(join(root, path), { recursive: true, force: true });

    await installer.unpack([await installer.kernelPackage(run)], kernel, folder, run);
    const [version = ''] = readdirSync(join(kernel, 'lib/modules'));
    cpSync(join(kernel, 'lib/modules'), join(root, 'usr/lib/modules'), {
      recursive: true,
      filter: (path) =>
        !path.endsWith('.ko') || /virtio|failover|efivarfs|button|evdev|fs\/(fat|nls|isofs)/.test(path),
    });
    await inRoot('depmod', version);
    await inRoot('sh', '-c', ARCHIVE);

    const tools = await unpackTools(folder, run);
    await makeBootPartition(tools, MENUS.cd, 2);
    mkdirSync(output);
    cpSync(join(root, 'initrd'), join(output, 'initrd'));
    cpSync(join(kernel, `boot/vmlinuz-${version}`), join(output, 'vmlinuz'));
    cpSync(join(tools.folder, 'esp.img'), join(output, 'esp.img'));
  };
