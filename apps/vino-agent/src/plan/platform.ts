import type { HypervisorSpec } from '@plinth/api-vino';
import { type Result, stalled } from '@plinth/conditions';
import type { Platform } from './domain';

export interface NodeFacts {
  readonly name: string;
  readonly onlineCpus: readonly number[];
  readonly hasKvm: boolean;
  readonly memoryMiB: number;
  /** Of the file system that holds the disks. */
  readonly diskGiB: number;
  readonly freeDiskGiB: number;
}

export function platformOf({ accelerator, excludedCpus }: HypervisorSpec, node: NodeFacts): Result<Platform> {
  if (accelerator === 'kvm' && !node.hasKvm)
    return {
      problem: stalled('KVMUnavailable', `node ${node.name} has no KVM`, {
        remedy: 'turn on virtualisation there, or set spec.accelerator to emulation, which is much slower',
        field: 'spec.accelerator',
      }),
    };
  const cpus = node.onlineCpus.filter((cpu) => !excludedCpus.includes(cpu));
  if (cpus.length > 0) return { value: { accelerator, cpus } };
  const cause = `cpuExclude leaves none of the ${node.onlineCpus.length} CPUs of node ${node.name}`;
  return { problem: stalled('NodeTooSmall', cause, { field: 'spec.configuration.cpuExclude' }) };
}
