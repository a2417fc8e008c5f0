import { join } from 'node:path';
import { cacheFolder, KUBERNETES_VERSION } from '@plinth/lab';

/** The node's address, which exists only inside the lab's network namespace. */
export const NODE_ADDRESS = '10.99.0.1';
export const POD_CIDR = '10.244.0.0/24';

/**
 * Debian's MariaDB, memcached, slapd and clients, and its own Keystone and Placement. The cache knows it by this name,
 * so a change of its packages needs a new tag.
 */
export const OPENSTACK_IMAGE = 'lab.local/openstack:2';

const release = (name: string, keystone: string, placement: string, context = 'deploy/images') => ({
  name,
  image: `lab.local/openstack:${name}`,
  keystone,
  placement,
  /** The folder that has the folder of its requirements. */
  context,
});
export type Release = ReturnType<typeof release>;

/** The first is not published. The upgrade tests start from it, as no schema differs between the other two. */
export const EARLIER_RELEASES = [
  release('2025.2', '28.0.0', '14.0.0', 'tools/lab/node/images'),
  release('2026.1', '29.1.0', '15.0.0'),
];
export const NEWEST_RELEASE = release('2026.2', '30.0.0', '16.0.0');
export const RELEASES = [...EARLIER_RELEASES, NEWEST_RELEASE];
/** Keystone and Placement as they are shipped. Every lab that has `OPENSTACK_IMAGE` has this too. */
export const SERVICE_IMAGE = NEWEST_RELEASE.image;
export const RABBITMQ_IMAGE = 'lab.local/rabbitmq:3';
export const TEMPEST_IMAGE = 'lab.local/tempest:47';
/** Node's current LTS and a C library, as the base of the apps' images. */
export const NODE_IMAGE = 'lab.local/node:24';
/** Debian with that Node, as the base of the images that need Debian's packages. */
export const DEBIAN_IMAGE = 'lab.local/debian:12';
export const IRONIC_IMAGE = 'lab.local/ironic:39';
export const SUSHY_TOOLS_IMAGE = 'lab.local/sushy-tools:2';
export const PAUSE_IMAGE = 'lab.local/pause:1';

export const SUSHY_TOOLS = 'sushy-tools==2.2.0';
export const TEMPEST = 'tempest==47.0.0';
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
    archiveOf: (image: string) => join(root, `${image.replace(/\W/g, '-')}.tar`),
  };
}

export const promtool = (): string => join(nodeCache().prometheus, 'usr/bin/promtool');
