// What the agent keeps on the node's disk. Later releases must read it, so a new field has to be optional.
import {
  choice,
  flag,
  integer,
  list,
  object,
  optional,
  type Static,
  text,
  textList,
} from '@plinth/api-schema';
import {
  accelerator,
  AGENT_PATHS,
  bridgeSchema,
  diskSchema,
  type DiskSpec,
  firmware,
  vmSchema,
} from '@plinth/api-vino';

export const BOOT_TARGETS = ['None', 'Hdd', 'Pxe', 'Cd'] as const;
export const BOOT_DURATIONS = ['Disabled', 'Once', 'Continuous'] as const;

export const vmStateSchema = object('', {
  vino: text('The Vino that it was made for.'),
  uuid: text("The UUID of its domain. A domain with another is not the agent's."),
  spec: vmSchema,
  firmware: firmware('As Redfish or the record last set it.'),
  adopted: flag("The original's builder made it, so it has that machine type and root disk."),
  power: choice('Whether it is to run.', ['On', 'Off']),
  boot: object('', { target: choice('', BOOT_TARGETS), enabled: choice('', BOOT_DURATIONS) }),
  startedOnce: optional(
    flag('A start has begun with the override for one boot, which is used up if the VM runs.'),
  ),
  media: optional(text('The URL that the CD in its drive came from.')),
  verifiesMedia: optional(flag('The certificate of a server of media is checked.')),
  madeDisks: optional(textList('The names of the disks whose files have existed.')),
  files: optional(
    list('What its disk files are now, also those of drives that it no longer has.', diskSchema),
  ),
  definition: optional(text('A digest of the XML that libvirt was last given.')),
});

export const bridgeStateSchema = object('', {
  spec: bridgeSchema,
  made: flag('The agent made it.'),
  addresses: textList('Those that the agent added.'),
  uplink: optional(text('The interface that the agent joined to it.')),
});

export const platformSchema = object('', {
  accelerator: accelerator(''),
  cpus: list('The CPUs that VMs may use.', integer('')),
});

export type VmState = Static<typeof vmStateSchema>;
export type BridgeState = Static<typeof bridgeStateSchema>;
export type Boot = VmState['boot'];

export const NO_OVERRIDE: Boot = { target: 'None', enabled: 'Disabled' };

export const VMS_FOLDER = `${AGENT_PATHS.state}/vms`;
export const AGENT_FOLDER = `${AGENT_PATHS.state}/agent`;

export const folderOf = (vm: string): string => `${VMS_FOLDER}/${vm}`;
export const mediaFileOf = (vm: string): string => `${folderOf(vm)}/media.iso`;
export const builderDiskOf = (vm: string): string => `${AGENT_PATHS.builderDisks}/${vm}`;

export interface DiskFile extends DiskSpec {
  readonly file: string;
}

export const disksOf = ({ spec, adopted }: VmState): DiskFile[] =>
  spec.disks.map((disk, index) => ({
    ...disk,
    file: adopted && index === 0 ? builderDiskOf(spec.name) : `${folderOf(spec.name)}/${disk.name}.disk`,
  }));

export const filesOf = ({ files, spec }: VmState): DiskSpec[] => [...(files ?? spec.disks)];
