import { execFile } from 'node:child_process';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, relative } from 'node:path';
import { promisify } from 'node:util';
import { findProgram, scratchFolder } from '@plinth/lab';
import { unpackFromDebian } from './debian';

export const installCloudInit = (signal?: AbortSignal): Promise<string> =>
  unpackFromDebian('cloud-init', ['cloud-init'], signal);

/** `yaml` is network config version 1 or 2; `network_data.json` is OpenStack's format. */
export type NetworkFormat = 'yaml' | 'network_data.json';

export interface ConvertOptions {
  readonly output?: 'netplan' | 'sysconfig' | 'network-manager' | 'networkd' | 'eni';
  /** The imagined guest's interfaces: the MAC address of each name. For data that names links by MAC alone. */
  readonly interfaces?: Readonly<Record<string, string>>;
}

/** Debian's real cloud-init. Only its offline subcommands are run, on files: never a datasource. */
export class CloudInit {
  private constructor(private readonly root: string) {}

  static async install(signal?: AbortSignal): Promise<CloudInit> {
    return new CloudInit(await installCloudInit(signal));
  }

  /** Renders user data that starts with `## template: jinja`, as it would be on a host of that name. */
  render(userData: string, hostname: string): Promise<string> {
    const files = { input: userData, instance: JSON.stringify({ v1: { local_hostname: hostname } }) };
    return this.withFiles(files, (folder) =>
      this.run(folder, 'devel', 'render', '--instance-data=instance', 'input'),
    );
  }

  /** Rejects, with cloud-init's complaint, unless the cloud-config passes its schema. Resolves to what it printed. */
  validate(userData: string): Promise<string> {
    return this.withFiles({ input: userData }, (folder) => this.run(folder, 'schema', '--config-file=input'));
  }

  /** The files that a guest would get for this network data, by path. */
  convertNetwork(
    data: string,
    format: NetworkFormat,
    { output = 'netplan', interfaces = {} }: ConvertOptions = {},
  ): Promise<Record<string, string>> {
    const distro = output === 'sysconfig' || output === 'network-manager' ? 'rhel' : 'debian';
    // With at least one interface given, it never looks at those of this machine.
    const macs = Object.entries({ unused: '02:00:00:00:00:00', ...interfaces });
    return this.withFiles({ input: data }, async (folder) => {
      await this.run(
        folder,
        'devel',
        'net-convert',
        '--network-data=input',
        `--kind=${format}`,
        `--distro=${distro}`,
        `--output-kind=${output}`,
        `--directory=${join(folder, 'guest')}`,
        ...macs.map(([name, mac]) => `--mac=${name},${mac}`),
      );
      const written = readdirSync(join(folder, 'guest'), { recursive: true, withFileTypes: true });
      const paths = written.filter((entry) => entry.isFile()).map((file) => join(file.parentPath, file.name));
      return Object.fromEntries(
        paths.map((path) => [relative(join(folder, 'guest'), path), readFileSync(path, 'utf8')]),
      );
    });
  }

  private async withFiles<T>(
    files: Record<string, string>,
    work: (folder: string) => Promise<T>,
  ): Promise<T> {
    const scratch = scratchFolder(join(tmpdir(), 'plinth-cloud-init-'));
    for (const [name, content] of Object.entries(files)) writeFileSync(join(scratch.path, name), content);
    return work(scratch.path).finally(() => scratch.remove());
  }

  private async run(cwd: string, ...args: string[]): Promise<string> {
    const python = findProgram('python3', [join(this.root, 'usr/bin'), '/usr/bin']) ?? 'python3';
    const libraries = readdirSync(join(this.root, 'usr/lib')).filter((name) => name.includes('-linux-'));
    const env = {
      PATH: '/usr/bin:/bin',
      LANG: 'C.UTF-8',
      PYTHONPATH: join(this.root, 'usr/lib/python3/dist-packages'),
      LD_LIBRARY_PATH: libraries.map((name) => join(this.root, 'usr/lib', name)).join(':'),
    };
    const { stdout } = await promisify(execFile)(python, ['-m', 'cloudinit.cmd.main', ...args], { cwd, env });
    return stdout;
  }
}
