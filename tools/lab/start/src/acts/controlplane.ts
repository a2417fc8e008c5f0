import type { Act } from '../act';

export const controlplane: Act | undefined = undefined;
