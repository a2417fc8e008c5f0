import {
  type ControlPlane,
  isOwnedBy,
  requestedSubnets,
  serviceVips,
  VIP_ROLE,
  type VmSet,
} from '@plinth/api-director';
import { sortedEntries } from '@plinth/api-kubernetes';
import type { Outcome, Result } from '@plinth/conditions';
import { CONTROLLERS } from '../common/names';
import { addressBook, waitingForAddresses } from '../hosts/addresses';
import { type HostMap, hostMap } from '../hosts/entries';
import { type Network, type NetworkInputs, resolveNetworks } from '../hosts/networks';
import { mayHaveHosts } from './children';

export interface Vips {
  /** Those on which any virtual IP lies. */
  readonly networks: readonly Network[];
  readonly hosts: HostMap;
  readonly waits: readonly Outcome[];
}

/** The subnet of each service with a virtual IP of its own. Only release 17 has them. */
export const servicesOf = (plane: ControlPlane, ospVersion: string | undefined): [string, string][] =>
  ospVersion?.startsWith('17.') ? sortedEntries(serviceVips({ ...plane, status: { ospVersion } })) : [];

/** VMs may answer on the virtual IP for as long as they are on its subnet, whatever has become of their role. */
function roleSubnets(plane: ControlPlane, vmSets: readonly VmSet[]): string[] {
  const roles = sortedEntries(plane.spec.virtualMachineRoles).map(([, role]) => role);
  const held = requestedSubnets(plane);
  const running = vmSets.filter(
    (set) => isOwnedBy(set, plane, CONTROLLERS.controlPlane) && mayHaveHosts(set),
  );
  return [
    ...roles.flatMap(({ networks = [] }) => networks),
    ...running.flatMap(requestedSubnets).filter((subnet) => held.includes(subnet)),
  ];
}

/** The roles' subnets, by the roles' keys, and then the services'. */
export const subnetsOf = (
  plane: ControlPlane,
  ospVersion: string | undefined,
  vmSets: readonly VmSet[],
): string[] => [...roleSubnets(plane, vmSets), ...servicesOf(plane, ospVersion).map(([, subnet]) => subnet)];

export function vipsOf(
  plane: ControlPlane,
  ospVersion: string,
  inputs: NetworkInputs & { readonly vmSets: readonly VmSet[] },
): Result<Vips> {
  const { value: all, problem } = resolveNetworks(inputs, subnetsOf(plane, ospVersion, inputs.vmSets));
  if (problem) return { problem };
  const ofRoles = new Set(roleSubnets(plane, inputs.vmSets));
  const requests = [
    { role: VIP_ROLE, networks: all.filter(({ subnet, net }) => ofRoles.has(subnet) && net.spec.vip) },
    ...servicesOf(plane, ospVersion).map(([role, wanted]) => ({
      role,
      networks: all.filter(({ subnet }) => subnet === wanted),
    })),
  ].filter(({ networks }) => networks.length > 0);
  const addresses = new Map(
    requests.map(({ role, networks }) => {
      const hostname = role.toLowerCase();
      return [hostname, addressBook(networks, role, plane.status?.vipStatus)(hostname)];
    }),
  );
  return {
    value: {
      networks: requests.flatMap(({ networks }) => networks),
      hosts: hostMap(
        [...addresses].map(([hostname, { shown }]) => ({ hostname, hostRef: hostname, ipaddresses: shown })),
      ),
      waits: waitingForAddresses(addresses),
    },
  };
}
