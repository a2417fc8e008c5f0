import { createHash } from 'node:crypto';
import {
  cpSync,
  createReadStream,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { condaCreate, condaTool, findCondas, KUBERNETES_VERSION, runToEnd, scratchFolder } from '@plinth/lab';
import { installCloudInit } from '@plinth/lab-machines';
import { create } from 'tar';
import { NODE_IMAGE, nodeCache, OPENSTACK_IMAGE, PAUSE_IMAGE } from './layout';
import type { Host } from './preflight';

const RUNTIME_PACKAGES = ['containerd', 'runc', 'containernetworking-plugins'];

const IMAGE_PACKAGES = [
  ...['keystone', 'python3-placement', 'placement-common', 'apache2', 'libapache2-mod-wsgi-py3'],
  ...['python3-pymysql', 'python3-pymemcache', 'python3-memcache', 'mariadb-server', 'memcached'],
  ...['python3-openstackclient', 'python3-osc-placement'],
];

const HOST_SOURCES = '/etc/apt/sources.list.d/debian.sources';

type Run = (program: string, ...args: string[]) => Promise<void>;

export interface InstallOptions {
  readonly host: Host;
  /** System packages, for which consent has been given. */
  readonly packages: readonly string[];
  readonly say: (message: string) => void;
  readonly signal: AbortSignal;
}

/** Fills the cache with whatever it lacks. Each part is made aside and then renamed, so it is whole or absent. */
export async function install({ host, packages, say, signal }: InstallOptions): Promise<void> {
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
    await wrapLayer(folder, PAUSE_IMAGE, ['/pause/sleep', '2147483647'], output);
  });
  await ensure(
    cache.archiveOf(NODE_IMAGE),
    "Building the base of the apps' images",
    async (output, folder, run) => {
      const [root, prefix] = [join(folder, 'root'), join(folder, 'node')];
      await unpack(['libc6'], root, folder, run);
      await run(conda, ...condaCreate(prefix, ['nodejs=24']));
      const libraries = readdirSync(join(prefix, 'lib')).filter((name) => name.includes('.so'));
      for (const path of ['bin/node', ...libraries.map((name) => `lib/${name}`)])
        cpSync(join(prefix, path), join(root, 'usr/local', path), { verbatimSymlinks: true });
      await create({ file: join(folder, 'layer.tar'), cwd: root }, ['.']);
      await wrapLayer(folder, NODE_IMAGE, ['node'], output);
    },
  );
  await ensure(
    cache.archiveOf(OPENSTACK_IMAGE),
    'Building the OpenStack image, which takes a few minutes',
    async (output, folder, run) => {
      const isBookworm = existsSync(HOST_SOURCES) && readFileSync(HOST_SOURCES, 'utf8').includes('bookworm');
      await run(
        'mmdebstrap',
        '--variant=apt',
        `--include=${IMAGE_PACKAGES.join(',')}`,
        'bookworm',
        'layer.tar',
        ...(isBookworm ? [HOST_SOURCES] : []),
      );
      await wrapLayer(folder, OPENSTACK_IMAGE, ['/bin/bash'], output);
    },
  );
}

/** Makes an image archive, as `ctr images import` reads it, of the folder's `layer.tar`. */
async function wrapLayer(
  folder: string,
  image: string,
  command: readonly string[],
  output: string,
): Promise<void> {
  const hash = createHash('sha256');
  await pipeline(createReadStream(join(folder, 'layer.tar')), hash);
  const config = {
    architecture: process.arch === 'x64' ? 'amd64' : process.arch,
    os: 'linux',
    config: { Cmd: command, Env: ['PATH=/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin'] },
    rootfs: { type: 'layers', diff_ids: [`sha256:${hash.digest('hex')}`] },
  };
  writeFileSync(join(folder, 'config.json'), JSON.stringify(config));
  writeFileSync(
    join(folder, 'manifest.json'),
    JSON.stringify([{ Config: 'config.json', RepoTags: [image], Layers: ['layer.tar'] }]),
  );
  await create({ file: output, cwd: folder }, ['layer.tar', 'config.json', 'manifest.json']);
}
