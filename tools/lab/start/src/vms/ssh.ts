import { execFile } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import type { Lab } from '@plinth/lab';

const run = promisify(execFile);

/** An SSH client with a key of its own, which touches nothing in the user's `~/.ssh`. */
export class SshClient {
  private constructor(
    /** The file to give `ssh -F`. */
    readonly config: string,
    readonly publicKeyFile: string,
  ) {}

  static async create({ folder }: Lab): Promise<SshClient> {
    const key = join(folder, 'id_ed25519');
    const config = join(folder, 'ssh_config');
    await run('ssh-keygen', ['-q', '-t', 'ed25519', '-N', '', '-C', 'lab', '-f', key]);
    const settings = {
      IdentityFile: `"${key}"`,
      IdentitiesOnly: 'yes',
      BatchMode: 'yes',
      ConnectTimeout: '10',
      // A guest gets a new host key whenever it is provisioned.
      UserKnownHostsFile: '/dev/null',
      StrictHostKeyChecking: 'no',
      LogLevel: 'ERROR',
    };
    writeFileSync(
      config,
      Object.entries(settings)
        .map((setting) => `${setting.join(' ')}\n`)
        .join(''),
    );
    return new SshClient(config, `${key}.pub`);
  }

  /** Runs a command as `cloud-admin`, and gives what it prints. */
  async run(address: string, command: string): Promise<string> {
    return (await run('ssh', ['-F', this.config, `cloud-admin@${address}`, command])).stdout.trim();
  }
}
