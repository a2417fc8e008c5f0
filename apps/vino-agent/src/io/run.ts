import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { isRecord } from '@plinth/api-kubernetes';
import { messageOf } from '@plinth/runtime';

const TIMEOUT_MS = 120_000;

/** Runs a program with no shell, and gives what it printed. An error quotes the program's own. */
export async function run(program: string, ...args: string[]): Promise<string> {
  try {
    return (await promisify(execFile)(program, args, { timeout: TIMEOUT_MS, maxBuffer: 2 ** 26 })).stdout;
  } catch (error) {
    const printed = isRecord(error) && typeof error.stderr === 'string' ? error.stderr : '';
    const lines = printed.trim().split('\n');
    const cause = lines.map((line) => line.replace(/^error: /, '')).join(': ') || messageOf(error);
    throw new Error(`${program}: ${cause}`, { cause: error });
  }
}
