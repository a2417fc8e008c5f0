import { createHash } from 'node:crypto';
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { create } from 'tar';
import { locateBinaries } from './locate';
import { officialReleases, PROGRAMS } from './releases';

let folder, server, releases, requests, said;

function writeProgram(path, script = path) {
  mkdirSync(dirname(join(folder, path)), { recursive: true });
  writeFileSync(join(folder, path), script, { mode: 0o755 });
}

/** Serves archives with the layout of the official ones. Each program's content is its path in the archive. */
beforeEach(async () => {
  [folder, requests, said] = [mkdtempSync(join(tmpdir(), 'plinth-locate-')), [], []];
  const layouts = {
    'etcd.tar.gz': ['etcd-v3-linux/etcd', 'etcd-v3-linux/etcdctl'],
    'server.tar.gz': [
      'kube-apiserver',
      'kube-apiserver.tar',
      'kube-controller-manager',
      'kubectl',
      'kubelet',
    ].map((name) => `kubernetes/server/bin/${name}`),
  };
  server = createServer(({ url }, response) => {
    requests.push(url);
    if (existsSync(join(folder, url))) response.end(readFileSync(join(folder, url)));
    else response.writeHead(404).end();
  });
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  releases = Object.entries(layouts).map(([name, paths]) => {
    paths.forEach((path) => writeProgram(path));
    create({ sync: true, gzip: true, cwd: folder, file: join(folder, name) }, paths);
    const checksum = createHash('sha512')
      .update(readFileSync(join(folder, name)))
      .digest('hex');
    return { url: `http://127.0.0.1:${server.address().port}/${name}`, algorithm: 'sha512', checksum };
  });
});

afterEach(() => {
  server.close().closeAllConnections();
  rmSync(folder, { recursive: true });
});

async function locate(env = {}, options = {}) {
  const given = { PLINTH_CACHE: join(folder, 'cache'), PATH: join(folder, 'path'), ...env };
  const binaries = await locateBinaries({ env: given, releases, say: (line) => said.push(line), ...options });
  return PROGRAMS.map((program) => readFileSync(binaries(program), 'utf8').trim());
}

const DOWNLOADED = [
  'etcd-v3-linux/etcd',
  ...PROGRAMS.slice(1).map((name) => `kubernetes/server/bin/${name}`),
];

test('KUBEBUILDER_ASSETS comes before PATH, and nothing is installed when they suffice', async () => {
  for (const path of [
    'assets/etcd',
    'assets/kube-apiserver',
    'assets/kubectl',
    'path/etcd',
    'path/kube-controller-manager',
  ])
    writeProgram(path);
  expect(await locate({ KUBEBUILDER_ASSETS: join(folder, 'assets') })).toEqual([
    'assets/etcd',
    'assets/kube-apiserver',
    'path/kube-controller-manager',
    'assets/kubectl',
  ]);
  expect([requests, existsSync(join(folder, 'cache'))]).toEqual([[], false]);
});

test('with no package manager the releases are downloaded once, with progress, and only the programs are kept', async () => {
  writeProgram('path/kubectl');
  expect(await locate()).toEqual(DOWNLOADED);
  expect(await locate()).toEqual(DOWNLOADED);
  expect(requests).toEqual(['/etcd.tar.gz', '/server.tar.gz']);
  expect(said).toEqual(expect.arrayContaining([`Downloading ${releases[1].url}`, '  100% of 1 MiB']));
  const [cache, ...leftovers] = readdirSync(join(folder, 'cache'));
  expect([readdirSync(join(folder, 'cache', cache, 'bin')), leftovers]).toEqual([[...PROGRAMS], []]);
});

test('two labs that install at once both succeed', async () => {
  expect(await Promise.all([locate(), locate()])).toEqual([DOWNLOADED, DOWNLOADED]);
});

test.each([
  [
    'does not match its checksum',
    () => writeFileSync(join(folder, 'server.tar.gz'), 'tampered'),
    /server.tar.gz has the sha512 checksum \w+, not the pinned/,
  ],
  ['is missing', () => rmSync(join(folder, 'server.tar.gz')), /cannot download .*server.tar.gz: HTTP 404/],
  ['lacks a program', () => releases.shift(), /lacks etcd/],
])('an archive that %s is an error, and leaves nothing in the cache', async (_name, spoil, message) => {
  spoil();
  await expect(locate()).rejects.toThrow(message);
  expect(readdirSync(join(folder, 'cache'))).toEqual([]);
});

test('a simulated conda is tried before the releases, which remain if it fails', async () => {
  const install = PROGRAMS.map(
    (name) => `echo conda > "$5/bin/${name}"; /bin/chmod +x "$5/bin/${name}"`,
  ).join('\n');
  writeProgram('path/mamba', '#!/bin/sh\nexit 1');
  expect(await locate({ PLINTH_CACHE: join(folder, 'first') })).toEqual(DOWNLOADED);
  writeProgram('path/conda', `#!/bin/sh\n/bin/mkdir -p "$5/bin"\n${install}`);
  expect([await locate(), requests.length]).toEqual([Array(4).fill('conda'), 2]);
});

test('a platform without a server release gets an error that says what to do', async () => {
  await expect(locate({}, { releases: officialReleases('darwin-arm64') })).rejects.toThrow(
    /on PATH or in KUBEBUILDER_ASSETS[^]*publishes no server/,
  );
});
