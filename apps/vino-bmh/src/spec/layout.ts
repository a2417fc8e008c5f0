import { isLabelKey, isLabelValue, isObjectName, isRecord, type Labels } from '@plinth/api-kubernetes';
import type { InterfaceSpec, SetSpec, Vino } from '@plinth/api-vino';
import { type Outcome, problemsIn, type Result, stalled, summarize } from '@plinth/conditions';
import { formatCidr, overlaps } from '@plinth/ipam';
import { type Drives, isDrives } from './drives';
import { type Network, parseNetwork } from './networks';

export const MAX_VMS_PER_NODE = 256;
const MAX_NETWORKS = 64;
const MAX_INTERFACES = 32;

export interface Interface {
  readonly name: string;
  readonly spec: InterfaceSpec;
  readonly network: Network;
}

export interface VmSet {
  readonly name: string;
  readonly spec: SetSpec;
  readonly interfaces: readonly Interface[];
  readonly boot: Interface | undefined;
  readonly labels: Labels;
  readonly drives: Drives;
}

export interface Vm {
  readonly name: string;
  readonly set: VmSet;
}

/** What a Vino wants on every node, checked. */
export interface Layout {
  readonly networks: readonly Network[];
  readonly vms: readonly Vm[];
}

export const isFirstGeneration = ({ spec }: Vino): boolean => spec.vmBridge !== undefined;

const vmNamesIn = ({ name = '', count = 0 }: SetSpec): string[] =>
  Array.from({ length: Math.min(count, MAX_VMS_PER_NODE) }, (_, index) => `${name}-${index}`);

/** Works on any spec, since a Vino that is invalid can still be deleted. */
export const vmNamesOf = ({ spec }: Vino): string[] =>
  (spec.nodes ?? []).slice(0, MAX_VMS_PER_NODE).flatMap(vmNamesIn).slice(0, MAX_VMS_PER_NODE);

const invalid = (field: string, cause: string): Outcome => stalled('InvalidSpec', cause, { field });

export function layoutOf({ spec }: Vino): Result<Layout> {
  const { networks: networkSpecs = [], nodes: setSpecs = [] } = spec;
  const vmCount = setSpecs.reduce((sum, { count = 0 }) => sum + Math.max(count, 0), 0);
  // The limits come first, because they bound the work of the other checks.
  const [excess] = [
    ...overLimit('spec.networks', 'networks', networkSpecs.length, MAX_NETWORKS),
    ...overLimit('spec.nodes', 'sets', setSpecs.length, MAX_VMS_PER_NODE),
    ...overLimit('spec.nodes', 'VMs on each node', vmCount, MAX_VMS_PER_NODE),
  ];
  if (excess) return { problem: excess };

  const selectorFault = labelFault(spec.nodeSelector?.matchLabels);
  const parsedNetworks = networkSpecs.map((network, index) =>
    parseNetwork(network, `spec.networks[${index}]`),
  );
  const networks = parsedNetworks.flatMap(({ value }) => value ?? []);
  // An interface on a network that is invalid would seem to be on an unknown one.
  const parsedSets =
    networks.length < networkSpecs.length
      ? []
      : setSpecs.map((set, index) => parseSet(set, `spec.nodes[${index}]`, networks));
  const sets = parsedSets.flatMap(({ value }) => value ?? []);
  const problems = [
    ...(selectorFault ? [invalid('spec.nodeSelector', `nodeSelector: ${selectorFault}`)] : []),
    ...problemsIn(...parsedNetworks),
    ...repeatedName('spec.networks', 'networks', networks),
    ...partialOverlaps(networks),
    ...problemsIn(...parsedSets),
    ...repeatedName('spec.nodes', 'sets', sets),
  ];
  if (problems.length > 0) return { problem: summarize(problems) };
  const vms = sets.flatMap((set) => vmNamesIn(set.spec).map((name) => ({ name, set })));
  return { value: { networks, vms } };
}

const partialOverlaps = (networks: readonly Network[]): Outcome[] =>
  networks.flatMap(({ name, path, cidr }, index) => {
    const other = networks
      .slice(0, index)
      .find((earlier) => overlaps(earlier.cidr, cidr) && earlier.cidr.prefix !== cidr.prefix);
    return other
      ? invalid(
          `${path}.subnet`,
          `network "${name}": subnet ${formatCidr(cidr)} partly overlaps that of network "${other.name}"`,
        )
      : [];
  });

function parseSet(spec: SetSpec, path: string, networks: readonly Network[]): Result<VmSet> {
  const { name = '', count = 0, networkInterfaces = [], bootInterfaceName, diskDrives: drives } = spec;
  const refuse = (field: string, fault: string) => ({
    problem: invalid(path + field, `set "${name}": ${fault}`),
  });
  if (!isObjectName(`node-${name}-0`))
    return refuse(
      '.name',
      "its name becomes part of each host's, so it must be short, and have only a-z, 0-9, '-' and '.'",
    );
  if (count < 0) return refuse('.count', `count ${count} is negative`);
  const portsPath = `${path}.networkInterfaces`;
  const [excess] = overLimit(
    portsPath,
    `interfaces in set "${name}"`,
    networkInterfaces.length,
    MAX_INTERFACES,
  );
  if (excess) return { problem: excess };

  const interfaces: Interface[] = [];
  for (const [index, port] of networkInterfaces.entries()) {
    const { name: portName = '', network: wanted = '' } = port;
    const network = networks.find((candidate) => candidate.name === wanted);
    if (!network)
      return refuse(
        `.networkInterfaces[${index}].network`,
        `interface "${portName}" is on network "${wanted}", which spec.networks lacks`,
      );
    interfaces.push({ name: portName, spec: port, network });
  }
  const [repeated] = networks.flatMap((network) =>
    repeatedName(
      portsPath,
      `interfaces of set "${name}" on network "${network.name}"`,
      interfaces.filter((port) => port.network === network),
    ),
  );
  if (repeated) return { problem: repeated };
  const boot = bootInterfaceName ? interfaces.find((port) => port.name === bootInterfaceName) : interfaces[0];
  if (bootInterfaceName && !boot)
    return refuse('.bootInterfaceName', `bootInterfaceName "${bootInterfaceName}" is none of its interfaces`);

  const labels = { ...spec.labels?.vmFlavor, ...spec.bmhLabels };
  const fault = labelFault(labels);
  if (fault) return refuse(labelFault(spec.bmhLabels) ? '.bmhLabels' : '.labels.vmFlavor', fault);
  if (!isDrives(drives))
    return refuse(
      '.diskDrives',
      'diskDrives must be {name, type, path, options: {sizeGb, sparse}}, or a list of those',
    );
  return { value: { name, spec, interfaces, boot, labels, drives } };
}

/** Checked before any write: a selector that Kubernetes would refuse matches no node, which would remove every host. */
export function labelFault(labels: unknown = {}): string | undefined {
  if (!isRecord(labels)) return 'labels must be a map';
  const label = Object.entries(labels).find(
    ([key, value]) => !isLabelKey(key) || typeof value !== 'string' || !isLabelValue(value),
  );
  return label && `"${label[0]}: ${String(label[1])}" is not a valid label`;
}

const overLimit = (field: string, what: string, count: number, limit: number): Outcome[] =>
  count > limit
    ? [stalled('TooLarge', `there are ${count} ${what}, and the limit is ${limit}`, { field })]
    : [];

function repeatedName(field: string, what: string, items: readonly { name: string }[]): Outcome[] {
  const names = items.map(({ name }) => name);
  const repeated = names.find((name, index) => names.indexOf(name) < index);
  return repeated === undefined ? [] : [invalid(field, `two ${what} are called "${repeated}"`)];
}
