import type { Installer } from '../installer';
import { IRONIC_IMAGE, nodeCache } from '../layout';
import { buildBusyboxDisk, buildDebianDisk } from './disk-images';
import { buildIronicImage } from './ironic-image';
import { ramdiskBuilder } from './ramdisk';

export async function installProvisioning(installer: Installer): Promise<void> {
  const cache = nodeCache();
  await installer.ensure(cache.archiveOf(IRONIC_IMAGE), "Building Ironic's image", buildIronicImage);
  await installer.ensure(cache.ramdisk, "Building Ironic's ramdisk", ramdiskBuilder(installer));
  await installer.ensure(cache.debianDisk, "Building a Debian guest's disk", buildDebianDisk);
  await installer.ensure(cache.busyboxDisk, "Building a small guest's disk", buildBusyboxDisk);
}
