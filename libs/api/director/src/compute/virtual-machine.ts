import {
  choice,
  defaulted,
  flag,
  integer,
  list,
  object,
  optional,
  type Rule,
  sameValue,
  type Static,
  text,
  textMap,
  unlessStored,
  withDefaults,
} from '@plinth/api-schema';
import { networks, roleName } from './hosts';

const ACCESS_MODES = ['ReadWriteOnce', 'ReadWriteMany'] as const;
const VOLUME_MODES = ['Block', 'Filesystem'] as const;

const size = integer('The size of the disk, in Gi.', { format: 'int32' });
const baseImage = optional(text('The PersistentVolumeClaim to copy the disk from.', { maxLength: 253 }));
const storageClass = optional(
  text("The disk's storage class. Absent means the cluster's default.", { maxLength: 253 }),
);

const disk = {
  name: optional(text('The name of an additional disk.', { maxLength: 63 })),
  diskSize: size,
  baseImageVolumeName: baseImage,
  storageClass,
  storageAccessMode: optional(defaulted('ReadWriteMany', choice("The disk's access mode.", ACCESS_MODES))),
  storageVolumeMode: optional(defaulted('Filesystem', choice("The disk's volume mode.", VOLUME_MODES))),
  dedicatedIOThread: optional(defaulted(false, flag('Give the disk an I/O thread of its own.'))),
};

const anyDisk = object('', disk);

/** For a root disk in either form, and for an additional disk. */
export const diskWithDefaults = (fields: Static<typeof anyDisk>) => withDefaults(anyDisk, fields);

const additionalDisks = list('Blank disks beside the root disk.', object('', disk), {
  maxItems: 32,
  rules: [
    {
      rule: "self.all(d, has(d.name) && d.name != 'rootdisk' && d.name.matches('^[a-z0-9]([-a-z0-9]*[a-z0-9])?$'))",
      message: 'each disk needs a name of lower-case letters, digits and hyphens, other than rootdisk',
    },
    {
      rule: 'self.all(d, !has(d.name) || self.exists_one(e, has(e.name) && e.name == d.name))',
      message: 'disk names must differ',
    },
    {
      rule: `self.all(d, oldSelf.all(e, !has(d.name) || !has(e.name) || d.name != e.name || (d.diskSize == e.diskSize && ${sameValue("d.?storageClass.orValue('')", "e.?storageClass.orValue('')")} && d.storageAccessMode == e.storageAccessMode && d.storageVolumeMode == e.storageVolumeMode)))`,
      message: "a disk's size, class and modes cannot be changed",
    },
  ],
});

/** The fields that a control plane's role and a VMSet share. */
export const virtualMachine = {
  roleName,
  cores: integer('The CPU cores of each VM.', { format: 'int32' }),
  memory: integer('The memory of each VM, in Gi.', { format: 'int32' }),
  ctlplaneInterface: optional(
    defaulted('enp2s0', text('The interface on the control plane network, as the guest names it.')),
  ),
  networks: optional(networks(['ctlplane', 'external', 'internalapi', 'tenant', 'storage', 'storagemgmt'])),
  rootDisk: optional(
    object('The boot disk. Without it, the five flat disk fields describe that disk.', disk),
  ),
  // The flat fields have no defaults, which would make a manifest with rootDisk seem to have both forms.
  diskSize: optional(size),
  baseImageVolumeName: baseImage,
  storageClass,
  storageAccessMode: optional(choice("The disk's access mode. Absent means ReadWriteMany.", ACCESS_MODES)),
  storageVolumeMode: optional(choice("The disk's volume mode. Absent means Filesystem.", VOLUME_MODES)),
  additionalDisks: optional(additionalDisks),
  ioThreadsPolicy: optional(choice("KubeVirt's policy for I/O threads.", ['auto', 'shared'])),
  blockMultiQueue: optional(defaulted(false, flag('Give each disk one queue per core.'))),
  nodeSelector: optional(textMap('The labels of the nodes that may run the VMs.')),
  evictionStrategy: optional(
    choice('What happens to a VM when its node is drained.', ['None', 'LiveMigrate']),
  ),
  runStrategy: optional(
    defaulted('Manual', choice("KubeVirt's run strategy.", ['Always', 'Halted', 'Manual', 'RerunOnFailure'])),
  ),
};

const ROOT_DISK_FALLBACKS = {
  diskSize: '0',
  baseImageVolumeName: "''",
  storageClass: "''",
  storageAccessMode: "'ReadWriteMany'",
  storageVolumeMode: "'Filesystem'",
};

const rootDisk = (self: string, field: keyof typeof ROOT_DISK_FALLBACKS) =>
  `(has(${self}.rootDisk) ? ${self}.rootDisk.?${field} : ${self}.?${field}).orValue(${ROOT_DISK_FALLBACKS[field]})`;

export const rootDiskRules: Rule[] = [
  {
    rule: `${rootDisk('self', 'diskSize')} > 0 && ${rootDisk('self', 'baseImageVolumeName')} != ''`,
    message: 'the root disk needs a diskSize and a baseImageVolumeName',
  },
  ...(
    ['diskSize', 'baseImageVolumeName', 'storageClass', 'storageAccessMode', 'storageVolumeMode'] as const
  ).map((field) => ({
    // An object has no root disk only once another CRD has dropped it, and must be able to get it back.
    rule: `${rootDisk('oldSelf', 'diskSize')} == 0 || ${sameValue(rootDisk('self', field), rootDisk('oldSelf', field))}`,
    message: `the root disk's ${field} cannot be changed`,
  })),
];

/** KubeVirt takes 63 characters for a disk's name, which is `<role>-<n>-<four digits>-<name>`. */
export const diskNamesFit = (count: string): Rule =>
  unlessStored(
    (self) =>
      `!has(${self}.additionalDisks) || ${self}.additionalDisks.all(d, !has(d.name) || size(${self}.roleName) + size(d.name) + (${self}.${count} > 100 ? 3 : ${self}.${count} > 10 ? 2 : 1) <= 56)`,
    "roleName, a VM's number and a disk's name may have 56 characters together, since KubeVirt takes no longer name",
  );

/** The fields that the original's `v1beta1` lacks, and without which a VM would change. */
export const ADDED_VM_FIELDS = [
  'rootDisk',
  'additionalDisks',
  'ioThreadsPolicy',
  'blockMultiQueue',
  'nodeSelector',
  'evictionStrategy',
  'runStrategy',
];
