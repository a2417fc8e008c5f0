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
  type: text('For templates and the builder.'),
  dns_servers: textList('For templates and the builder.'),
  routes: list('For templates and the builder.', route),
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
  physicalInterface: text("The node's interface that the builder joins to the bridge."),
  libvirtTemplate: text("Which of the builder's network templates to use."),
  bridgeName: text('The bridge that the builder makes.'),
});

const networkInterface = optionals('', {
  name: text("The interface's name."),
  type: text('For templates and the builder.'),
  network: text('The name of one of `spec.networks`.'),
  mtu: integer('For templates and the builder.'),
  options: textMap('For templates and the builder.'),
});

const nodeSet = optionals('', {
  name: text("The start of its VMs' names, and the builder's flavour for them."),
  count: integer('How many such VMs each node runs.'),
  networkInterfaces: list('Each gets an IP and a MAC address.', networkInterface),
  bootInterfaceName: text('The interface whose MAC address the host boots from. By default, the first.'),
  networkDataTemplate: reference(
    "The Secret whose `template` renders each host's network data. Without it, hosts have none.",
  ),
  rootDeviceName: text('The disk for the operating system. By default `/dev/vda`, or none with `vmBridge`.'),
  enableVNC: flag(
    'Gives the VMs a VNC console. Its password is the BMC password, which then shows in the annotation on the node.',
  ),
  labels: optionals('', { vmFlavor: textMap("Labels for the hosts. They win over the node's.") }),
  bmhLabels: textMap('Labels for the hosts. They win over `labels.vmFlavor`.'),
  libvirtTemplate: reference('For templates.'),
  diskDrives: anything(
    'For templates: one `{name, type, path, options: {sizeGb, sparse}}`, or a list of them.',
  ),
});

const image = (container: string) =>
  text(
    `The image of the \`${container}\` container, if the template lets a Vino choose, as the default one does.`,
  );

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
    configuration: optionals('For the builder.', {
      cpuExclude: text("The node's CPUs that VMs may not use, such as `0-1`."),
      redfishCredentialSecret: openObject('Accepted and ignored.', {}),
    }),
    daemonSetOptions: optionals('', {
      namespacedName: reference(
        'The ConfigMap whose `template` is the DaemonSet. By default `vino-daemonset-template` in the runtime namespace.',
      ),
      libvirtImage: image('libvirt'),
      sushyImage: image('sushy'),
      vinoBuilderImage: image('vino-builder'),
      nodeAnnotatorImage: image('labeler'),
    }),
    vmBridge: text('The bridge that exists on each node. It marks a Vino of the first generation.'),
    pxeBootImageHost: text('For the builder: where VMs fetch their boot image.'),
    pxeBootImageHostPort: integer("That server's port."),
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

export type Vino = ObjectOf<typeof Vino>;
export type VinoSpec = Vino['spec'];
export type NetworkSpec = Static<typeof network>;
export type InterfaceSpec = Static<typeof networkInterface>;
export type SetSpec = Static<typeof nodeSet>;
