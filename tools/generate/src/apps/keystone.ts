import { KeystoneApi, KeystoneEndpoint, KeystoneService } from '@plinth/api-keystone';
import { keystone as app } from '@plinth/keystone';
import type { Product } from '../product';

export const keystone: Product = {
  app,
  resources: [KeystoneApi, KeystoneService, KeystoneEndpoint],
};
