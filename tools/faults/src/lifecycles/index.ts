import { controlplane } from './controlplane';
import { netconfig } from './netconfig';
import { keystone, placement } from './services';
import { vinoBmh } from './vino-bmh';

export const LIFECYCLES = [netconfig, controlplane, keystone, placement, vinoBmh];
