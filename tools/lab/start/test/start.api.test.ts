import { execFileSync, spawn } from 'node:child_process';
import { cpSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { until, upstreamFolder } from '@plinth/lab';

let folder;
beforeEach(() => void (folder = mkdtempSync(join(tmpdir(), 'plinth-start-'))));
afterEach(() => rmSync(folder, { recursive: true }));

/** Runs what `npm start` runs, as a terminal would: in a process group of its own. The lab's state goes to `folder`. */
function start(args, cwd = '.') {
  const env = {
    ...process.env,
    PLINTH_UPSTREAM: upstreamFolder(),
    TMPDIR: folder,
    KUBECONFIG: '/nonexistent',
  };
  const child = spawn(process.execPath, [resolve('dist/tools/lab/start/main.js'), ...args], {
    cwd,
    env,
    detached: true,
  });
  const run = {
    child,
    output: '',
    exited: new Promise((resolve) => child.once('close', (code, signal) => resolve(code ?? signal))),
  };
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (chunk) => (run.output += chunk));
  run.says = (text) => until(() => expect(run.output).toContain(text), { timeoutMs: 500_000 });
  return run;
}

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

test('--once prints the table that the README shows, and exits 0', async () => {
  const run = start(['--once']);
  expect([await run.exited, run.output]).toEqual([0, expect.stringContaining('The lab is down')]);
  const shape = (text) =>
    text
      .match(/^OWNER +HOSTNAME .*\n(.+\n)+?(?=\n|```)/m)[0]
      .replace(/\d+\/(\d+)/g, 'n/$1')
      .replace(/hv-\d-worker-\d/g, 'vm');
  // Which host gets which free address and machine depends on the order in which the sets arrive.
  expect(shape(run.output)).toBe(shape(readFileSync('README.md', 'utf8')));
  expect(run.output).toMatch(
    /^\$ plinth status -A\n(.+\n)+(\d+) of \2 objects ready\n\n\$ plinth addresses -A\n/m,
  );
  expect(run.output).toMatch(/^ +192\.0\.2\.10 +controller-0 /m);
});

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
