import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, renameSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { condaCreate, condaTool, findCondas, KUBERNETES_VERSION, runToEnd, scratchFolder } from '@plinth/lab';
import { installCloudInit } from '@plinth/lab-stand-ins';
import { create } from 'tar';
import { buildGuest } from './guest';
import { buildDebianImage, buildHypervisorImage, hypervisorArchiveOf, TARGETS } from './hypervisor-images';
import { writeImages } from './image';
import { DEBIAN_IMAGE, NODE_IMAGE, nodeCache, OPENSTACK_IMAGE, PAUSE_IMAGE, SUSHY } from './layout';
import type { Host } from './preflight';
import { buildReleaseImages, type Run } from './release-images';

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
  'python3-openstackclient',
  'python3-osc-placement',
];

const HOST_SOURCES = '/etc/apt/sources.list.d/debian.sources';

/** Makes `layer.tar`. Its mounts are in a namespace of their own, so an interrupted run leaves none on the host. */
function bootstrap(packages: readonly string[], folder: string, run: Run): Promise<void> {
  const isBookworm = existsSync(HOST_SOURCES) && readFileSync(HOST_SOURCES, 'utf8').includes('bookworm');
  return run(
    'unshare',
    '--mount',
    'env',
    `TMPDIR=${folder}`,
    'mmdebstrap',
    '--variant=apt',
    '--aptopt=APT::Sandbox::User "root"',
    '--dpkgopt=force-unsafe-io',
    ...packages.map((name) => `--include=${name}`),
    'bookworm',
    'layer.tar',
    ...(isBookworm ? [HOST_SOURCES] : []),
  );
}

export interface InstallOptions {
  readonly host: Host;
  /** System packages, for which consent has been given. */
  readonly packages: readonly string[];
  /** Also the images of two consecutive releases. */
  readonly withReleases?: boolean;
  /** Also the images of a hypervisor, a guest and a Redfish client. */
  readonly withVms?: boolean;
  readonly say: (message: string) => void;
  readonly signal: AbortSignal;
}

/** Fills the cache with whatever it lacks. Each part is made aside and then renamed, so it is whole or absent. */
export async function install({
  host,
  packages,
  withReleases,
  withVms,
  say,
  signal,
}: InstallOptions): Promise<void> {
  const cache = nodeCache();
  const env = { ...process.env, PATH: host.path.join(':'), DEBIAN_FRONTEND: 'noninteractive' };
  const [conda = 'micromamba'] = findCondas(host.path);
  let updated = false;

  async function inScratch(what: string, work: (folder: string, run: Run) => Promise<void>): Promise<void> {
    say(what);
    const scratch = scratchFolder(join(cache.root, 'partial-'));
    const options = { log: join(scratch.path, 'log'), cwd: scratch.path, env, signal };
    await work(scratch.path, (program, ...args) => runToEnd(program, args, options)).finally(() =>
      scratch.remove(),
    );
  }
  async function ensure(
    target: string,
    what: string,
    make: (output: string, folder: string, run: Run) => Promise<void>,
  ) {
    if (existsSync(target)) return;
    await inScratch(`${what} (once)`, async (folder, run) => {
      await make(join(folder, 'output'), folder, run);
      renameSync(join(folder, 'output'), target);
    });
  }
  async function apt(run: Run, ...args: string[]): Promise<void> {
    if (!updated) await run('apt-get', 'update', '-qq');
    updated = true;
    await run('apt-get', ...args);
  }
  /** Unpacked and not installed, so that no service starts on the host. */
  async function unpack(names: readonly string[], output: string, folder: string, run: Run): Promise<void> {
    await apt(run, 'download', ...names);
    for (const file of readdirSync(folder)) if (file.endsWith('.deb')) await run('dpkg', '-x', file, output);
  }

  if (packages.length > 0)
    await inScratch(`Installing ${packages.join(' ')}`, (_folder, run) =>
      apt(run, 'install', '-qy', ...packages),
    );
  // Tests in the namespaces could not fetch these.
  await installCloudInit(signal);
  for (const tool of ['helm', 'actionlint'] as const) await condaTool(tool, { say, signal });
  await ensure(cache.prometheus, 'Unpacking promtool', (output, folder, run) =>
    unpack(['prometheus'], output, folder, run),
  );
  await ensure(cache.kubernetes, 'Installing the kubelet', (output, _folder, run) =>
    run(
      conda,
      ...condaCreate(output, [
        `kubernetes-server=${KUBERNETES_VERSION}`,
        `kubernetes-node=${KUBERNETES_VERSION}`,
      ]),
    ),
  );
  await ensure(cache.dns, 'Installing CoreDNS', (output, _folder, run) =>
    run(conda, ...condaCreate(output, ['coredns'])),
  );
  await ensure(cache.runtime, 'Unpacking containerd', (output, folder, run) =>
    unpack(RUNTIME_PACKAGES, output, folder, run),
  );
  await ensure(cache.archiveOf(PAUSE_IMAGE), 'Building the pause image', async (output, folder, run) => {
    const root = join(folder, 'root');
    await unpack(['busybox-static'], root, folder, run);
    const busybox = ['/usr/bin/busybox', '/bin/busybox'].find((path) => existsSync(root + path)) ?? '';
    mkdirSync(join(root, 'pause'));
    symlinkSync(busybox, join(root, 'pause/sleep'));
    await create({ file: join(folder, 'layer.tar'), cwd: root }, ['.']);
    await writeImages(folder, [{ name: PAUSE_IMAGE, command: ['/pause/sleep', '2147483647'] }], output);
  });
  await ensure(
    cache.archiveOf(NODE_IMAGE),
    "Building the base of the apps' images",
    async (output, folder, run) => {
      const root = join(folder, 'root');
      const prefix = join(folder, 'node');
      await unpack(['libc6'], root, folder, run);
      await run(conda, ...condaCreate(prefix, ['nodejs=24']));
      const libraries = readdirSync(join(prefix, 'lib')).filter((name) => name.includes('.so'));
      for (const path of ['bin/node', ...libraries.map((name) => `lib/${name}`)])
        cpSync(join(prefix, path), join(root, 'usr/local', path), { verbatimSymlinks: true });
      await create({ file: join(folder, 'layer.tar'), cwd: root }, ['.']);
      await writeImages(folder, [{ name: NODE_IMAGE, command: ['node'] }], output);
    },
  );
  await ensure(
    cache.archiveOf(OPENSTACK_IMAGE),
    'Building the OpenStack image, which takes a few minutes',
    async (output, folder, run) => {
      await bootstrap(IMAGE_PACKAGES, folder, run);
      await writeImages(folder, [{ name: OPENSTACK_IMAGE, command: ['/bin/bash'] }], output);
    },
  );
  if (withReleases)
    await ensure(cache.releases, 'Building the images of two OpenStack releases', buildReleaseImages);
  if (!withVms) return;

  await ensure(
    cache.archiveOf(DEBIAN_IMAGE),
    "Building the base of a hypervisor's images",
    async (output, folder, run) => {
      await bootstrap([], folder, run);
      await buildDebianImage(output, folder, run);
    },
  );
  for (const target of TARGETS)
    await ensure(
      hypervisorArchiveOf(target),
      `Building the ${target} image of a hypervisor`,
      (output, _folder, run) => buildHypervisorImage(target, output, run),
    );
  await ensure(cache.guest, 'Building a small guest', async (output, folder, run) => {
    await apt(run, 'check');
    const depends = execFileSync('apt-cache', ['depends', 'linux-image-cloud-amd64'], { encoding: 'utf8' });
    const [kernel = ''] = /linux-image-\d\S+/.exec(depends) ?? [];
    await unpack([kernel, 'busybox-static', 'ipxe'], join(folder, 'packages'), folder, run);
    await buildGuest(output, join(folder, 'packages'), run);
  });
  await ensure(cache.sushy, 'Installing sushy', (output, _folder, run) =>
    run('python3', '-m', 'pip', 'install', '--quiet', '--target', output, SUSHY),
  );
}
