import { isOwnedBy, ownerSelector, type VmSet } from '@plinth/api-director';
import { controllerOf, PersistentVolumeClaim, Secret } from '@plinth/api-kubernetes';
import { DataVolume, VirtualMachine } from '@plinth/api-machines';
import { beside, type Sources } from '@plinth/runtime';
import { readChildren } from '../common/children';
import { CONTROLLERS } from '../common/names';
import { gatherSet, type SetInputs, unlessDeleted } from '../hosts/set';
import { rootDiskOf, userDataName } from './disks';
import { type FencingInputs, readFencing } from './fencing';
import { readWiring, type Wiring } from './nics';

export interface Inputs extends SetInputs<VmSet> {
  readonly hasKubeVirt: boolean;
  /** By name: the set's own, and others' that may have a name it needs. */
  readonly vms: ReadonlyMap<string, VirtualMachine>;
  readonly secrets: ReadonlyMap<string, Secret>;
  readonly baseImage: PersistentVolumeClaim | undefined;
  readonly baseVolume: DataVolume | undefined;
  readonly wirings: readonly Wiring[];
  readonly fencing: FencingInputs;
}

export async function gather(set: VmSet, sources: Sources): Promise<Inputs> {
  const { read } = sources;
  const ours = { namespace: set.metadata.namespace, labels: ownerSelector(set, CONTROLLERS.vmSet) };
  const stems = Object.keys(set.status?.vmHosts ?? {}).map((hostname) => hostname.replace(/\d+$/, ''));
  const secretStems = [userDataName(set), ...stems.map((stem) => `${set.metadata.name}-${stem}`)];
  const [common, vms, secrets, baseImage, baseVolume, fencing] = await Promise.all([
    gatherSet(set, read),
    readChildren(read, VirtualMachine, { ...ours, prefixes: stems }),
    readChildren(unlessDeleted(set, read), Secret, { ...ours, prefixes: secretStems }),
    read.get(PersistentVolumeClaim, beside(set, rootDiskOf(set).baseImageVolumeName)),
    read.get(DataVolume, beside(set, rootDiskOf(set).baseImageVolumeName)),
    readFencing(set, { ...sources, read: unlessDeleted(set, read) }),
  ]);
  const wirings = await Promise.all(common.nets.map((net) => readWiring(read, net)));
  return {
    ...common,
    hasKubeVirt: read.isInstalled(VirtualMachine),
    vms,
    secrets,
    baseImage,
    baseVolume,
    wirings,
    fencing,
  };
}

/** Excludes a clone, which has the labels and the hostname of its source, but another name and no owner. */
const playsHost = (vm: VirtualMachine) =>
  controllerOf(vm) !== undefined || vm.spec.template.spec.hostname === vm.metadata.name;

export const ownVms = ({ set, vms }: Inputs): Map<string, VirtualMachine> =>
  new Map([...vms].filter(([, vm]) => isOwnedBy(vm, set, CONTROLLERS.vmSet) && playsHost(vm)));
