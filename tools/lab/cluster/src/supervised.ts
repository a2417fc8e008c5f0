import { type ChildProcess, spawn } from 'node:child_process';
import { closeSync, mkdirSync, mkdtempSync, openSync, readFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { basename, dirname } from 'node:path';

/**
 * Runs the program beside a guard that waits for its standard input to close, and then kills their process group.
 * The kernel closes that pipe however we end, so not even SIGKILL leaves a process behind.
 */
const GUARDED = 'exec 3<&0; { read -r _ <&3; kill -s KILL 0; } & exec "$@" </dev/null 3<&-';

export interface SupervisedOptions {
  /** The file that its output is appended to. Without one, it shares ours. */
  readonly log?: string;
  readonly cwd?: string;
  readonly env?: NodeJS.ProcessEnv;
}

/** A child process that cannot outlive us. It has its own process group, so Ctrl-C leaves the order of stopping to us. */
export class Supervised {
  /** The exit code, or the name of the signal. */
  readonly exited: Promise<number | string>;
  /** Aborts when the process ends, with the end of its log as the reason. */
  readonly ended: AbortSignal;
  private readonly child: ChildProcess;

  constructor(
    program: string,
    args: readonly string[],
    private readonly options: SupervisedOptions,
  ) {
    const log = options.log === undefined ? 'inherit' : openSync(options.log, 'a');
    this.child = spawn('/bin/sh', ['-c', GUARDED, 'sh', program, ...args], {
      detached: true,
      stdio: ['pipe', log, log],
      env: options.env,
      cwd: options.cwd,
    });
    if (log !== 'inherit') closeSync(log);
    const ending = new AbortController();
    this.ended = ending.signal;
    this.exited = new Promise((resolve) => {
      const finish = (status: number | string) => {
        this.child.stdin?.destroy();
        const tail = this.output().trimEnd().split('\n').slice(-15).join('\n');
        ending.abort(new Error(`${basename(program)} ended (${status}):\n${tail}`));
        resolve(status);
      };
      this.child.once('exit', (code, signal) => finish(code ?? signal ?? 'unknown'));
      this.child.once('error', (error) => finish(error.message));
    });
  }

  get pid(): number | undefined {
    return this.child.pid;
  }

  output(): string {
    try {
      return readFileSync(this.options.log ?? '', 'utf8');
    } catch {
      return '';
    }
  }

  signal(signal: NodeJS.Signals): void {
    this.child.kill(signal);
  }

  /** Signals it, and kills it if it has not ended after `graceMs`. */
  async stop(signal: NodeJS.Signals = 'SIGKILL', graceMs = 20_000): Promise<number | string> {
    this.signal(signal);
    const timer = setTimeout(() => this.signal('SIGKILL'), graceMs);
    return this.exited.finally(() => clearTimeout(timer));
  }
}

export interface Scratch {
  readonly path: string;
  remove(): Promise<void>;
}

/** A private folder that is removed however we end. */
export function scratchFolder(prefix: string): Scratch {
  mkdirSync(dirname(prefix), { recursive: true });
  const path = mkdtempSync(prefix);
  // The delay lets the guards kill whatever is still writing there.
  const remover = spawn('/bin/sh', ['-c', 'read -r _; sleep 1; rm -rf "$1"', 'sh', path], {
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  const exited = new Promise((resolve) => remover.once('close', resolve));
  return {
    path,
    async remove() {
      await rm(path, { recursive: true, force: true });
      remover.kill('SIGKILL');
      await exited;
    },
  };
}

/** Runs a program to its end. It rejects, with the end of the log, unless that is exit 0. */
export async function runToEnd(
  program: string,
  args: readonly string[],
  { signal, ...options }: SupervisedOptions & { signal?: AbortSignal },
): Promise<void> {
  signal?.throwIfAborted();
  const child = new Supervised(program, args, options);
  const cancel = () => child.signal('SIGKILL');
  signal?.addEventListener('abort', cancel);
  const status = await child.exited;
  signal?.removeEventListener('abort', cancel);
  if (status !== 0) child.ended.throwIfAborted();
}
