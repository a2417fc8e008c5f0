// The first program inside the lab's namespaces. `runInNamespaces` starts it.
import { spawnSync } from 'node:child_process';
import { messageOf } from '@plinth/runtime';
import { isolate } from './isolate';
import { INSIDE } from './layout';

const [program = '', ...args] = process.argv.slice(2);
try {
  isolate(process.env[INSIDE] ?? '');
  const { status, error } = spawnSync(program, args, { stdio: 'inherit' });
  if (error) throw error;
  process.exitCode = status ?? 1;
} catch (error) {
  console.error(`error: ${messageOf(error)}`);
  process.exitCode = 1;
}
