import { isOwnedBy, ownerSelector, type VmSet } from '@plinth/api-director';
import { PersistentVolumeClaim, Secret } from '@plinth/api-kubernetes';
import { VirtualMachine } from '@plinth/api-machines';
import type { Sources } from '@plinth/runtime';
import { beside, readChildren } from '../common/children';
import { CONTROLLERS } from '../common/names';
import { gatherSet, type SetInputs } from '../hosts/set';
import { networkDataName, rootDiskOf, userDataName } from './disks';
import { type FencingInputs, readFencing } from './fencing';
import { readWiring, type Wiring } from './nics';

export interface Inputs extends SetInputs<VmSet> {
  readonly hasKubeVirt: boolean;
  /** By name: the set's own, and others' that have a name it needs. */
  readonly vms: ReadonlyMap<string, VirtualMachine>;
  readonly secrets: ReadonlyMap<string, Secret>;
  readonly baseImage: PersistentVolumeClaim | undefined;
  readonly wirings: readonly Wiring[];
  readonly fencing: FencingInputs;
}

export async function gather(set: VmSet, sources: Sources): Promise<Inputs> {
  const { read } = sources;
  const ours = { namespace: set.metadata.namespace, labels: ownerSelector(set, CONTROLLERS.vmSet) };
  const hostnames = Object.keys(set.status?.vmHosts ?? {});
  const secretNames = [userDataName(set), ...hostnames.map((hostname) => networkDataName(set, hostname))];
  const [common, vms, secrets, baseImage, fencing] = await Promise.all([
    gatherSet(set, read),
    readChildren(read, VirtualMachine, { ...ours, names: hostnames }),
    readChildren(read, Secret, { ...ours, names: secretNames }),
    read.get(PersistentVolumeClaim, beside(set, rootDiskOf(set).baseImageVolumeName)),
    readFencing(set, sources),
  ]);
  const wirings = await Promise.all(common.nets.map((net) => readWiring(read, net)));
  return {
    ...common,
    hasKubeVirt: read.isInstalled(VirtualMachine),
    vms,
    secrets,
    baseImage,
    wirings,
    fencing,
  };
}

export const ownVms = ({ set, vms }: Inputs): Map<string, VirtualMachine> =>
  new Map([...vms].filter(([, vm]) => isOwnedBy(vm, set, CONTROLLERS.vmSet)));
