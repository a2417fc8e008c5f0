import {
  Client,
  type ControlPlane,
  inTheWay,
  isOwnedBy,
  roleWithDefaults,
  VmSet,
} from '@plinth/api-director';
import {
  controllerOf,
  isControlledBy,
  isTerminating,
  jsonEqual,
  type Kind,
  type Manifest,
  mergeMetadata,
  nameOf,
  sortedEntries,
} from '@plinth/api-kubernetes';
import { done, isCurrent, listSome, stalled } from '@plinth/conditions';
import { remove, type Step, update } from '@plinth/runtime';
import { labelledChild } from '../common/children';
import { CONTROLLERS, DELETE_MARK, SSH_SECRET, UNASSIGNED } from '../common/names';
import { inState } from '../common/status';

export const CLIENT_NAME = 'openstackclient';

export interface Child<T> {
  readonly name: string;
  readonly step: Step;
  /** The object, if it has the spec that we want and its status describes that. */
  readonly settled: T | undefined;
}

/**
 * Not an apply: that would inherit from the original the labels by which the child asks for its addresses, and drop
 * them. A child without a controller is adopted, as a restore leaves it so.
 */
function updateChild<T extends VmSet | Client>(
  plane: ControlPlane,
  kind: Kind<T>,
  wanted: Manifest<T> & Pick<T, 'spec' | 'metadata'>,
  live: T | undefined,
  mayAdopt = true,
): Child<T> {
  const { name } = wanted.metadata;
  const id = `${kind.kind} ${name}`;
  const failureReason = `${kind.kind}Error`;
  if (live && !(controllerOf(live) ? isControlledBy(live, plane) : mayAdopt))
    return {
      name,
      step: { id, outcome: inTheWay(failureReason, live, 'put this control plane in another namespace') },
      settled: undefined,
    };
  if (live && isTerminating(live)) return { name, step: { id, outcome: done }, settled: undefined };
  const writes = [
    update(kind, { ...wanted, metadata: mergeMetadata(live?.metadata, wanted.metadata) }, live),
  ];
  const settled = live && isCurrent(live) && jsonEqual(live.spec, wanted.spec) ? live : undefined;
  return { name, step: { id, writes, outcome: done, failureReason }, settled };
}

/** A set that has not named its hosts yet, as after a restore, may have some. */
export const mayHaveHosts = ({ status }: VmSet): boolean => !jsonEqual(status?.vmHosts, {});

const hasVms = ({ status }: VmSet) =>
  !status?.vmHosts ||
  Object.values(status.vmHosts).some(({ hostRef = UNASSIGNED }) => hostRef !== UNASSIGNED);

const isRetired = (set: VmSet, plane: ControlPlane) =>
  isOwnedBy(set, plane, CONTROLLERS.controlPlane) &&
  !Object.values(plane.spec.virtualMachineRoles).some(
    ({ roleName }) => roleName.toLowerCase() === set.metadata.name,
  );

/** A new role beside a removed one may be a misspelling of it, and its VMs would outlast the correction. */
function heldBack(roleName: string, retired: readonly VmSet[]): Child<VmSet> {
  const name = roleName.toLowerCase();
  const cause = `role ${roleName} is held back while ${listSome(retired.map(nameOf))}, whose role is no longer in the spec, has VMs`;
  const remedy = `restore that role, or annotate its VMs with ${DELETE_MARK}=true`;
  return {
    name,
    step: {
      id: `${VmSet.kind} ${name}`,
      outcome: inState(
        'Waiting',
        stalled('RoleHeldBack', cause, { remedy, field: 'spec.virtualMachineRoles' }),
      ),
    },
    settled: undefined,
  };
}

/** A VMSet for each role, by the roles' keys. */
export function roleSets(plane: ControlPlane, live: readonly VmSet[]): Child<VmSet>[] {
  const retired = live.filter((set) => isRetired(set, plane) && hasVms(set));
  const { virtualMachineRoles, passwordSecret, domainName, dnsServers, dnsSearchDomains } = plane.spec;
  return sortedEntries(virtualMachineRoles).map(([, written]) => {
    const { roleCount, ...role } = written;
    const { isTripleoRole } = roleWithDefaults(written);
    const name = role.roleName.toLowerCase();
    const spec = {
      ...role,
      vmCount: roleCount,
      isTripleoRole,
      deploymentSSHSecret: SSH_SECRET,
      passwordSecret,
      domainName,
      bootstrapDns: dnsServers,
      dnsSearchDomains,
    };
    const metadata = labelledChild(plane, CONTROLLERS.controlPlane, name);
    const namesake = live.find((set) => set.metadata.name === name);
    if (!namesake && retired.length > 0) return heldBack(role.roleName, retired);
    return updateChild(
      plane,
      VmSet,
      { metadata, spec },
      namesake,
      namesake?.spec.roleName.toLowerCase() === name,
    );
  });
}

/** The VMSets of roles that are gone. Each is scaled to 0, which removes only marked VMs, and is deleted once empty. */
export function retiredSets(plane: ControlPlane, live: readonly VmSet[]): Child<VmSet>[] {
  return live
    .filter((set) => isRetired(set, plane))
    .map((set) => {
      const metadata = labelledChild(plane, CONTROLLERS.controlPlane, set.metadata.name);
      const child = updateChild(plane, VmSet, { metadata, spec: { ...set.spec, vmCount: 0 } }, set);
      if (!jsonEqual(child.settled?.status?.vmHosts, {})) return child;
      const notice = { reason: 'RoleRemoved', message: `Deleted the empty ${nameOf(set)}` };
      return { ...child, step: { ...child.step, writes: [remove(VmSet, set)], notice }, settled: undefined };
    });
}

export function clientOf(plane: ControlPlane, live: Client | undefined): Child<Client> {
  const { spec } = plane;
  const { gitSecret, idmSecret, caConfigMap, domainName, dnsServers, dnsSearchDomains } = spec;
  const wanted = {
    metadata: labelledChild(plane, CONTROLLERS.controlPlane, CLIENT_NAME),
    spec: {
      // A control plane has no fields for these two, so the client keeps its own.
      runUID: live?.spec.runUID,
      runGID: live?.spec.runGID,
      imageURL: spec.openStackClientImageURL,
      storageClass: spec.openStackClientStorageClass,
      networks: spec.openStackClientNetworks,
      cloudName: plane.metadata.name,
      deploymentSSHSecret: SSH_SECRET,
      gitSecret,
      idmSecret,
      caConfigMap,
      domainName,
      dnsServers,
      dnsSearchDomains,
    },
  };
  return updateChild(plane, Client, wanted, live);
}
