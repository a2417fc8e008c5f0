import { BaremetalSet, Client, ControlPlane, VmSet } from '@plinth/api-director';
import { controlplane as app } from '@plinth/controlplane';
import type { Product } from '../product';

export const controlplane: Product = {
  app,
  resources: [ControlPlane, VmSet, BaremetalSet, Client],
};
