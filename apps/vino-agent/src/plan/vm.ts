// Whether a VM of the record is the agent's to make or change, and what it then is.
import { hash } from 'node:crypto';
import type { DiskSpec, Firmware, VmSpec } from '@plinth/api-vino';
import { type Outcome, type Result, stalled } from '@plinth/conditions';
import { disksOf, filesOf, folderOf, NO_OVERRIDE, type VmState } from './state';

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

const named = (disks: readonly DiskSpec[], { name }: DiskSpec) => disks.find((disk) => disk.name === name);

/** A file keeps its format and never shrinks, since either would lose its data. It grows only when the VM starts. */
function withDisksOf(state: VmState, spec: VmSpec): Pick<VmState, 'spec' | 'files'> {
  const files = filesOf(state);
  const disks = spec.disks.map((disk) => {
    const file = named(files, disk);
    return file ? { ...file, sizeGiB: Math.max(file.sizeGiB, disk.sizeGiB) } : disk;
  });
  return { spec: { ...spec, disks }, files: [...files, ...disks.filter((disk) => !named(files, disk))] };
}

/** The files once the VM has started. */
export const grownFilesOf = (state: VmState): DiskSpec[] =>
  filesOf(state).map((file) => named(state.spec.disks, file) ?? file);

/** What the VM takes of its node, which includes the files of drives that it no longer has. */
export const claimOf = (state: VmState): VmSpec => ({ ...state.spec, disks: grownFilesOf(state) });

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
    return { value: { ...state, ...withDisksOf(state, spec), firmware } };
  }
  const disks = spec.disks.map((disk, index) =>
    builder && index === 0 ? { ...disk, format: 'qcow2' as const } : disk,
  );
  return {
    value: {
      vino,
      uuid: ours,
      spec: { ...spec, disks },
      files: disks,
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
