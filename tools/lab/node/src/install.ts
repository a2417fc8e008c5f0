import { cpSync, existsSync, mkdirSync, readdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { condaCreate, condaTool, findCondas, KUBERNETES_VERSION } from '@plinth/lab';
import { installCloudInit } from '@plinth/lab-stand-ins';
import { create } from 'tar';
import { bootstrap } from './debian-root';
import { buildGuest } from './guest';
import { buildDebianImage, buildHypervisorImage, hypervisorArchiveOf, TARGETS } from './hypervisor-images';
import { writeImages } from './image';
import { Installer, type Make } from './installer';
import {
  DEBIAN_IMAGE,
  EARLIER_RELEASES,
  NEWEST_RELEASE,
  NODE_IMAGE,
  nodeCache,
  OPENSTACK_IMAGE,
  PAUSE_IMAGE,
  RABBITMQ_IMAGE,
  type Release,
  SUSHY,
  SUSHY_TOOLS,
  SUSHY_TOOLS_IMAGE,
  TEMPEST,
  TEMPEST_IMAGE,
} from './layout';
import type { Host } from './preflight';
import { installProvisioning } from './provisioning/install';
import { pythonImage } from './python-image';
import { releaseArchiveOf, releaseImage } from './release-images';

const RUNTIME_PACKAGES = ['containerd', 'runc', 'containernetworking-plugins'];

const IMAGE_PACKAGES = [
  'keystone',
  'python3-placement',
  'placement-common',
  'apache2',
  'libapache2-mod-wsgi-py3',
  'python3-pymysql',
  'python3-pymemcache',
  'python3-memcache',
  'mariadb-server',
  'memcached',
  'slapd',
  'ldap-utils',
  'python3-openstackclient',
  'python3-osc-placement',
];

/**
 * What a lab may need besides its node: the newest OpenStack release, with Debian's servers and clients; the earlier
 * releases, RabbitMQ and Tempest; a hypervisor's images with a small guest and a Redfish client, and on top of those
 * Ironic with the disks that it deploys; and the Redfish service that the original ran.
 */
export type Part = 'openstack' | 'releases' | 'hypervisor' | 'ironic' | 'sushy-tools';

export interface InstallOptions {
  readonly host: Host;
  /** System packages, for which consent has been given. */
  readonly packages: readonly string[];
  readonly parts: readonly Part[];
  readonly say: (message: string) => void;
  readonly signal: AbortSignal;
}

/** Fills the cache with whatever it lacks. */
export async function install({ host, packages, parts, say, signal }: InstallOptions): Promise<void> {
  const installer = new Installer(host, say, signal);
  if (packages.length > 0)
    await installer.inScratch(`Installing ${packages.join(' ')}`, (_folder, run) =>
      installer.apt(run, 'install', '-qy', ...packages),
    );
  // Tests in the namespaces could not fetch these.
  await installCloudInit(signal);
  for (const tool of ['helm', 'actionlint'] as const) await condaTool(tool, { say, signal });
  await installNode(installer, findCondas(host.path)[0] ?? 'micromamba');
  if (parts.includes('openstack')) {
    await installer.ensure(
      nodeCache().archiveOf(OPENSTACK_IMAGE),
      "Building the image of Debian's servers and clients, which takes a few minutes",
      debianImage(OPENSTACK_IMAGE, IMAGE_PACKAGES),
    );
    await installRelease(installer, NEWEST_RELEASE);
  }
  if (parts.includes('releases')) {
    for (const release of EARLIER_RELEASES) await installRelease(installer, release);
    await installer.ensure(
      nodeCache().archiveOf(RABBITMQ_IMAGE),
      "Building RabbitMQ's image",
      debianImage(RABBITMQ_IMAGE, ['rabbitmq-server', 'python3-kombu']),
    );
    await installer.ensure(
      nodeCache().archiveOf(TEMPEST_IMAGE),
      "Building Tempest's image",
      pythonImage(TEMPEST_IMAGE, TEMPEST, []),
    );
  }
  if (parts.includes('hypervisor')) await installHypervisor(installer);
  if (parts.includes('ironic')) await installProvisioning(installer);
  if (parts.includes('sushy-tools'))
    await installer.ensure(
      nodeCache().archiveOf(SUSHY_TOOLS_IMAGE),
      "Building sushy-tools' image",
      pythonImage(SUSHY_TOOLS_IMAGE, SUSHY_TOOLS, ['python3-libvirt']),
    );
}

const debianImage =
  (name: string, packages: readonly string[]): Make =>
  async (output, folder, run) => {
    await bootstrap('layer.tar', packages, folder, run);
    await writeImages(folder, [{ name, command: ['/bin/bash'] }], output);
  };

const installDebianBase = (installer: Installer) =>
  installer.ensure(
    nodeCache().archiveOf(DEBIAN_IMAGE),
    'Building the Debian base of the shipped images',
    async (output, folder, run) => {
      await bootstrap('layer.tar', [], folder, run);
      await buildDebianImage(output, folder, run);
    },
  );

async function installRelease(installer: Installer, release: Release): Promise<void> {
  await installDebianBase(installer);
  await installer.ensure(
    releaseArchiveOf(release),
    `Building the image of OpenStack ${release.name}`,
    releaseImage(release),
  );
}

async function installNode(installer: Installer, conda: string): Promise<void> {
  const cache = nodeCache();
  await installer.ensure(cache.prometheus, 'Unpacking promtool', (output, folder, run) =>
    installer.unpack(['prometheus'], output, folder, run),
  );
  await installer.ensure(cache.kubernetes, 'Installing the kubelet', (output, _folder, run) =>
    run(
      conda,
      ...condaCreate(output, [
        `kubernetes-server=${KUBERNETES_VERSION}`,
        `kubernetes-node=${KUBERNETES_VERSION}`,
      ]),
    ),
  );
  await installer.ensure(cache.dns, 'Installing CoreDNS', (output, _folder, run) =>
    run(conda, ...condaCreate(output, ['coredns'])),
  );
  await installer.ensure(cache.runtime, 'Unpacking containerd', (output, folder, run) =>
    installer.unpack(RUNTIME_PACKAGES, output, folder, run),
  );
  await installer.ensure(
    cache.archiveOf(PAUSE_IMAGE),
    'Building the pause image',
    async (output, folder, run) => {
      const root = join(folder, 'root');
      await installer.unpack(['busybox-static'], root, folder, run);
      const busybox = ['/usr/bin/busybox', '/bin/busybox'].find((path) => existsSync(root + path)) ?? '';
      mkdirSync(join(root, 'pause'));
      symlinkSync(busybox, join(root, 'pause/sleep'));
      await create({ file: join(folder, 'layer.tar'), cwd: root }, ['.']);
      await writeImages(folder, [{ name: PAUSE_IMAGE, command: ['/pause/sleep', '2147483647'] }], output);
    },
  );
  await installer.ensure(
    cache.archiveOf(NODE_IMAGE),
    "Building the base of the apps' images",
    async (output, folder, run) => {
      const root = join(folder, 'root');
      const prefix = join(folder, 'node');
      await installer.unpack(['libc6'], root, folder, run);
      await run(conda, ...condaCreate(prefix, ['nodejs=24']));
      const libraries = readdirSync(join(prefix, 'lib')).filter((name) => name.includes('.so'));
      for (const path of ['bin/node', ...libraries.map((name) => `lib/${name}`)])
        cpSync(join(prefix, path), join(root, 'usr/local', path), { verbatimSymlinks: true });
      await create({ file: join(folder, 'layer.tar'), cwd: root }, ['.']);
      await writeImages(folder, [{ name: NODE_IMAGE, command: ['node'] }], output);
    },
  );
}

async function installHypervisor(installer: Installer): Promise<void> {
  const cache = nodeCache();
  await installDebianBase(installer);
  for (const target of TARGETS)
    await installer.ensure(
      hypervisorArchiveOf(target),
      `Building the ${target} image of a hypervisor`,
      (output, _folder, run) => buildHypervisorImage(target, output, run),
    );
  await installer.ensure(cache.guest, 'Building a small guest', async (output, folder, run) => {
    const kernel = await installer.kernelPackage(run);
    await installer.unpack([kernel, 'busybox-static', 'ipxe'], join(folder, 'packages'), folder, run);
    await buildGuest(output, join(folder, 'packages'), run);
  });
  await installer.ensure(cache.sushy, 'Installing sushy', (output, _folder, run) =>
    run('python3', '-m', 'pip', 'install', '--quiet', '--target', output, SUSHY),
  );
}
