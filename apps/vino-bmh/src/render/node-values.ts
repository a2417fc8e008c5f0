import { isList, isRecord } from '@plinth/api-kubernetes';
import type { Vino } from '@plinth/api-vino';
import type { Addressing } from '../ledger/addressing';
import { toYaml } from './yaml';

/** Like Go's `omitempty`, on which the builder's defaults rely. */
const withoutEmpty = (fields: object): object =>
  Object.fromEntries(
    Object.entries(fields).filter(([, value]) =>
      isList(value) || isRecord(value) ? Object.keys(value).length > 0 : value,
    ),
  );

/** The annotation from which a template's builder defines a node's networks and VMs. It is also a copy of the ledger. */
export function renderNodeValues(
  { spec }: Vino,
  { networks, hosts }: Addressing,
  { nodeCount, hasAgent }: { nodeCount: number; hasAgent: boolean },
): string {
  const { pxeBootImageHost, pxeBootImageHostPort, configuration, bmcCredentials } = spec;
  return toYaml({
    configuration: withoutEmpty({ cpuExclude: configuration?.cpuExclude }),
    ...withoutEmpty({
      pxeBootImageHost,
      pxeBootImageHostPort,
      nodeCount,
      networks: networks.map(({ spec: network, bridge, slice }) =>
        withoutEmpty({
          ...network,
          routes: network.routes?.map(withoutEmpty),
          bridgeIP: bridge?.ip,
          bridgeMAC: bridge?.mac,
          range: slice,
        }),
      ),
      domains: hosts.map(({ vm, bootMac, ports }) =>
        withoutEmpty({
          name: vm.name,
          role: vm.set.name,
          bootMACAddress: bootMac,
          enableVNC: vm.set.spec.enableVNC,
          // The original's builder has no other way to get it.
          vncPassword: !hasAgent && vm.set.spec.enableVNC && bmcCredentials.password,
          interfaces: ports.map((port) =>
            withoutEmpty({ ...port.spec, ipAddress: port.ip, netMask: port.netmask, macAddress: port.mac }),
          ),
        }),
      ),
    }),
  });
}
