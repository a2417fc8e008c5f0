import { isTerminating } from '@plinth/api-kubernetes';
import type { VirtualMachine } from '@plinth/api-machines';
import { listSome, type Outcome, stalled } from '@plinth/conditions';
import { DELETE_MARK } from '../common/names';
import { inState } from '../common/status';
import { filledUp, isMarked, trimmed } from '../hosts/entries';

export interface Scale {
  /** A host stays until its VM is gone, so that its addresses do too. */
  readonly hostnames: readonly string[];
  readonly toDelete: readonly VirtualMachine[];
  readonly problem?: Outcome;
}

/** Which hosts a set has from now on. Those without a VM go first, and a VM only if its owner has marked it. */
export function scale(
  role: string,
  count: number,
  known: readonly string[],
  vms: ReadonlyMap<string, VirtualMachine>,
): Scale {
  const hostnames = trimmed(
    filledUp([...known, ...vms.keys()], role, count),
    count,
    (hostname) => !vms.has(hostname),
  );
  const staying = [...vms.values()].filter((vm) => !isTerminating(vm));
  const surplus = staying.length - count;
  const marked = staying.filter(isMarked);
  if (surplus <= 0) return { hostnames, toDelete: [] };
  if (marked.length === surplus) return { hostnames, toDelete: marked };

  const names = (machines: readonly VirtualMachine[]) =>
    listSome(machines.map(({ metadata }) => metadata.name));
  const cause = `going from ${staying.length} VMs to ${count} needs exactly ${surplus} marked for deletion, and ${marked.length > 0 ? `the marked ones are ${names(marked)}` : 'none is'}`;
  const remedy = `annotate ${surplus} of the VirtualMachines ${names(staying)} with ${DELETE_MARK}=true, or change the count`;
  // The reason is spelt as in the original.
  return {
    hostnames,
    toDelete: [],
    problem: inState(
      'Waiting',
      stalled('VirtualMachineAnnotationMissmatch', cause, { remedy, field: 'spec.vmCount' }),
    ),
  };
}
