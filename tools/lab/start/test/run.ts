import { spawn } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { until, upstreamFolder } from '@plinth/lab';

/** The test's own, for the lab's state. */
export let folder;
beforeEach(() => void (folder = mkdtempSync(join(tmpdir(), 'plinth-start-'))));
afterEach(() => rmSync(folder, { recursive: true }));

/** Runs what `npm start` runs, as a terminal would: in a process group of its own. The lab's state goes to `folder`. */
export function start(args, cwd = '.') {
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
