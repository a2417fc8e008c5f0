import { LABELS, type MacAddress, type Net, type NetAttachment, type NetConfig } from '@plinth/api-director';
import { type Manifest, mergeMetadata } from '@plinth/api-kubernetes';
import { childMetadata } from '@plinth/runtime';
import { CONTROLLERS, FINALIZERS } from '../common/names';
import { labelledChild } from '../common/ownership';
import type { Physnet } from '../ledger/allocate-macs';
import { type IpEntry, toIpLedger } from '../ledger/ip-ledger';
import { type MacEntry, toMacLedger } from '../ledger/mac-ledger';
import type { Attachment, Layout, Subnet } from './layout';

// Ledgers are rendered with every default filled in, so that a stored one compares equal and is not written again.

export function renderAttachment(
  config: NetConfig,
  { key, name, type, configuration }: Attachment,
): Manifest<NetAttachment> {
  const labels = { [LABELS.attachKey]: key, [LABELS.attachType]: type, [type]: key };
  const { nodeNetworkConfigurationPolicy, nodeSriovConfigurationPolicy } = configuration;
  return {
    metadata: labelledChild(config, {
      name,
      labels,
      controller: CONTROLLERS.netConfig,
      finalizer: FINALIZERS.attachment,
    }),
    spec: {
      attachConfiguration:
        type === 'sriov' ? { nodeSriovConfigurationPolicy } : { nodeNetworkConfigurationPolicy },
    },
  };
}

export function renderNet(
  config: NetConfig,
  { domain }: Layout,
  subnet: Subnet,
  entries: readonly IpEntry[],
  live: Net | undefined,
): Manifest<Net> {
  const { network, isControlPlane } = subnet;
  const { cidr, allocationStart, allocationEnd, gateway = '', routes } = subnet.fields;
  const labels = {
    [LABELS.network]: network.name,
    [LABELS.networkLower]: network.nameLower,
    [LABELS.subnet]: subnet.name,
    [LABELS.controlPlaneNetwork]: String(isControlPlane),
  };
  const ours = labelledChild(config, {
    name: subnet.netName,
    labels,
    controller: CONTROLLERS.netConfig,
    finalizer: FINALIZERS.net,
  });
  return {
    metadata: mergeMetadata(live?.metadata, ours),
    spec: {
      name: network.name,
      nameLower: subnet.name,
      domainName: `${isControlPlane ? 'ctlplane' : network.name.toLowerCase()}.${domain}`,
      attachConfiguration: subnet.attachKey,
      cidr,
      allocationStart,
      allocationEnd,
      gateway,
      routes,
      vlan: subnet.vlan,
      mtu: network.mtu,
      vip: network.vip,
      roleReservations: toIpLedger(entries),
    },
  };
}

export function renderMacLedger(
  config: NetConfig,
  physnets: readonly Physnet[],
  entries: readonly MacEntry[],
  live: MacAddress | undefined,
): Manifest<MacAddress> {
  const ours = { ...childMetadata(config, config.metadata.name), finalizers: [FINALIZERS.macAddress] };
  return {
    metadata: mergeMetadata(live?.metadata, ours),
    spec: {
      physNetworks: physnets.map((physnet) => ({ name: physnet.name, macPrefix: physnet.prefix })),
      roleReservations: toMacLedger(entries),
    },
  };
}
