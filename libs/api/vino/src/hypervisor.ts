import {
  causes,
  choice,
  column,
  defineResource,
  flag,
  integer,
  list,
  object,
  type ObjectOf,
  optional,
  optionalFields,
  optionals,
  type Static,
  text,
  textList,
} from '@plinth/api-schema';

// The agent puts these in paths, arguments and dnsmasq's options, so the API server checks their form.
export const LINK_NAME = /^[A-Za-z0-9][A-Za-z0-9_.-]{0,14}$/;
export const DISK_NAME = /^[A-Za-z0-9][A-Za-z0-9_-]{0,19}$/;
export const BOOT_URL = /^http:\/\/[A-Za-z0-9.-]{1,253}:[0-9]{1,5}\/[A-Za-z0-9_./~-]*$/;

const linkName = (description: string) => text(description, { pattern: LINK_NAME.source });
const address = (description: string) => text(description, { pattern: '^[0-9a-f.:]+$' });
const mac = (description: string) => text(description, { pattern: '^([0-9a-fA-F]{2}:){5}[0-9a-fA-F]{2}$' });
const vmName = text('Its name in libvirt and in Redfish.', { pattern: '^[a-z0-9.-]*-[0-9]+$' });

export const firmware = (description: string) => choice(description, ['uefi', 'bios']);
export const accelerator = (description: string) => choice(description, ['kvm', 'emulation']);

export const diskSchema = object('', {
  name: text('Its name, which the guest sees as its serial number.', { pattern: DISK_NAME.source }),
  sizeGiB: integer('Its size.', { minimum: 1 }),
  format: choice('The format of its file.', ['qcow2', 'raw']),
  sparse: flag('Whether its file takes space only as it is written.'),
});

export const vmSchema = object('', {
  name: vmName,
  cpus: integer('Its virtual CPUs.', { minimum: 1 }),
  memoryMiB: integer('Its memory.', { minimum: 1 }),
  firmware: firmware('The firmware of a new VM. A change of this field also reaches a VM that exists.'),
  disks: list('The root disk, and then any others.', diskSchema, { minItems: 1 }),
  interfaces: list(
    'Its network interfaces, in order.',
    object('', {
      mac: mac('Its MAC address.'),
      bridge: linkName('The bridge that it is on.'),
      boot: optional(flag('The VM boots from the network through this one.')),
    }),
  ),
  ...optionalFields({
    vnc: flag("It has a VNC console on the node's loopback address."),
    plainHttp: flag('Redfish also serves it without TLS, because its host has such an address.'),
  }),
});

export const bridgeSchema = object('', {
  name: linkName('Its name on the node.'),
  addresses: list("The node's addresses on it.", text('', { pattern: '^[0-9a-f.:]+/[0-9]+$' })),
  dhcp: list(
    'The addresses that DHCP gives to the VMs.',
    object('', {
      start: address('The first address.'),
      stop: address('The last address.'),
      netmask: address("The subnet's mask."),
      dnsServers: list('The IPv4 name servers.', address('')),
    }),
  ),
  ...optionalFields({
    existing: flag('Something else makes it, and the agent waits for it.'),
    mac: mac('Its MAC address, if the agent makes it.'),
    mtu: integer('Its MTU, if the agent makes it.'),
    uplink: linkName("The node's interface that is joined to it."),
  }),
});

const credential = object('', {
  salt: text('The salt.'),
  hash: text('The scrypt hash of `username:password`.'),
});

export const hypervisorSpecSchema = object('', {
  vino: text('The Vino, as `namespace/name`. The agent of any other ignores this object.'),
  accelerator: accelerator('How the VMs run.'),
  excludedCpus: list("The node's CPUs that VMs may not use.", integer('')),
  bootUrl: optional(text('The iPXE script that DHCP names.', { pattern: BOOT_URL.source })),
  credentials: list(
    'What Redfish accepts. The first is current, and metal3 may still use others.',
    credential,
  ),
  certificate: optional(text("A certificate for `status.publicKey` from the Vino's CA, in PEM.")),
  tlsSecret: optional(text("The Secret with the user's own certificate, which is served in its place.")),
  bridges: list('The bridges. One that is left out goes once no VM is on it.', bridgeSchema),
  vms: list('The VMs. One that is left out stays as it is.', vmSchema),
  removals: textList('The UUIDs of the VMs to delete, with their disks.'),
});

const vmStatus = object('', {
  name: vmName,
  uuid: text('Its UUID. A VM that is made again has another.'),
  firmware: firmware('The firmware that it starts with.'),
  cpus: integer('The virtual CPUs that it starts with.'),
  memoryMiB: integer('The memory that it starts with.'),
  disks: optional(list('The disks that it starts with.', diskSchema)),
  defined: flag('libvirt has it, with its disks.'),
});

const status = optionals('', {
  causes,
  observedGeneration: integer('The generation that the agent has acted on.', { format: 'int64' }),
  publicKey: text('The key for TLS, in PEM. Its private part never leaves the node.'),
  vms: list("The Vino's VMs on the node.", vmStatus),
  bridges: textList('The bridges that the agent has made or changed.'),
});

export const Hypervisor = defineResource({
  group: 'plinth.internal',
  kind: 'Hypervisor',
  plural: 'hypervisors',
  shortNames: [],
  versions: ['v1'],
  description:
    "The VMs and bridges of the node of the same name. vino-bmh writes the spec in its runtime namespace, and the node's agent writes the status.",
  spec: hypervisorSpecSchema,
  status,
  columns: [column('Vino', '.spec.vino'), column('Problem', '.status.causes[0].cause')],
});

export type Hypervisor = ObjectOf<typeof Hypervisor>;
export type HypervisorSpec = Static<typeof hypervisorSpecSchema>;
export type HypervisorStatus = Static<typeof status>;
export type VmSpec = Static<typeof vmSchema>;
export type VmStatus = Static<typeof vmStatus>;
export type DiskSpec = Static<typeof diskSchema>;
export type BridgeSpec = Static<typeof bridgeSchema>;
export type CredentialHash = Static<typeof credential>;
export type Firmware = VmSpec['firmware'];

/** The status, if the agent has acted on the spec as it is now. */
export const currentStatusOf = (record: Hypervisor | undefined): HypervisorStatus | undefined =>
  record?.status?.observedGeneration === record?.metadata.generation ? record?.status : undefined;
