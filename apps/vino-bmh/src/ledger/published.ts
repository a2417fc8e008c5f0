// The annotations of nodes and hosts are further copies of their parts of the ledger. They outlive an IPPool that was
// deleted, rolled back or never restored.
import { annotationOf, isList, isRecord, type Node, parsedJson, remembered } from '@plinth/api-kubernetes';
import type { BareMetalHost } from '@plinth/api-machines';
import { ADDRESSES_ANNOTATION, type AddressRange, VALUES_ANNOTATION } from '@plinth/api-vino';
import { readYaml } from '@plinth/yaml';

export interface Shown {
  readonly ip: string;
  readonly mac: string;
}

/** The builder's input, with nothing but its names and addresses. */
export interface AddressValues {
  readonly networks: readonly { name: string; bridgeIP?: string; bridgeMAC?: string; range?: AddressRange }[];
  readonly domains: readonly {
    name: string;
    interfaces: readonly { name: string; network: string; ipAddress: string; macAddress: string }[];
  }[];
}

export interface Published {
  readonly values: AddressValues;
  /** By `portKey`, or for a bridge by the network's name. */
  readonly addresses: ReadonlyMap<string, Shown>;
  /** By the network's name. */
  readonly slices: ReadonlyMap<string, AddressRange>;
  readonly vms: ReadonlySet<string>;
}

export const portKey = (vm: string, network: string, port: string): string =>
  JSON.stringify([vm, network, port]);

const records = (value: unknown) => (isList(value) ? value.filter(isRecord) : []);
const text = (value: unknown) => (typeof value === 'string' ? value : '');

function valuesIn(data: unknown): AddressValues {
  const { networks, domains } = isRecord(data) ? data : {};
  return {
    networks: records(networks).map(({ name, bridgeIP, bridgeMAC, range }) => ({
      name: text(name),
      bridgeIP: text(bridgeIP) || undefined,
      bridgeMAC: text(bridgeMAC) || undefined,
      range: isRecord(range) ? { start: text(range.start), stop: text(range.stop) } : undefined,
    })),
    domains: records(domains).map((domain) => ({
      name: text(domain.name),
      interfaces: records(domain.interfaces).map(({ name, network, ipAddress, macAddress }) => ({
        name: text(name),
        network: text(network),
        ipAddress: text(ipAddress),
        macAddress: text(macAddress),
      })),
    })),
  };
}

export function publishedIn(data: unknown): Published {
  const values = valuesIn(data);
  const addresses = new Map<string, Shown>();
  const slices = new Map<string, AddressRange>();
  for (const { name, bridgeIP, bridgeMAC = '', range } of values.networks) {
    if (bridgeIP) addresses.set(name, { ip: bridgeIP, mac: bridgeMAC });
    if (range) slices.set(name, range);
  }
  for (const domain of values.domains)
    for (const { network, name, ipAddress, macAddress } of domain.interfaces)
      addresses.set(portKey(domain.name, network, name), { ip: ipAddress, mac: macAddress });
  return { values, addresses, slices, vms: new Set(values.domains.map(({ name }) => name)) };
}

/** All the annotations of an object may have this many bytes. */
const MAX_LENGTH = 256 * 1024;

/** An annotation that cannot be parsed counts as empty, and is replaced. */
export const publishedOn = remembered((node: Node) => {
  const annotation = annotationOf(node, VALUES_ANNOTATION) ?? '';
  const read = readYaml(annotation, { schema: 'failsafe', mayRepeatKeys: true, maxLength: MAX_LENGTH });
  return publishedIn(read.fault === undefined ? read.value : undefined);
});

export const publishedOnHost = remembered((host: BareMetalHost) =>
  publishedIn(parsedJson(annotationOf(host, ADDRESSES_ANNOTATION))),
);

/** What each node and its hosts show, by the node's name. */
export function publishedByNode(
  nodes: readonly Node[],
  hosts: ReadonlyMap<string, readonly BareMetalHost[]>,
): Map<string, Published[]> {
  const shown = new Map(nodes.map((node) => [node.metadata.name, [publishedOn(node)]]));
  for (const [name, own] of hosts) shown.set(name, [...(shown.get(name) ?? []), ...own.map(publishedOnHost)]);
  return shown;
}
