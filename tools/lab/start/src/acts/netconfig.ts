import { IpSet, NetConfig } from '@plinth/api-director';
import { sortedEntries } from '@plinth/api-kubernetes';
import { NETWORK_KINDS, SimulatedNmstate } from '@plinth/lab-network';
import type { Act } from '../act';
import { table } from '../table';

/** A row for each address that the NetConfigs publish. */
function addressTable(configs: readonly NetConfig[]): string {
  const rows = configs.flatMap(({ status }) =>
    sortedEntries(status?.hosts).flatMap(([hostname, { ipaddresses, ovnBridgeMacAdresses }]) =>
      [...sortedEntries(ipaddresses), ...sortedEntries(ovnBridgeMacAdresses)].map((address) => [
        hostname,
        ...address,
      ]),
    ),
  );
  return table([['HOST', 'NETWORK', 'ADDRESS'], ...rows]);
}

export const netconfig: Act = {
  app: 'netconfig',
  foreignKinds: NETWORK_KINDS,
  awaited: [IpSet, NetConfig],
  async begin({ lab }) {
    await SimulatedNmstate.start(lab);
    return {
      simulated: ['nmstate'],
      show: async () => addressTable((await lab.client.list(NetConfig)).items),
    };
  },
};
