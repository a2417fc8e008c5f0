import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { createInterface } from 'node:readline/promises';
import { scratchFolder, Supervised } from '@plinth/lab';
import { hostHierarchies, makeGroups, removeGroups } from './cgroups';
import { install, type Part } from './install';
import { HOST_PID, INSIDE } from './layout';
import { missingPackages, obstacle, obtainConsent, thisHost } from './preflight';

/** The bundle that sets up the namespaces and then runs the command. */
const INIT = 'dist/tools/lab/node/main.js';

// Only the child joins the cgroups: in v2, the namespace's root cgroup must be empty of everything but it.
const JOIN_GROUPS =
  'for group in $GROUPS_TO_JOIN; do echo $$ >"$group/cgroup.procs"; done; exec unshare --cgroup "$@"';
// A shell is process 1, as it reaps the orphans that container runtimes leave. When it ends, everything ends.
const REAP = '"$@"; exit $?';

export interface EnterOptions {
  /** Install system packages without asking. */
  readonly yes: boolean;
  readonly parts: readonly Part[];
  readonly say: (message: string) => void;
  readonly signal: AbortSignal;
}

async function ask(question: string): Promise<string> {
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  return terminal.question(question).finally(() => terminal.close());
}

/**
 * Runs `command` in new network, mount, process and cgroup namespaces with no link out, where it may call
 * `startFullLab`. Resolves to its exit code once no process, mount or cgroup of it is left.
 */
export async function runInNamespaces(
  command: readonly string[],
  { yes, parts, say, signal }: EnterOptions,
): Promise<number> {
  const host = thisHost();
  const reason = obstacle(host);
  if (reason !== undefined) throw new Error(`the full lab cannot run here: ${reason}`);
  const packages = missingPackages(host);
  if (packages.length > 0)
    await obtainConsent(packages, {
      given: yes || Boolean(process.env.CI),
      ask: process.stdin.isTTY ? ask : undefined,
    });
  await install({ host, packages, parts, say, signal });

  const groups = await makeGroups(hostHierarchies());
  const state = scratchFolder(join(tmpdir(), 'plinth-node-'));
  const env = {
    ...process.env,
    PATH: host.path.join(':'),
    TMPDIR: state.path,
    GROUPS_TO_JOIN: groups.join(' '),
    [INSIDE]: state.path,
  };
  const namespaces = [
    '--net',
    '--mount',
    '--pid',
    '--uts',
    '--ipc',
    '--fork',
    '--kill-child',
    '--mount-proc',
  ];
  const init = [
    'sh',
    '-c',
    JOIN_GROUPS,
    'sh',
    'sh',
    '-c',
    REAP,
    'sh',
    process.execPath,
    resolve(INIT),
    ...command,
  ];
  const lab = new Supervised('sh', ['-c', `${HOST_PID}=$$ exec unshare "$@"`, 'sh', ...namespaces, ...init], {
    env,
  });
  const kill = () => lab.signal('SIGKILL');
  signal.addEventListener('abort', kill);
  if (signal.aborted) kill();
  const status = await lab.exited;
  signal.removeEventListener('abort', kill);
  await removeGroups(groups);
  await state.remove();
  return typeof status === 'number' ? status : 130;
}
