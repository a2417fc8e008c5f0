// A node's annotation is a second copy of its part of the ledger. It outlives an IPPool that was deleted or rolled back.
import { annotationOf, isList, isRecord, type Node, remembered } from '@plinth/api-kubernetes';
import { type AddressRange, VALUES_ANNOTATION } from '@plinth/api-vino';
import { parseDocument } from 'yaml';

export interface Shown {
  readonly ip: string;
  readonly mac: string;
}

export interface Published {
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

function read(annotation: string): Published {
  const document = parseDocument(annotation, { schema: 'failsafe', logLevel: 'silent' });
  let values: unknown;
  try {
    values = document.toJS();
  } catch {
    // Someone else's text shows no addresses, and is replaced.
  }
  const [networks, domains] = isRecord(values)
    ? [records(values.networks), records(values.domains)]
    : [[], []];
  const addresses = new Map<string, Shown>();
  const slices = new Map<string, AddressRange>();
  for (const { name, bridgeIP, bridgeMAC, range } of networks) {
    if (bridgeIP) addresses.set(text(name), { ip: text(bridgeIP), mac: text(bridgeMAC) });
    if (isRecord(range)) slices.set(text(name), { start: text(range.start), stop: text(range.stop) });
  }
  for (const domain of domains)
    for (const { network, name, ipAddress, macAddress } of records(domain.interfaces))
      addresses.set(portKey(text(domain.name), text(network), text(name)), {
        ip: text(ipAddress),
        mac: text(macAddress),
      });
  return { addresses, slices, vms: new Set(domains.map(({ name }) => text(name))) };
}

export const publishedOn = remembered((node: Node) => read(annotationOf(node, VALUES_ANNOTATION) ?? ''));
