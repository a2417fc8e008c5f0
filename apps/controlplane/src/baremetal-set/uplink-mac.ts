// An image may call a NIC something other than `ctlplaneInterface`. Given its MAC, cloud-init finds and renames it.
import { annotationOf, isList, isRecord, parsedJson, type Secret, secretValue } from '@plinth/api-kubernetes';
import type { BareMetalHost } from '@plinth/api-machines';
import { ADDRESSES_ANNOTATION } from '@plinth/api-vino';
import { mayHaveBooted } from './claim';

/** The records in the list `key` of each of `parents`. */
const listed = (parents: readonly unknown[], key: string) =>
  parents.flatMap((parent) => (isRecord(parent) && isList(parent[key]) ? parent[key].filter(isRecord) : []));

const asText = (value: unknown) => (typeof value === 'string' && value ? value : undefined);

/**
 * The MAC of the NIC that has this name in the host's inspection or in its Vino, or else of its only NIC. The boot MAC
 * is no answer where there are several, since the control plane may be on another. A machine that has booted keeps
 * what its `networkData` says.
 */
export function uplinkMacOf(
  host: BareMetalHost,
  device: string,
  networkData: Secret | undefined,
): string | undefined {
  if (networkData && mayHaveBooted(host))
    return asText(
      listed([parsedJson(secretValue(networkData, 'networkData'))], 'links')[0]?.ethernet_mac_address,
    );
  const ofVino = listed(
    listed([parsedJson(annotationOf(host, ADDRESSES_ANNOTATION))], 'domains'),
    'interfaces',
  );
  const nics = [
    ...(host.status?.hardware?.nics ?? []),
    ...ofVino.map(({ name, macAddress }) => ({ name, mac: asText(macAddress) })),
  ];
  const macs = new Set(nics.flatMap(({ mac }) => mac?.toLowerCase() ?? []));
  return (
    nics.find(({ name }) => name === device)?.mac?.toLowerCase() ??
    (macs.size === 1 ? [...macs][0] : undefined)
  );
}
