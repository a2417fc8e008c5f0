// The host's kernel may have no bonds or VLANs. User-mode Linux has them, needs no root, and has no link to anything.
import { execFile } from 'node:child_process';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { isList, isRecord, parsedJson } from '@plinth/api-kubernetes';
import { scratchFolder } from '@plinth/lab';
import { nmstatectlPath, unpackFromDebian } from '@plinth/lab-stand-ins';

/** Each with the option that keeps it from making a link of its own. */
const MODULES = { ipv6: '', bridge: '', '8021q': '', bonding: 'max_bonds=0', dummy: 'numdummies=0' };

export interface NodeNetwork {
  /** Each link, as `eth1 in bond0` if it is a port. */
  readonly links: readonly string[];
  /** The destinations that are reached through a router. */
  readonly routes: readonly string[];
}

/** The commands that load the modules, each after those that it needs. */
function moduleCommands(root: string): string[] {
  const modules = join(root, 'usr/lib/uml/modules');
  const folder = join(modules, readdirSync(modules)[0] ?? '');
  const lines = readFileSync(join(folder, 'modules.dep'), 'utf8').split('\n');
  const commands = Object.entries(MODULES).flatMap(([name, option]) => {
    const [module, ...needed] = lines.find((line) => line.includes(`/${name}.ko:`))?.split(/:? +|:$/) ?? [];
    return [...needed.filter(Boolean).reverse(), `${module ?? ''} ${option}`].map(
      (file) => `busybox insmod ${folder}/${file.trim()}`,
    );
  });
  return [...new Set(commands)];
}

function networkIn(line: string): NodeNetwork {
  const [links, routes] = line.split('\t').map((text) => {
    const parsed = parsedJson(text);
    return isList(parsed) ? parsed.filter(isRecord) : [];
  });
  return {
    links: (links ?? [])
      .filter(({ ifname }) => ifname !== 'lo')
      .map(({ ifname, master }) => [ifname, master].filter(Boolean).join(' in '))
      .sort(),
    routes: (routes ?? [])
      .filter(({ gateway }) => gateway)
      .map(({ dst }) => String(dst))
      .sort(),
  };
}

/** Has the real nmstate apply the states in turn, on a kernel with the NICs `eth1` and `eth2`. Resolves to what each left. */
export async function applyInOwnKernel(states: readonly object[]): Promise<NodeNetwork[]> {
  const nmstatectl = nmstatectlPath();
  if (!nmstatectl)
    throw new Error('nmstatectl has not been built; install cargo, and run "npm run test:long"');
  const root = await unpackFromDebian('user-mode-linux', ['user-mode-linux', 'busybox-static', 'iproute2']);
  const scratch = scratchFolder(join(tmpdir(), 'plinth-kernel-'));
  const steps = states.map((state, index) => {
    writeFileSync(join(scratch.path, `${index}`), JSON.stringify(state));
    return `${nmstatectl} -q apply -k ${scratch.path}/${index} >/run/applied && printf 'STATE %s\\t%s\\n' "$(ip -j link)" "$(ip -j route)"`;
  });
  const init = [
    '#!/bin/sh',
    `export PATH=${root}/bin:${root}/usr/bin:/usr/bin:/bin LD_LIBRARY_PATH=${root}/usr/lib/x86_64-linux-gnu`,
    'busybox mount -t proc proc /proc; busybox mount -t sysfs sys /sys; busybox mount -t tmpfs run /run',
    ...moduleCommands(root),
    'ip link add eth1 type dummy; ip link add eth2 type dummy',
    ...steps,
    'busybox poweroff -f',
  ];
  writeFileSync(join(scratch.path, 'init'), init.join('\n'), { mode: 0o755 });
  const options = ['mem=512M', 'rootfstype=hostfs', 'ro', 'quiet', 'con=null', 'con0=null,fd:1'];
  try {
    const { stdout } = await promisify(execFile)(
      join(root, 'usr/bin/linux.uml'),
      [...options, `init=${scratch.path}/init`, `uml_dir=${scratch.path}`],
      { timeout: 300_000 },
    );
    const networks = [...stdout.matchAll(/^STATE (.*)$/gm)].map(([, line = '']) => networkIn(line));
    if (networks.length < states.length) throw new Error(`nmstate did not apply every state:\n${stdout}`);
    return networks;
  } finally {
    await scratch.remove();
  }
}
