import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { runToEnd, scratchFolder } from '@plinth/lab';
import { nodeCache } from './layout';
import type { Host } from './preflight';

export type Run = (program: string, ...args: string[]) => Promise<void>;

/** Writes `output`. `run` starts its programs in `folder`, which is removed afterwards. */
export type Make = (output: string, folder: string, run: Run) => Promise<void>;

/** Fills the cache. Each part is made aside and then renamed, so it is whole or absent. */
export class Installer {
  private isUpdated = false;

  constructor(
    private readonly host: Host,
    private readonly say: (message: string) => void,
    private readonly signal: AbortSignal,
  ) {}

  async inScratch(what: string, work: (folder: string, run: Run) => Promise<void>): Promise<void> {
    this.say(what);
    const scratch = scratchFolder(join(nodeCache().root, 'partial-'));
    const env = { ...process.env, PATH: this.host.path.join(':'), DEBIAN_FRONTEND: 'noninteractive' };
    const options = { log: join(scratch.path, 'log'), cwd: scratch.path, env, signal: this.signal };
    await work(scratch.path, (program, ...args) => runToEnd(program, args, options)).finally(() =>
      scratch.remove(),
    );
  }

  async ensure(target: string, what: string, make: Make): Promise<void> {
    if (existsSync(target)) return;
    await this.inScratch(`${what} (once)`, async (folder, run) => {
      await make(join(folder, 'output'), folder, run);
      renameSync(join(folder, 'output'), target);
    });
  }

  async apt(run: Run, ...args: string[]): Promise<void> {
    if (!this.isUpdated) await run('apt-get', 'update', '-qq');
    this.isUpdated = true;
    await run('apt-get', ...args);
  }

  /** Unpacked and not installed, so that no service starts on the host. */
  async unpack(names: readonly string[], output: string, folder: string, run: Run): Promise<void> {
    await this.apt(run, 'download', ...names);
    for (const file of readdirSync(folder)) if (file.endsWith('.deb')) await run('dpkg', '-x', file, output);
  }

  /** The name of the package with Debian's current kernel for VMs. */
  async kernelPackage(run: Run): Promise<string> {
    await this.apt(run, 'check');
    const depends = execFileSync('apt-cache', ['depends', 'linux-image-cloud-amd64'], { encoding: 'utf8' });
    return /linux-image-\d\S+/.exec(depends)?.[0] ?? '';
  }
}
