import { join } from 'node:path';
import { cacheFolder, KUBERNETES_VERSION } from '@plinth/lab';

/** The node's address, which exists only inside the lab's network namespace. */
export const NODE_ADDRESS = '10.99.0.1';
export const POD_CIDR = '10.244.0.0/24';

/** Debian's Keystone, Placement, MariaDB, memcached, Apache and `openstack` client. */
export const OPENSTACK_IMAGE = 'lab.local/openstack:1';
/** Two consecutive releases, between which both services have migrations. */
export const RELEASES = [
  { image: 'lab.local/openstack:2023.1', keystone: '23.0.2', placement: '9.0.0' },
  { image: 'lab.local/openstack:2023.2', keystone: '24.1.0', placement: '10.0.1' },
] as const;
/** Node's current LTS and a C library, as the base of the apps' images. */
export const NODE_IMAGE = 'lab.local/node:24';
/** Debian with that Node, as the base of a hypervisor's images. */
export const DEBIAN_IMAGE = 'lab.local/debian:12';
export const IRONIC_IMAGE = 'lab.local/ironic:39';
export const SUSHY_TOOLS_IMAGE = 'lab.local/sushy-tools:2';
export const PAUSE_IMAGE = 'lab.local/pause:1';

export const SUSHY_TOOLS = 'sushy-tools==2.2.0';
export const IRONIC = 'ironic==39.0.0';
export const IRONIC_AGENT = 'ironic-python-agent==13.0.0';

/** Of every guest. The CPU is emulated, and each guest's console is kept in a file. */
export const KERNEL_ARGUMENTS = 'console=ttyS0 quiet mitigations=off';

/** The Redfish client that Ironic uses. */
export const SUSHY = 'sushy==5.14.0';

/** Set inside the namespaces. Nothing starts a kubelet without it. */
export const INSIDE = 'PLINTH_LAB_INSIDE';

/** Inside, it holds the id that a process in the namespaces has on the host, for `nsenter`. */
export const HOST_PID = 'PLINTH_LAB_HOST_PID';

/** What is kept between runs. */
export function nodeCache() {
  const root = join(cacheFolder(), `node-${KUBERNETES_VERSION}`);
  return {
    root,
    kubernetes: join(root, 'kubernetes'),
    dns: join(root, 'dns'),
    runtime: join(root, 'runtime'),
    prometheus: join(root, 'prometheus'),
    containerd: join(root, 'containerd'),
    buildah: join(root, 'buildah'),
    guest: join(root, 'guest'),
    sushy: join(root, SUSHY.replace('==', '-')),
    ramdisk: join(root, IRONIC_AGENT.replace('==', '-')),
    debianDisk: join(root, 'debian-disk'),
    busyboxDisk: join(root, 'busybox-disk'),
    releases: join(root, `releases-${RELEASES.map(({ keystone }) => keystone).join('-')}.tar`),
    archiveOf: (image: string) => join(root, `${image.replace(/\W/g, '-')}.tar`),
  };
}

export const promtool = (): string => join(nodeCache().prometheus, 'usr/bin/promtool');
