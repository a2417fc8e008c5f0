import type { DiskSpec, VmSpec } from '@plinth/api-vino';
import { type Outcome, stalled } from '@plinth/conditions';
import type { Platform } from './domain';
import type { NodeFacts } from './platform';

/** For the kubelet, the system and other pods. */
const RESERVED_MIB = 1024;

const sum = (values: readonly number[]) => values.reduce((total, value) => total + value, 0);
const sizeOf = (disks: readonly DiskSpec[] = []) => sum(disks.map(({ sizeGiB }) => sizeGiB));
const allocatedIn = (vm: VmSpec | undefined) => sizeOf(vm?.disks.filter(({ sparse }) => !sparse));

/**
 * Why the node cannot hold `vm` beside the `others`, if so. A VM is never refused what it already has. VMs share CPUs,
 * but neither memory nor disk space is promised twice.
 */
export function capacityProblem(
  vm: VmSpec,
  before: VmSpec | undefined,
  others: readonly VmSpec[],
  node: NodeFacts,
  { cpus }: Platform,
): Outcome | undefined {
  const refuse = (needs: string, has: string) =>
    stalled('NodeTooSmall', `VM ${vm.name} needs ${needs}, and node ${node.name} has ${has}`, {
      remedy: "lower the set's count or sizes",
      field: 'spec.nodes',
    });
  if (vm.cpus > (before?.cpus ?? 0) && vm.cpus > cpus.length)
    return refuse(`${vm.cpus} CPUs`, `${cpus.length} for VMs`);

  const takenMiB = sum(others.map(({ memoryMiB }) => memoryMiB));
  const leftMiB = Math.max(node.memoryMiB - RESERVED_MIB - takenMiB, 0);
  if (vm.memoryMiB > Math.max(before?.memoryMiB ?? 0, leftMiB))
    return refuse(
      `${vm.memoryMiB} MiB of memory`,
      `${leftMiB} left of its ${node.memoryMiB}, after ${takenMiB} for other VMs and ${RESERVED_MIB} for itself`,
    );

  const takenGiB = sum(others.map(({ disks }) => sizeOf(disks)));
  const leftGiB = Math.max(node.diskGiB - takenGiB, 0);
  if (sizeOf(vm.disks) > Math.max(sizeOf(before?.disks), leftGiB))
    return refuse(
      `${sizeOf(vm.disks)} GiB of disks`,
      `${leftGiB} left of its ${node.diskGiB}, after ${takenGiB} for other VMs`,
    );
  const allocatedGiB = allocatedIn(vm) - allocatedIn(before);
  return allocatedGiB > node.freeDiskGiB
    ? refuse(`${allocatedGiB} GiB for disks that are not sparse`, `${node.freeDiskGiB} free`)
    : undefined;
}
