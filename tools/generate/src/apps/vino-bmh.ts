import type { Product } from '../product';

export const vinoBmh: Product = { name: 'vino-bmh', resources: [] };
