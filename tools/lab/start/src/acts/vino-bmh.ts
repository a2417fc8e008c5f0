import type { Act } from '../act';

export const vinoBmh: Act | undefined = undefined;
