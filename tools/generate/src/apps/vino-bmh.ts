import { IpPool, Vino } from '@plinth/api-vino';
import { vinoBmh as app } from '@plinth/vino-bmh';
import type { Product } from '../product';

export const vinoBmh: Product = { app, resources: [Vino, IpPool] };
