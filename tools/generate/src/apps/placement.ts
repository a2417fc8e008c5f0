import { CoreControlPlane, OpenStackVersion, PlacementApi } from '@plinth/api-placement';
import { placement as app } from '@plinth/placement';
import type { Product } from '../product';

export const placement: Product = {
  app,
  resources: [PlacementApi],
  optionalResources: [CoreControlPlane, OpenStackVersion],
};
