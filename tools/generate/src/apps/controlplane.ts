import { BaremetalSet, Client, ControlPlane, VmSet } from '@plinth/api-director';
import type { Product } from '../product';

export const controlplane: Product = {
  name: 'controlplane',
  resources: [ControlPlane, VmSet, BaremetalSet, Client],
};
