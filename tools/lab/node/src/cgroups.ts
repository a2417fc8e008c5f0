import { existsSync, mkdirSync, readdirSync, readFileSync, rmdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { digest } from '@plinth/api-kubernetes';
import { until } from '@plinth/lab';
import { nodeCache } from './layout';

export const CGROUP_ROOT = '/sys/fs/cgroup';
const PREFIX = 'plinth-lab-';

export interface Hierarchy {
  /** As `/proc/self/cgroup` names them. Empty for cgroup v2. */
  readonly controllers: string;
  readonly mountPoint: string;
  /** The cgroup below which the lab makes its own. */
  readonly parent: string;
}

/** The hierarchies of a host, from the text of `/proc/self/cgroup`. */
export function hierarchiesIn(membership: string): Hierarchy[] {
  const lines = membership
    .trim()
    .split('\n')
    .map((line) => line.split(':'));
  // In v2 a cgroup that has processes, as ours does, cannot hand controllers down. Only the root can.
  if (lines.length === 1) return [{ controllers: '', mountPoint: CGROUP_ROOT, parent: CGROUP_ROOT }];
  return lines.map(([, controllers = '', ...path]) => {
    const mountPoint = join(CGROUP_ROOT, controllers.replace('name=', '') || 'unified');
    // Below our own, so that the limits on us hold for the lab too.
    return { controllers, mountPoint, parent: join(mountPoint, path.join(':')) };
  });
}

export const hostHierarchies = (): Hierarchy[] =>
  hierarchiesIn(readFileSync('/proc/self/cgroup', 'utf8')).filter(({ parent }) => existsSync(parent));

const subfolders = (path: string) =>
  readdirSync(path, { withFileTypes: true }).flatMap((entry) =>
    entry.isDirectory() ? join(path, entry.name) : [],
  );

function removeTree(path: string): void {
  if (!existsSync(path)) return;
  subfolders(path).forEach(removeTree);
  rmdirSync(path);
}

/** A cgroup can go only once the kernel has reaped its last process. */
export const removeGroups = (groups: readonly string[]): Promise<void> =>
  until(() => groups.forEach(removeTree));

const ownerOf = (group: string) => group.slice(group.lastIndexOf('-') + 1);

/** Makes the lab's cgroups, after removing those of a lab that was killed. Their name tells its cache and its process. */
export async function makeGroups(hierarchies: readonly Hierarchy[]): Promise<string[]> {
  const stem = `${PREFIX}${digest(nodeCache().root).slice(0, 8)}-`;
  const earlier = hierarchies
    .flatMap(({ parent }) => subfolders(parent))
    .filter((path) => path.includes(`/${PREFIX}`));
  const running = earlier.filter((group) => existsSync(`/proc/${ownerOf(group)}`));
  const rival = running.find((group) => group.includes(`/${stem}`));
  if (rival !== undefined)
    throw new Error(
      `another full lab is running, in process ${ownerOf(rival)}; they would share one image store, unless PLINTH_CACHE differs`,
    );
  await removeGroups(earlier.filter((group) => !running.includes(group)));
  return hierarchies.map(({ controllers, parent }) => {
    const group = join(parent, `${stem}${process.pid}`);
    mkdirSync(group);
    // A v1 cpuset takes no process until it has processors and memory.
    for (const file of controllers === 'cpuset' ? ['cpuset.cpus', 'cpuset.mems'] : []) {
      writeFileSync(join(group, file), readFileSync(join(parent, file)));
    }
    return group;
  });
}
