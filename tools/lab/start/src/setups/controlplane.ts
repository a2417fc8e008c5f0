import { BaremetalSet, Client, ControlPlane, type HostStatus, VmSet } from '@plinth/api-director';
import { type KubeObject, nameOf, PersistentVolumeClaim, sortedEntries } from '@plinth/api-kubernetes';
import type { Lab } from '@plinth/lab';
import { aggregate, baseImage, MACHINE_KINDS, SimulatedKubeVirt } from '@plinth/lab-stand-ins';
import { type Setup, NAMESPACE } from '../setup';
import { table } from '../table';
import { RUNTIME_NAMESPACE } from './vino-bmh';

/** A row for each virtual IP, VM and claimed machine. */
async function hostTable({ client }: Lab): Promise<string> {
  const rows = (owner: KubeObject, hosts: Record<string, HostStatus> | undefined) =>
    sortedEntries(hosts).map(([hostname, { hostRef = '', ipaddresses }]) => [
      nameOf(owner).replace('OpenStack', ''),
      hostname,
      owner.kind === BaremetalSet.kind ? hostRef : '',
      sortedEntries(ipaddresses)
        .map(([, address]) => address)
        .join(' '),
    ]);
  return table([
    ['OWNER', 'HOSTNAME', 'MACHINE', 'ADDRESSES'],
    ...(await client.list(ControlPlane)).items.flatMap((plane) => rows(plane, plane.status?.vipStatus)),
    ...(await client.list(VmSet)).items.flatMap((set) => rows(set, set.status?.vmHosts)),
    ...(await client.list(BaremetalSet)).items.flatMap((set) => rows(set, set.status?.baremetalHosts)),
  ]);
}

export const controlplane: Setup = {
  app: 'controlplane',
  foreignKinds: MACHINE_KINDS,
  awaited: [ControlPlane, VmSet, BaremetalSet, Client],
  async begin({ lab }) {
    await aggregate(lab, await SimulatedKubeVirt.start(lab));
    return {
      flags: { 'host-namespace': RUNTIME_NAMESPACE },
      simulated: ['KubeVirt'],
      provide: () =>
        lab.client.create(PersistentVolumeClaim, baseImage({ namespace: NAMESPACE, name: 'guest-image' })),
      show: () => hostTable(lab),
    };
  },
};
