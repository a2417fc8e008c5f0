import { BaremetalSet, Client, ControlPlane, type HostStatus, VmSet } from '@plinth/api-director';
import { type KubeObject, nameOf, PersistentVolumeClaim, sortedEntries } from '@plinth/api-kubernetes';
import type { Lab } from '@plinth/lab';
import { baseImage, MACHINE_KINDS, SimulatedKubeVirt } from '@plinth/lab-machines';
import { type Act, NAMESPACE } from '../act';
import { table } from '../table';

/** A row for each virtual IP, VM and claimed machine. */
async function hostTable({ client }: Lab): Promise<string> {
  const rows = (owner: KubeObject, hosts: Record<string, HostStatus> | undefined) =>
    sortedEntries(hosts).map(([hostname, { provisioningState = '', ipaddresses }]) => [
      nameOf(owner),
      hostname,
      provisioningState,
      sortedEntries(ipaddresses)
        .map(([, address]) => address)
        .join(' '),
    ]);
  return table([
    ['OWNER', 'HOSTNAME', 'STATE', 'ADDRESSES'],
    ...(await client.list(ControlPlane)).items.flatMap((plane) => rows(plane, plane.status?.vipStatus)),
    ...(await client.list(VmSet)).items.flatMap((set) => rows(set, set.status?.vmHosts)),
    ...(await client.list(BaremetalSet)).items.flatMap((set) => rows(set, set.status?.baremetalHosts)),
  ]);
}

export const controlplane: Act = {
  foreignKinds: MACHINE_KINDS,
  awaited: [ControlPlane, VmSet, BaremetalSet, Client],
  async begin({ lab }) {
    const kubevirt = await SimulatedKubeVirt.start(lab);
    return {
      app: await lab.startApp('controlplane', { server: kubevirt.proxy.url }),
      simulated: ['KubeVirt'],
      provide: () =>
        lab.client.create(PersistentVolumeClaim, baseImage({ namespace: NAMESPACE, name: 'guest-image' })),
      show: () => hostTable(lab),
    };
  },
};
