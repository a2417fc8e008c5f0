import { DISK_NAME, type DiskSpec, type VmSpec } from '@plinth/api-vino';
import { invalidField, type Result } from '@plinth/conditions';
import type { VmSet } from '../spec/layout';
import type { Flavor } from './flavors';

export type Hardware = Pick<VmSpec, 'cpus' | 'memoryMiB' | 'firmware' | 'disks'>;

/** metal3's ramdisk needs this much memory. */
const DEFAULTS = { cpus: 1, memoryMiB: 4096, diskGiB: 20 };

const ROOT = 'root';

/** From vda to vdz. */
const MAX_DISKS = 26;

/** A drive called `root` describes the root disk. */
function disksOf({ spec, drives = [] }: VmSet, path: string, flavor: Flavor | undefined): Result<DiskSpec[]> {
  const refuse = (fault: string) => ({ problem: invalidField(`${path}.diskDrives`, fault) });
  const given = [drives].flat();
  const roots = given.filter(({ name }) => name === ROOT);
  const all = [
    ...(roots.length > 0 ? roots : [{ name: ROOT }]),
    ...given.filter(({ name }) => name !== ROOT),
  ];
  if (all.length > MAX_DISKS) return refuse(`there are ${all.length} disks, and the limit is ${MAX_DISKS}`);

  const [unknown] = given.flatMap((drive) => [
    ...Object.keys(drive).filter((key) => !['name', 'type', 'path', 'options'].includes(key)),
    ...Object.keys(drive.options ?? {}).filter((key) => !['sizeGb', 'sparse'].includes(key)),
  ]);
  if (unknown !== undefined)
    return refuse(`"${unknown}" is unknown; a drive has name, type, path, options.sizeGb and options.sparse`);
  const rootGiB = roots[0]?.options?.sizeGb;
  if (spec.diskGiB && rootGiB && spec.diskGiB !== rootGiB)
    return refuse(`"${ROOT}" has ${rootGiB} GiB, and diskGiB is ${spec.diskGiB}; keep one of the two`);

  const disks: DiskSpec[] = [];
  for (const { name = '', type, options } of all) {
    const format = type || 'qcow2';
    if (!DISK_NAME.test(name))
      return refuse(`the name "${name}" must have 1 to 20 letters, digits, '-' and '_'`);
    if (disks.some((disk) => disk.name === name)) return refuse(`two drives are called "${name}"`);
    if (format !== 'qcow2' && format !== 'raw') return refuse(`the type of "${name}" must be qcow2 or raw`);
    const sizeGiB =
      name === ROOT
        ? (spec.diskGiB ?? options?.sizeGb ?? flavor?.diskGiB ?? DEFAULTS.diskGiB)
        : options?.sizeGb;
    if (sizeGiB === undefined || sizeGiB < 1) return refuse(`"${name}" needs options.sizeGb of 1 or more`);
    disks.push({ name, sizeGiB, format, sparse: options?.sparse ?? true });
  }
  return { value: disks };
}

export function hardwareOf(set: VmSet, path: string, flavor: Flavor | undefined): Result<Hardware> {
  const { value: disks, problem } = disksOf(set, path, flavor);
  if (problem) return { problem };
  const { cpus, memoryMiB, firmware = 'uefi' } = set.spec;
  return {
    value: {
      cpus: cpus ?? flavor?.cpus ?? DEFAULTS.cpus,
      memoryMiB: memoryMiB ?? flavor?.memoryMiB ?? DEFAULTS.memoryMiB,
      firmware,
      disks,
    },
  };
}
