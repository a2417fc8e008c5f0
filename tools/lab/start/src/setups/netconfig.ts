import { IpSet, NetConfig } from '@plinth/api-director';
import { NETWORK_KINDS, SimulatedNmstate } from '@plinth/lab-stand-ins';
import type { Setup } from '../setup';

export const netconfig: Setup = {
  app: 'netconfig',
  foreignKinds: NETWORK_KINDS,
  awaited: [IpSet, NetConfig],
  async begin({ lab }) {
    await SimulatedNmstate.start(lab);
    return { simulated: ['nmstate'] };
  },
};
