// Whether a VM of the record is the agent's to make or change, and what it then is.
import { hash } from 'node:crypto';
import type { Firmware, VmSpec } from '@plinth/api-vino';
import { type Outcome, type Result, stalled } from '@plinth/conditions';
import { disksOf, folderOf, NO_OVERRIDE, type VmState } from './state';

/** What the node has under the VM's name. */
export interface Found {
  readonly state: VmState | undefined;
  /** The UUID of libvirt's domain. */
  readonly uuid: string | undefined;
  /** Set if the original's builder left a disk. The firmware is that of its domain, if libvirt has it. */
  readonly builder: { readonly firmware: Firmware } | undefined;
}

/** The builder gave a domain the MD5 hash of its name. */
export const builderUuidOf = (name: string): string =>
  hash('md5', name).replace(/^(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-');

/** A disk keeps its format and never shrinks, since either would lose its data. */
const withDisksOf = (before: VmSpec, spec: VmSpec): VmSpec => ({
  ...spec,
  disks: spec.disks.map((disk) => {
    const old = before.disks.find(({ name }) => name === disk.name);
    return old ? { ...old, sizeGiB: Math.max(old.sizeGiB, disk.sizeGiB) } : disk;
  }),
});

export function nextStateOf(
  spec: VmSpec,
  { state, uuid, builder }: Found,
  { vino, node, newUuid }: { vino: string; node: string; newUuid: string },
): Result<VmState> {
  const { name } = spec;
  const refuse = (cause: string, remedy: string) => ({
    problem: stalled('VMNameTaken', cause, { remedy: `${remedy}, or rename the set`, field: 'spec.nodes' }),
  });
  if (state && state.vino !== vino)
    return refuse(
      `node ${node} has a VM ${name} that Vino ${state.vino} left`,
      `undefine it in libvirt and delete ${folderOf(name)} there`,
    );
  const ours = state?.uuid ?? (builder ? builderUuidOf(name) : newUuid);
  if (uuid !== undefined && uuid !== ours)
    return refuse(`libvirt on node ${node} has a domain ${name} that the agent did not make`, 'undefine it');

  if (state) {
    const firmware = spec.firmware === state.spec.firmware ? state.firmware : spec.firmware;
    return { value: { ...state, spec: withDisksOf(state.spec, spec), firmware } };
  }
  const disks = spec.disks.map((disk, index) =>
    builder && index === 0 ? { ...disk, format: 'qcow2' as const } : disk,
  );
  return {
    value: {
      vino,
      uuid: ours,
      spec: { ...spec, disks },
      firmware: builder?.firmware ?? spec.firmware,
      adopted: builder !== undefined,
      power: 'Off',
      boot: NO_OVERRIDE,
    },
  };
}

/** A blank disk in the place of a lost one would hide the loss. */
export function lostDiskProblem(
  state: VmState,
  exists: (file: string) => boolean,
  node: string,
): Outcome | undefined {
  const lost = disksOf(state).find(({ name, file }) => state.madeDisks?.includes(name) && !exists(file));
  return (
    lost &&
    stalled('DiskLost', `the disk ${lost.file} of VM ${state.spec.name} on node ${node} is gone`, {
      remedy: 'put it back, or make an empty file of that name to get a blank disk',
    })
  );
}

/**
 * Whether a VM that is to run, and does not, was switched off on purpose. `reason` is libvirt's. It also says
 * `shutdown` when QEMU was sent a signal, as when the node shuts down.
 */
export const wasSwitchedOff = (reason: string, wasSignalled: boolean): boolean =>
  reason === 'destroyed' || (reason === 'shutdown' && !wasSignalled);
