import {
  anything,
  causes,
  column,
  defineResource,
  flag,
  integer,
  list,
  object,
  type ObjectOf,
  openObject,
  optional,
  optionalFields,
  optionals,
  type Static,
  text,
  textList,
  textMap,
} from '@plinth/api-schema';
import { accelerator, firmware } from './hypervisor';
import { GROUP } from './labels';

const reference = (description: string) =>
  optionals(description, {
    name: text('Its name.'),
    namespace: text("Its namespace. By default, the Vino's."),
  });

const route = optionals('', {
  network: text('The destination.'),
  netmask: text("The destination's mask."),
  gateway: text("An address, or `$vinobridge` or `$vino.nodebridgegw` for that of the node's bridge."),
});

const network = optionals('', {
  name: text('What interfaces call the network.'),
  subnet: text('A CIDR. It may have host bits set.'),
  type: text('For templates.'),
  dns_servers: textList('For templates, and for DHCP.'),
  routes: list('For templates.', route),
  staticAllocationStart: text("The first address for VMs and for the nodes' bridges."),
  staticAllocationStop: text('The last such address.'),
  allocationStart: text(
    'The first address for VMs, where no bridge needs one. `staticAllocationStart` wins over it.',
  ),
  allocationStop: text('The last such address.'),
  dhcpAllocationStart: text(
    'The first address of the IPv4 range from which each node gets a slice for DHCP.',
  ),
  dhcpAllocationStop: text('The last address of that range.'),
  instanceSubnetBitStep: integer('A slice has 2 to this power addresses. 0 or absent means 4.'),
  macPrefix: text('The first MAC address, in full. By default that of the IPPool, or `02:00:00:00:00:00`.'),
  physicalInterface: text(
    "The node's interface to join to the bridge. The agent refuses one that the node uses.",
  ),
  libvirtTemplate: text("For the original's builder. The agent ignores it."),
  bridgeName: text(
    "The network's bridge on each node. The agent's default is `vino-<name>`, with a digest for a long name.",
  ),
});

const networkInterface = optionals('', {
  name: text("The interface's name."),
  type: text('For templates.'),
  network: text('The name of one of `spec.networks`.'),
  mtu: integer(
    'For templates. A bridge that the agent makes has the largest MTU of its interfaces, and at least 1500.',
  ),
  options: textMap('For templates.'),
});

const nodeSet = optionals('', {
  name: text("The start of its VMs' names, and their flavour in the ConfigMap `vino-flavors`."),
  count: integer('How many such VMs each node runs.'),
  cpus: integer("The virtual CPUs of each VM. By default the flavour's, or 1.", { minimum: 1, maximum: 255 }),
  memoryMiB: integer("The memory of each VM. By default the flavour's, or 4096.", { minimum: 128 }),
  diskGiB: integer("The size of each VM's root disk. By default the flavour's, or 20.", { minimum: 1 }),
  firmware: firmware('The firmware of each VM. By default `uefi`.'),
  networkInterfaces: list('Each gets an IP and a MAC address.', networkInterface),
  bootInterfaceName: text('The interface whose MAC address the host boots from. By default, the first.'),
  networkDataTemplate: reference(
    "The Secret whose `template` renders each host's network data. Without it, hosts have none.",
  ),
  rootDeviceName: text('The disk for the operating system. By default `/dev/vda`, or none with `vmBridge`.'),
  enableVNC: flag(
    "Gives the VMs a VNC console with the BMC password. The agent opens it on the node's loopback address. With a template, the password shows in the annotation on the node.",
  ),
  labels: optionals('', { vmFlavor: textMap("Labels for the hosts. They win over the node's.") }),
  bmhLabels: textMap('Labels for the hosts. They win over `labels.vmFlavor`.'),
  libvirtTemplate: reference('For templates.'),
  diskDrives: anything(
    'Further disks: one `{name, type, path, options: {sizeGb, sparse}}`, or a list of them. The type is `qcow2` or `raw`, the name `root` means the root disk, and `path` is only for templates.',
  ),
});

const image = (container: string) =>
  text(
    `The image of the \`${container}\` container, if the template lets a Vino choose. The agent ignores it.`,
  );

const toleration = optionals('', {
  key: text('The key of the taint.'),
  operator: text('`Equal` or `Exists`.'),
  value: text('The value of the taint.'),
  effect: text('The effect of the taint.'),
});

const spec = object('', {
  bmcCredentials: object('What metal3 gives to Redfish.', {
    username: text('The user.'),
    password: optional(text('The password. A Vino without one waits for it, and changes nothing.')),
  }),
  ...optionalFields({
    nodeSelector: object("The nodes that run VMs. Without it, the DaemonSet template's selector stands.", {
      matchLabels: textMap('Labels that a node must have.'),
    }),
    networks: list("The VMs' networks.", network),
    nodes: list('The sets of VMs that each node runs.', nodeSet),
    nodeLabelKeysToCopy: textList('Labels that hosts take from their node.'),
    configuration: optionals('', {
      cpuExclude: text("The node's CPUs that VMs may not use, such as `0-1`."),
      redfishCredentialSecret: openObject('Accepted and ignored.', {}),
    }),
    accelerator: accelerator(
      'How the agent runs the VMs. By default `kvm`. Emulation needs no hardware support, and is much slower.',
    ),
    redfish: optionals("How metal3 reaches the agent's Redfish service.", {
      virtualMedia: flag('New hosts boot from a virtual CD, and not from the network.'),
      tlsSecret: text(
        "A TLS Secret in the runtime namespace, for all the nodes' addresses. By default the Vino's own CA signs a certificate for each node.",
      ),
      verifyCertificate: flag('Ironic checks the certificate, so it must have been given the CA.'),
    }),
    daemonSetOptions: optionals('', {
      namespacedName: reference(
        'The ConfigMap whose `template` is the DaemonSet. By default `vino-daemonset-template` in the runtime namespace. A new Vino that has neither runs the agent.',
      ),
      tolerations: list("For the agent's and libvirt's pods, as in a pod.", toleration),
      libvirtImage: image('libvirt'),
      sushyImage: image('sushy'),
      vinoBuilderImage: image('vino-builder'),
      nodeAnnotatorImage: image('labeler'),
    }),
    vmBridge: text('The bridge that exists on each node. It marks a Vino of the first generation.'),
    pxeBootImageHost: text("The server of the iPXE script that DHCP names. By default the node's address."),
    pxeBootImageHostPort: integer("That server's port. By default 80."),
    pxeBootImagePath: text("The script's path, for the agent. By default `/dualboot.ipxe`."),
  }),
});

const generation = (description: string) => integer(description, { format: 'int64' });

const status = optionals('', {
  causes,
  observedGeneration: generation('The generation of the spec that this status describes.'),
  conditions: list(
    '`ConfigMapReady` (with `vmBridge`), `DaemonSetReady`, `BMHReady`, `Ready`, and `Reconciling` or `Stalled` while true.',
    object('', {
      type: text('What the condition is about.'),
      status: text('`True` or `False`.'),
      ...optionalFields({
        reason: text(
          '`Progressing`, `ReconciliationSucceeded` or `ReconciliationFailed`. `Reconciling` and `Stalled` have the reason of the first cause.',
        ),
        message: text('The cause, and what to do next.'),
        observedGeneration: generation('The generation that the condition describes.'),
        lastTransitionTime: text('When the status last changed.', { format: 'date-time' }),
      }),
    }),
  ),
  nodes: list(
    'What the pod on each node runs, which may be older than the spec.',
    object('', {
      name: text('The node.'),
      images: textMap('The image of each container.'),
      vms: textList('The VMs that the pod has defined.'),
      restartNeeded: optional(flag('The pod lacks a VM or the current credentials until it is deleted.')),
    }),
  ),
  configMapRef: openObject('Never set.', {}),
});

export const Vino = defineResource({
  group: GROUP,
  kind: 'Vino',
  plural: 'vinoes',
  shortNames: [],
  versions: ['v1'],
  description: 'Virtual machines on Kubernetes nodes, each registered with metal3 as a BareMetalHost.',
  spec,
  status,
  columns: [
    column('Ready', '.status.conditions[?(@.type=="Ready")].status'),
    column('Message', '.status.conditions[?(@.type=="Ready")].message'),
  ],
});

/** The fields that the second generation's CRD lacks. */
export const ADDED_FIELDS = [
  ...['allocationStart', 'allocationStop'].map((field) => `networks.*.${field}`),
  ...['cpus', 'memoryMiB', 'diskGiB', 'firmware', 'labels'].map((field) => `nodes.*.${field}`),
  'accelerator',
  'redfish',
  'daemonSetOptions.tolerations',
  'vmBridge',
  'pxeBootImagePath',
];

export type Vino = ObjectOf<typeof Vino>;
export type VinoSpec = Vino['spec'];
export type NetworkSpec = Static<typeof network>;
export type InterfaceSpec = Static<typeof networkInterface>;
export type SetSpec = Static<typeof nodeSet>;
