import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, realpathSync, writeFileSync } from 'node:fs';
import { networkInterfaces } from 'node:os';
import { dirname, join } from 'node:path';
import { CGROUP_ROOT, hostHierarchies } from './cgroups';
import { NODE_ADDRESS } from './layout';

/** The kubelet would write these to the host's kernel, so it is shown files that already agree. */
const KERNEL_SETTINGS = {
  'vm/overcommit_memory': 1,
  'vm/panic_on_oom': 0,
  'kernel/panic': 10,
  'kernel/panic_on_oops': 1,
  'kernel/keys/root_maxkeys': 1_000_000,
  'kernel/keys/root_maxbytes': 25_000_000,
};

const run = (program: string, ...args: string[]) =>
  execFileSync(program, args, { stdio: ['ignore', 'ignore', 'inherit'] });

/** Sets up the new namespaces: the host's mounts, network and kernel settings stay as they are. */
export function isolate(state: string): void {
  if (process.ppid !== 1 || Object.keys(networkInterfaces()).length > 0) {
    throw new Error("refusing to go on: these are not the lab's own, empty namespaces");
  }
  const hierarchies = hostHierarchies();
  const resolver = existsSync('/etc/resolv.conf') ? realpathSync('/etc/resolv.conf') : undefined;
  const cover = (path: string, content: string) => {
    const file = join(state, path.replaceAll('/', '-'));
    writeFileSync(file, content);
    run('mount', '--bind', file, path);
  };

  run('hostname', 'lab');
  run('mount', '-t', 'sysfs', 'sysfs', '/sys');
  if (hierarchies.length > 1) run('mount', '-t', 'tmpfs', 'tmpfs', CGROUP_ROOT);
  for (const { controllers, mountPoint } of hierarchies) {
    mkdirSync(mountPoint, { recursive: true });
    const options = controllers.startsWith('name=') ? `none,${controllers}` : controllers;
    run(
      'mount',
      ...(controllers ? ['-t', 'cgroup', '-o', options] : ['-t', 'cgroup2']),
      'cgroup',
      mountPoint,
    );
  }
  if (hierarchies.length === 1) delegateControllers();

  for (const path of ['/run', '/var/log']) run('mount', '-t', 'tmpfs', 'tmpfs', path);
  mkdirSync(join(state, 'var-lib'));
  run('mount', '--bind', join(state, 'var-lib'), '/var/lib');
  for (const [setting, value] of Object.entries(KERNEL_SETTINGS)) cover(`/proc/sys/${setting}`, `${value}\n`);

  // So that apps which run as processes find Services by name, as pods do.
  const dns = `nameserver ${NODE_ADDRESS}\nsearch cluster.local\noptions ndots:5\n`;
  if (resolver?.startsWith('/run/')) {
    mkdirSync(dirname(resolver), { recursive: true });
    writeFileSync(resolver, dns);
  } else if (resolver) {
    cover(resolver, dns);
  }
  run('mount', '--make-rshared', '/');

  run('ip', 'link', 'set', 'lo', 'up');
  run('ip', 'link', 'add', 'lab0', 'type', 'bridge');
  run('ip', 'addr', 'add', `${NODE_ADDRESS}/24`, 'dev', 'lab0');
  run('ip', 'link', 'set', 'lab0', 'up');
  // The bridge has no uplink, but a Service's address needs a route before it is rewritten.
  run('ip', 'route', 'add', 'default', 'dev', 'lab0');
  writeFileSync('/proc/sys/net/ipv4/ip_forward', '1');
}

/** cgroup v2 hands controllers down only from a cgroup without processes, so ours move to a leaf. */
function delegateControllers(): void {
  const words = (file: string) => readFileSync(join(CGROUP_ROOT, file), 'utf8').split(/\s+/).filter(Boolean);
  const missing = ['cpu', 'cpuset', 'memory', 'pids'].filter(
    (name) => !words('cgroup.controllers').includes(name),
  );
  if (missing.length > 0)
    throw new Error(`the host's ${CGROUP_ROOT}/cgroup.subtree_control lacks ${missing.join(', ')}`);
  mkdirSync(join(CGROUP_ROOT, 'init'));
  for (const pid of words('cgroup.procs'))
    if (pid !== '0') writeFileSync(join(CGROUP_ROOT, 'init/cgroup.procs'), pid);
  for (const name of words('cgroup.controllers'))
    writeFileSync(join(CGROUP_ROOT, 'cgroup.subtree_control'), `+${name}`);
}
