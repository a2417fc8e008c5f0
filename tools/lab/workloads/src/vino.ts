import { readFileSync } from 'node:fs';
import { ConfigMap, isRecord, Secret, ServiceAccount } from '@plinth/api-kubernetes';
import { Vino } from '@plinth/api-vino';
import { parseAllDocuments } from 'yaml';
import { type Item, item } from './item';

function shipped(file: string, kind: string): Record<string, unknown> {
  const documents = [...parseAllDocuments(readFileSync(file, 'utf8'))].map((each): unknown => each.toJS());
  const found = documents.filter(isRecord).find((document) => document.kind === kind);
  if (!found) throw new Error(`${file} has no ${kind}`);
  return found;
}

/** A DaemonSet template and the example's network data, in a namespace that is the app's runtime namespace too. */
export function vinoTemplates(namespace: string): Item[] {
  const { data } = shipped('tools/lab/workloads/vino-template.yaml', ConfigMap.kind);
  const { stringData } = shipped('deploy/examples/vino-bmh/network-data.yaml', Secret.kind);
  return [
    item(ServiceAccount, { namespace, name: 'vino-builder' }),
    item(ConfigMap, { namespace, name: 'vino-daemonset-template' }, { data }),
    item(Secret, { namespace, name: 'network-data' }, { stringData }),
  ];
}

export const hypervisor = (namespace: string, index: number) => ({
  name: `${namespace}-hv-${index}`,
  labels: { 'example.com/cloud': namespace },
  // Documentation addresses (RFC 5737), which nothing dials.
  address: `203.0.113.${index + 1}`,
});

export const hostSet = (name: string, count: number) => ({
  name,
  count,
  networkDataTemplate: { name: 'network-data' },
  networkInterfaces: [{ name: 'eth0', type: 'network', network: 'provisioning' }],
});

/** One with a `name` selects the hypervisors of that name, and needs an `octet` of its own. */
export function vino(
  namespace: string,
  hostsPerNode: number,
  { name, octet = 23, isWide = false }: { name?: string; octet?: number; isWide?: boolean } = {},
): Item {
  const prefix = `10.${octet}`;
  const network = {
    name: 'provisioning',
    type: 'bridge',
    libvirtTemplate: 'management',
    subnet: `${prefix}.0.0/${isWide ? 16 : 20}`,
    staticAllocationStart: `${prefix}.0.10`,
    staticAllocationStop: `${prefix}.${isWide ? 63 : 7}.250`,
    dhcpAllocationStart: `${prefix}.${isWide ? 64 : 8}.0`,
    dhcpAllocationStop: `${prefix}.${isWide ? 255 : 15}.255`,
    macPrefix: `52:54:00:${octet}:00:00`,
  };
  const spec = {
    nodeSelector: { matchLabels: hypervisor(name ?? namespace, 0).labels },
    bmcCredentials: { username: 'admin', password: 'bmc-pw-1' },
    networks: [network],
    nodes: [hostSet('worker', hostsPerNode)],
  };
  return item(Vino, { namespace, name: name ?? 'lab' }, { spec });
}
