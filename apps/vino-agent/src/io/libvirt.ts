import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { AGENT_PATHS, type Firmware } from '@plinth/api-vino';
import { run } from './run';

const CONNECT = `--connect=qemu+unix:///system?socket=${AGENT_PATHS.socket}/libvirt-sock`;

const virsh = (...args: string[]) => run('virsh', '--quiet', CONNECT, ...args);

const linesOf = (text: string) => text.split('\n').flatMap((line) => line.trim() || []);

async function withXml(command: string, xml: string): Promise<void> {
  const file = join(tmpdir(), `${randomUUID()}.xml`);
  await writeFile(file, xml, { mode: 0o600 });
  await virsh(command, file).finally(() => rm(file));
}

export interface DomainEvent {
  readonly name: string;
  /** `signalled` comes before `stopped` when something on the node ended QEMU. */
  readonly type: 'started' | 'stopped' | 'signalled' | 'reset' | 'undefined';
}

const EVENTS: [RegExp, DomainEvent['type']][] = [
  [/^lifecycle Started/, 'started'],
  [/^lifecycle Stopped/, 'stopped'],
  [/^lifecycle Shutdown Finished after host request/, 'signalled'],
  [/^lifecycle Undefined/, 'undefined'],
  [/^reboot/, 'reset'],
];

/** Domains are named by their UUID, so that a command can never reach another domain of the same name. */
export const libvirt = {
  /** The UUID of each domain, by its name. */
  async domains(): Promise<Map<string, string>> {
    const lines = linesOf(await virsh('list', '--all', '--uuid', '--name'));
    return new Map(
      lines.map((line) => [line.slice(line.indexOf(' ') + 1), line.slice(0, line.indexOf(' '))]),
    );
  },

  running: async (): Promise<Set<string>> => new Set(linesOf(await virsh('list', '--name'))),

  /** Undefined while it runs. */
  async reasonForBeingOff(uuid: string): Promise<string | undefined> {
    return /^shut off \((.*)\)/.exec(await virsh('domstate', '--reason', uuid))?.[1];
  },

  async firmwareOf(uuid: string): Promise<Firmware> {
    const loader = await virsh('dumpxml', '--inactive', '--xpath=/domain/os/loader[@type="pflash"]', uuid);
    return loader.trim() ? 'uefi' : 'bios';
  },

  hasKvm: (): Promise<boolean> =>
    virsh('capabilities', '--xpath=//guest/arch[@name="x86_64"]/domain[@type="kvm"]').then((found) =>
      Boolean(found.trim()),
    ),

  define: (xml: string): Promise<void> => withXml('define', xml),

  /** Starts a domain that is defined, with this XML until it stops. */
  start: (xml: string): Promise<void> => withXml('create', xml),

  signal: (action: 'destroy' | 'shutdown' | 'reboot' | 'inject-nmi', uuid: string): Promise<string> =>
    virsh(action, uuid),

  undefine: (uuid: string): Promise<string> => virsh('undefine', '--nvram', uuid),

  changeMedia: (uuid: string, file: string | undefined): Promise<string> =>
    virsh(
      'change-media',
      uuid,
      'sda',
      '--update',
      '--live',
      '--force',
      ...(file ? [`--source=${file}`] : []),
    ),

  /** The commands must hold no text of a user's, since virsh splits this line itself. */
  async monitor(uuid: string, commands: readonly object[]): Promise<void> {
    const line = commands.map((command) => `qemu-monitor-command ${uuid} '${JSON.stringify(command)}'`);
    const refused = linesOf(await virsh(line.join(';'))).find((reply) => !reply.startsWith('{"return"'));
    if (refused) throw new Error(`QEMU refused a command: ${refused}`);
  },

  /** Calls `onOpen` once libvirt answers. Resolves when the connection ends, or if there is none. */
  async follow(
    onOpen: () => void,
    onEvent: (event: DomainEvent) => void,
    signal: AbortSignal,
  ): Promise<void> {
    const child = spawn('virsh', [CONNECT, 'uri; event --all --loop'], {
      stdio: ['ignore', 'pipe', 'ignore'],
      signal,
    });
    createInterface(child.stdout).on('line', (line) => {
      if (line.startsWith('qemu+unix:')) onOpen();
      const [, kind = '', name = '', detail = ''] =
        /^event '(.+)' for domain '(.+)'(?:: (.*))?$/.exec(line) ?? [];
      const [, type] = EVENTS.find(([pattern]) => pattern.test(`${kind} ${detail}`)) ?? [];
      if (type) onEvent({ name, type });
    });
    await once(child, 'close');
  },
};
