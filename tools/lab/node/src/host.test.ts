import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { hierarchiesIn } from './cgroups';
import { startFullLab } from './node';
import { missingPackages, obstacle, obtainConsent } from './preflight';

test('a host that cannot run the full lab is told why', () => {
  const folder = mkdtempSync(join(tmpdir(), 'plinth-host-'));
  const host = (programs, more = {}) => {
    for (const name of programs) writeFileSync(join(folder, name), '', { mode: 0o755 });
    return { platform: 'linux', uid: 0, path: [folder], ...more };
  };
  expect(obstacle(host([], { platform: 'darwin' }))).toContain('needs Linux');
  expect(obstacle(host([], { uid: 1000 }))).toContain('needs root');
  expect(obstacle(host([]))).toContain('needs apt-get');
  expect(obstacle(host(['apt-get']))).toContain('needs micromamba');
  expect(obstacle(host(['conda']))).toBeUndefined();
  expect(missingPackages(host(['unshare', 'ip', 'iptables', 'conntrack']))).toEqual([
    'nftables',
    'mmdebstrap',
    'buildah',
    'python3-pip',
    'openssh-client',
    'curl',
  ]);
  rmSync(folder, { recursive: true });
});

test('system packages need a yes', async () => {
  const answering = (answer) =>
    obtainConsent(['nftables'], { given: false, ask: answer === undefined ? undefined : async () => answer });
  for (const answer of [undefined, '', 'no'])
    await expect(answering(answer)).rejects.toThrow(
      'needs the system packages nftables; install them, or pass --yes',
    );
  await expect(
    Promise.all([answering('Y'), obtainConsent(['nftables'], { given: true })]),
  ).resolves.toHaveLength(2);
});

test("the lab's cgroups go below the caller's in v1, and below the root in v2", () => {
  const parents = (text) => hierarchiesIn(text).map(({ parent }) => parent);
  expect(parents('3:name=systemd:/\n2:cpu,cpuacct:/job\n0::/\n')).toEqual(
    ['systemd/', 'cpu,cpuacct/job', 'unified/'].map((path) => `/sys/fs/cgroup/${path}`),
  );
  expect(parents('0::/user.slice/session-1.scope\n')).toEqual(['/sys/fs/cgroup']);
});

test('no kubelet starts outside the namespaces', async () => {
  await expect(startFullLab({})).rejects.toThrow('only in its own namespaces');
});
