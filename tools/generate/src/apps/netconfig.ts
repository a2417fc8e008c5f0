import { IpSet, MacAddress, Net, NetAttachment, NetConfig } from '@plinth/api-director';
import { netconfig as app } from '@plinth/netconfig';
import type { Product } from '../product';

export const netconfig: Product = {
  app,
  resources: [NetConfig, IpSet, Net, NetAttachment, MacAddress],
};
