// Runs a command in the full lab's namespaces. This bundle is also the first program inside them.
import { spawnSync } from 'node:child_process';
import { messageOf } from '@plinth/runtime';
import { runInNamespaces } from './enter';
import { isolate } from './isolate';
import { INSIDE } from './layout';

/** Only slow tests need these. */
const OPTIONAL = ['releases', 'ironic'] as const;

async function main(args: readonly string[]): Promise<number> {
  const state = process.env[INSIDE];
  if (state === undefined) {
    const quit = new AbortController();
    for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => quit.abort());
    const command = args.filter((arg) => !['--yes', '--no-releases', '--no-ironic'].includes(arg));
    return runInNamespaces(command, {
      yes: args.includes('--yes'),
      parts: ['openstack', 'hypervisor', ...OPTIONAL.filter((part) => !args.includes(`--no-${part}`))],
      say: console.error,
      signal: quit.signal,
    });
  }
  isolate(state);
  const { status, error } = spawnSync(args[0] ?? '', args.slice(1), { stdio: 'inherit' });
  if (error) throw error;
  return status ?? 1;
}

main(process.argv.slice(2)).then(
  (code) => (process.exitCode = code),
  (error: unknown) => {
    console.error(`error: ${messageOf(error)}`);
    process.exitCode = 1;
  },
);
