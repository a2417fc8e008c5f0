import { controlplane } from './controlplane';
import { netconfig } from './netconfig';
import { keystone, placement } from './services';
import { vinoBmh } from './vino-bmh';

export const STORIES = [netconfig, controlplane, keystone, placement, vinoBmh];
