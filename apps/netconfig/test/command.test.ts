import { spawnSync } from 'node:child_process';
import { copyFileSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

// No node_modules is within reach here, so the bundle has to be self-contained.
const folder = mkdtempSync(join(tmpdir(), 'plinth-bundle-'));
beforeAll(() => copyFileSync('dist/apps/netconfig/main.js', join(folder, 'main.js')));
afterAll(() => rmSync(folder, { recursive: true }));

const run = (args, env = {}) =>
  spawnSync(process.execPath, ['main.js', ...args], { cwd: folder, env, encoding: 'utf8' });

test('the bundle runs alone, and knows its version and flags', () => {
  const { version } = JSON.parse(readFileSync('package.json', 'utf8'));
  expect(run(['--version'])).toMatchObject({ status: 0, stdout: `netconfig ${version}\n` });
  expect(run(['--help'])).toMatchObject({ status: 0, stdout: expect.stringContaining('--lease-namespace') });
});

test('a wrong flag is exit 2, and a missing cluster exit 1', () => {
  expect(run(['--concurrency=0'])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('--concurrency'),
  });
  expect(run([])).toMatchObject({ status: 1, stderr: expect.stringContaining('set KUBECONFIG') });
});

test('a broken kubeconfig is named, and not quoted', () => {
  writeFileSync(join(folder, 'broken'), 'users:\n- user: {token: hunter2\n');
  const { status, stderr } = run([], { KUBECONFIG: 'broken' });
  expect([status, stderr.includes('KUBECONFIG broken'), stderr.includes('hunter2')]).toEqual([
    1,
    true,
    false,
  ]);
});
