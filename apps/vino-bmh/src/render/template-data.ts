// The data of a network-data template. Every field of both generations can be named. A struct that is printed whole,
// or given to toJson, shows those of the Vino's own generation, in the original's order.
import type { ObjectRef } from '@plinth/api-kubernetes';
import type { InterfaceSpec, Vino } from '@plinth/api-vino';
import { type Field, go, type Struct, type Value } from '@plinth/templating';
import type { Host, Port, SiteNetwork } from '../ledger/addressing';
import type { Drive, Drives } from '../spec/drives';
import { isFirstGeneration, type VmSet } from '../spec/layout';

const { bool, embedded, hidden, int, pointer, slice, string, stringMap, strings, struct } = go;

/** Marks the fields that only one generation has. */
interface Generations {
  readonly isFirst: boolean;
  readonly first: (field: Field) => Field;
  readonly second: (field: Field) => Field;
}

const field = (name: string, json: string, value: Value): Field => go.field(name, value, `${json},omitempty`);

const text = (name: string, json: string, value: string | undefined): Field =>
  field(name, json, string(value));

const reference = ({ name, namespace }: Partial<ObjectRef> = {}): Struct =>
  struct('v1.NamespacedName', [text('Name', 'name', name), text('Namespace', 'namespace', namespace)]);

const networkInterface = ({ name, type, network, mtu, options }: InterfaceSpec): Struct =>
  struct('v1.NetworkInterface', [
    text('Name', 'name', name),
    text('Type', 'type', type),
    text('NetworkName', 'network', network),
    field('MTU', 'mtu', int(mtu)),
    field('Options', 'options', stringMap(options)),
  ]);

const drive = ({ name, type, path, options }: Drive): Struct =>
  struct('v1.DiskDrivesTemplate', [
    text('Name', 'name', name),
    text('Type', 'type', type),
    text('Path', 'path', path),
    field(
      'Options',
      'options',
      pointer(
        'v1.DiskOptions',
        options &&
          struct('v1.DiskOptions', [
            field('SizeGB', 'sizeGb', int(options.sizeGb)),
            field('Sparse', 'sparse', bool(options.sparse)),
          ]),
      ),
    ),
  ]);

function diskDrives(drives: Drives, { isFirst }: Generations): Value {
  const type = 'v1.DiskDrivesTemplate';
  if (Array.isArray(drives)) return slice(type, drives.map(drive));
  return drives || isFirst ? pointer(type, drives && drive(drives)) : slice(type, undefined);
}

function nodeSet({ spec, drives }: VmSet, generations: Generations): Struct {
  const { first, second } = generations;
  return struct('v1.NodeSet', [
    text('Name', 'name', spec.name),
    field('Count', 'count', int(spec.count)),
    first(
      field(
        'NodeLabel',
        'labels',
        struct('v1.VMNodeFlavor', [field('VMFlavor', 'vmFlavor', stringMap(spec.labels?.vmFlavor))]),
      ),
    ),
    second(field('BMHLabels', 'bmhLabels', stringMap(spec.bmhLabels))),
    field('LibvirtTemplateDefinition', 'libvirtTemplate', reference(spec.libvirtTemplate)),
    field(
      'NetworkInterfaces',
      'networkInterfaces',
      slice('v1.NetworkInterface', spec.networkInterfaces?.map(networkInterface)),
    ),
    field('DiskDrives', 'diskDrives', diskDrives(drives, generations)),
    field('NetworkDataTemplate', 'networkDataTemplate', reference(spec.networkDataTemplate)),
    second(text('RootDeviceName', 'rootDeviceName', spec.rootDeviceName)),
    second(text('BootInterfaceName', 'bootInterfaceName', spec.bootInterfaceName)),
    second(field('EnableVNC', 'enableVNC', bool(spec.enableVNC))),
  ]);
}

function network(
  { network: { written }, spec, bridge, slice: dhcp }: SiteNetwork,
  { isFirst, first, second }: Generations,
): Struct {
  const routes = spec.routes?.map((route) =>
    struct('v1.VMRoutes', [
      text('Network', 'network', route.network),
      text('Netmask', 'netmask', route.netmask),
      text('Gateway', 'gateway', route.gateway),
    ]),
  );
  const declared = struct('v1.Network', [
    text('Name', 'name', spec.name),
    text('SubNet', 'subnet', spec.subnet),
    second(text('DHCPAllocationStart', 'dhcpAllocationStart', spec.dhcpAllocationStart)),
    second(text('DHCPAllocationStop', 'dhcpAllocationStop', spec.dhcpAllocationStop)),
    second(field('InstanceSubnetBitStep', 'instanceSubnetBitStep', int(spec.instanceSubnetBitStep))),
    text('Type', 'type', spec.type),
    first(text('AllocationStart', 'allocationStart', written.start)),
    first(text('AllocationStop', 'allocationStop', written.stop)),
    second(text('StaticAllocationStart', 'staticAllocationStart', written.start)),
    second(text('StaticAllocationStop', 'staticAllocationStop', written.stop)),
    field('DNSServers', 'dns_servers', strings(spec.dns_servers)),
    field('Routes', 'routes', slice('v1.VMRoutes', routes)),
    second(text('MACPrefix', 'macPrefix', spec.macPrefix)),
    second(text('PhysicalInterface', 'physicalInterface', spec.physicalInterface)),
    second(text('LibvirtTemplate', 'libvirtTemplate', spec.libvirtTemplate)),
    second(text('BridgeName', 'bridgeName', spec.bridgeName)),
  ]);
  const range = struct('v1.Range', [
    go.field('Start', string(dhcp?.start), 'start'),
    go.field('Stop', string(dhcp?.stop), 'stop'),
  ]);
  const issued = [
    text('BridgeIP', 'bridgeIP', bridge?.ip),
    text('BridgeMAC', 'bridgeMAC', bridge?.mac),
    field('Range', 'range', range),
    embedded(declared),
  ];
  return isFirst
    ? struct(declared.type, [...declared.fields, ...issued.map(hidden)])
    : struct('v1.BuilderNetwork', issued);
}

const builderInterface = (port: Port): Struct =>
  struct('v1.BuilderNetworkInterface', [
    text('IPAddress', 'ipAddress', port.ip),
    text('NetMask', 'netMask', port.netmask),
    text('MACAddress', 'macAddress', port.mac),
    embedded(networkInterface(port.spec)),
  ]);

const builderDomain = ({ vm, bootMac, ports }: Host, password: string | undefined): Struct =>
  struct('v1.BuilderDomain', [
    text('Name', 'name', vm.name),
    text('Role', 'role', vm.set.name),
    text('BootMACAddress', 'bootMACAddress', bootMac),
    field('EnableVNC', 'enableVNC', bool(vm.set.spec.enableVNC)),
    text('VNCPassword', 'vncPassword', password),
    field('Interfaces', 'interfaces', slice('v1.BuilderNetworkInterface', ports.map(builderInterface))),
  ]);

function generated({ ports }: Host): Struct {
  // Reversed, so that the first of two interfaces on one network wins.
  const mapOf = (entryOf: (port: Port) => [string, string]) =>
    stringMap(Object.fromEntries(ports.toReversed().map(entryOf)));
  return struct('controllers.generatedValues', [
    go.field(
      'IPAddresses',
      mapOf((port) => [port.network.name, port.ip]),
    ),
    go.field(
      'MACAddresses',
      mapOf((port) => [port.name, port.mac]),
    ),
  ]);
}

export function templateData(vino: Vino, networks: readonly SiteNetwork[], host: Host): Struct {
  const isFirst = isFirstGeneration(vino);
  const shown = (visible: Field) => visible;
  const generations = { isFirst, first: isFirst ? shown : hidden, second: isFirst ? hidden : shown };
  const heads = [go.field('BMHName', string(host.name)), go.field('Node', nodeSet(host.vm.set, generations))];
  return struct('networkTemplateValues', [
    ...(isFirst ? heads.reverse() : heads),
    go.field(
      'Networks',
      slice(
        isFirst ? 'v1.Network' : 'v1.BuilderNetwork',
        networks.map((each) => network(each, generations)),
      ),
    ),
    generations.first(go.field('Generated', generated(host))),
    generations.second(embedded(builderDomain(host, vino.spec.bmcCredentials.password))),
  ]);
}
