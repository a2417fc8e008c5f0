import { IpSet, NetConfig } from '@plinth/api-director';
import { NETWORK_KINDS, SimulatedNmstate } from '@plinth/lab-network';
import type { Act } from '../act';

export const netconfig: Act = {
  app: 'netconfig',
  foreignKinds: NETWORK_KINDS,
  awaited: [IpSet, NetConfig],
  async begin({ lab }) {
    await SimulatedNmstate.start(lab);
    return { simulated: ['nmstate'] };
  },
};
