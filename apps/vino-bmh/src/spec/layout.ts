import { isLabelKey, isLabelValue, isObjectName, isRecord, type Labels } from '@plinth/api-kubernetes';
import type { InterfaceSpec, SetSpec, Vino } from '@plinth/api-vino';
import { formatCidr, overlaps } from '@plinth/ipam';
import { refuse } from '../refusal';
import { checkDrives, type Drives } from './drives';
import { checkNetwork, type Network } from './networks';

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

export function layoutOf({ spec }: Vino): Layout {
  const { networks: networkSpecs = [], nodes: setSpecs = [] } = spec;
  checkCount('networks', networkSpecs.length, MAX_NETWORKS);
  checkCount('sets', setSpecs.length, MAX_VMS_PER_NODE);
  checkCount(
    'VMs on each node',
    setSpecs.reduce((sum, { count = 0 }) => sum + Math.max(count, 0), 0),
    MAX_VMS_PER_NODE,
  );

  checkLabels('nodeSelector', spec.nodeSelector?.matchLabels);
  const networks = networkSpecs.map(checkNetwork);
  checkDistinct(
    'networks',
    networks.map(({ name }) => name),
  );
  for (const [index, { name, cidr }] of networks.entries()) {
    const other = networks
      .slice(0, index)
      .find((earlier) => overlaps(earlier.cidr, cidr) && earlier.cidr.prefix !== cidr.prefix);
    if (other)
      refuse(`network "${name}": subnet ${formatCidr(cidr)} partly overlaps that of network "${other.name}"`);
  }
  const sets = setSpecs.map((set) => checkSet(set, networks));
  checkDistinct(
    'sets',
    sets.map(({ name }) => name),
  );
  return { networks, vms: sets.flatMap((set) => vmNamesIn(set.spec).map((name) => ({ name, set }))) };
}

function checkSet(spec: SetSpec, networks: readonly Network[]): VmSet {
  const { name = '', count = 0, networkInterfaces = [], bootInterfaceName } = spec;
  const invalid = (problem: string) => refuse(`set "${name}": ${problem}`);
  if (!isObjectName(`node-${name}-0`))
    invalid("its name becomes part of each host's, so it must be short, and have only a-z, 0-9, '-' and '.'");
  if (count < 0) invalid(`count ${count} is negative`);
  checkCount(`interfaces in set "${name}"`, networkInterfaces.length, MAX_INTERFACES);

  const interfaces = networkInterfaces.map((port): Interface => {
    const { name: portName = '', network: wanted = '' } = port;
    const network = networks.find((candidate) => candidate.name === wanted);
    return {
      name: portName,
      spec: port,
      network:
        network ?? invalid(`interface "${portName}" is on network "${wanted}", which spec.networks lacks`),
    };
  });
  for (const network of networks) {
    const names = interfaces.filter((port) => port.network === network).map((port) => port.name);
    checkDistinct(`interfaces of set "${name}" on network "${network.name}"`, names);
  }
  const boot = bootInterfaceName
    ? (interfaces.find((port) => port.name === bootInterfaceName) ??
      invalid(`bootInterfaceName "${bootInterfaceName}" is none of its interfaces`))
    : interfaces[0];

  const labels = { ...spec.labels?.vmFlavor, ...spec.bmhLabels };
  checkLabels(`set "${name}"`, labels);
  return { name, spec, interfaces, boot, labels, drives: checkDrives(spec) };
}

/** Before any write. A selector that Kubernetes would refuse matches no node, which would remove every host. */
export function checkLabels(where: string, labels: unknown = {}): void {
  if (!isRecord(labels)) refuse(`${where}: labels must be a map`);
  for (const [key, value] of Object.entries(labels))
    if (!isLabelKey(key) || typeof value !== 'string' || !isLabelValue(value))
      refuse(`${where}: "${key}: ${String(value)}" is not a valid label`);
}

function checkCount(what: string, count: number, limit: number): void {
  if (count > limit) refuse(`there are ${count} ${what}, and the limit is ${limit}`);
}

function checkDistinct(what: string, names: readonly string[]): void {
  const repeated = names.find((name, index) => names.indexOf(name) < index);
  if (repeated !== undefined) refuse(`two ${what} are called "${repeated}"`);
}
