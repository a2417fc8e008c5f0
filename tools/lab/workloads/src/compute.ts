import { BaremetalSet, ControlPlane } from '@plinth/api-director';
import { PersistentVolumeClaim } from '@plinth/api-kubernetes';
import { BareMetalHost } from '@plinth/api-machines';
import { baseImage } from '@plinth/lab-stand-ins';
import { type Item, item } from './item';
import { SUBNETS } from './network';

const networks = SUBNETS.slice(0, 2);

export const guestImage = (namespace: string): Item => ({
  kind: PersistentVolumeClaim,
  object: baseImage({ namespace, name: 'guest' }),
});

/** Its one role is `control`. */
export function controlPlane(namespace: string, roleCount: number, role: object = {}): Item {
  const rootDisk = { diskSize: 20, baseImageVolumeName: 'guest' };
  const control = { roleName: 'Control', roleCount, cores: 2, memory: 4, networks, rootDisk, ...role };
  const spec = { virtualMachineRoles: { control }, openStackClientNetworks: networks };
  return item(ControlPlane, { namespace, name: 'overcloud' }, { spec });
}

export const machine = (namespace: string, name: string): Item =>
  item(BareMetalHost, { namespace, name }, { spec: { online: false } });

export function baremetalSet(namespace: string, count: number): Item {
  const image = { baseImageUrl: 'http://images.example.org/host.qcow2', ctlplaneInterface: 'eth0' };
  const spec = {
    roleName: 'Compute',
    count,
    networks,
    deploymentSSHSecret: 'osp-controlplane-ssh-keys',
    ...image,
  };
  return item(BaremetalSet, { namespace, name: 'compute' }, { spec });
}
