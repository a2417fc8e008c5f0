import { execFileSync } from 'node:child_process';
import { cpSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { until } from '@plinth/lab';
import { folder, start } from './run';

/** Every process below `pid`, however deep. */
function descendants(pid) {
  const table = execFileSync('ps', ['-A', '-o', 'pid=,ppid='], { encoding: 'utf8' })
    .trim()
    .split('\n')
    .map((line) => line.trim().split(/ +/).map(Number));
  const below = (parent) =>
    table.filter(([, ppid]) => ppid === parent).flatMap(([child]) => [child, ...below(child)]);
  return below(pid);
}

function expectAllGone(pids) {
  return until(() => {
    const living = execFileSync('ps', ['-A', '-o', 'pid=,stat='], { encoding: 'utf8' })
      .split('\n')
      .filter((line) => !line.includes('Z'));
    expect(living.map((line) => parseInt(line)).filter((pid) => pids.includes(pid))).toEqual([]);
    expect(readdirSync(folder).filter((name) => name.startsWith('plinth-lab'))).toEqual([]);
  });
}

jest.setTimeout(600_000);

test('--once exits 1 and names the cause when an example does not converge', async () => {
  const workspace = join(folder, 'workspace');
  for (const path of ['deploy', 'dist/apps']) cpSync(path, join(workspace, path), { recursive: true });
  const hosts = join(workspace, 'deploy/examples/netconfig/hosts.yaml');
  writeFileSync(hosts, readFileSync(hosts, 'utf8').replace('hostCount: 3', 'hostCount: 300'));
  const run = start(['--once'], workspace);
  expect([await run.exited, run.output]).toEqual([1, expect.stringContaining('has no address left')]);
});

test('it stays up with a kubeconfig that works, and Ctrl-C leaves nothing behind', async () => {
  const run = start([]);
  await run.says('get osnetconfig');
  const [, kubeconfig, command] = run.output.match(/export KUBECONFIG=(.+)\n +(.+)\n/);
  expect(
    execFileSync('sh', ['-c', command], { env: { KUBECONFIG: kubeconfig, HOME: folder }, encoding: 'utf8' }),
  ).toMatch(/cloud .*Configured/);
  const pids = descendants(run.child.pid);
  expect(pids.length).toBeGreaterThanOrEqual(4);
  process.kill(-run.child.pid, 'SIGINT');
  expect(await run.exited).toBe(0);
  await expectAllGone(pids);
});

test.each([
  ['SIGINT', 130],
  ['SIGKILL', 'SIGKILL'],
])('%s while it starts leaves nothing behind', async (signal, status) => {
  const run = start([]);
  await run.says('Starting etcd');
  const pids = await until(() => {
    expect(descendants(run.child.pid).length).toBeGreaterThanOrEqual(5);
    return descendants(run.child.pid);
  });
  process.kill(-run.child.pid, signal);
  expect(await run.exited).toBe(status);
  await expectAllGone(pids);
});
