import { Net, NetConfig, netConfigOf } from '@plinth/api-director';
import type { GaugeDefinition } from '@plinth/runtime';
import { ipEntriesOf, poolUsage } from './ledger/ip-ledger';

function perPool(
  name: string,
  help: string,
  measure: (usage: { size: bigint; free: bigint }, net: Net) => bigint | number,
): GaugeDefinition {
  return {
    name: `plinth_netconfig_pool_${name}`,
    help,
    labelNames: ['namespace', 'subnet'],
    async collect(read) {
      const samples = (await read.list(Net)).map(async (net) => {
        const { namespace = '' } = net.metadata;
        const usage = poolUsage(net, await read.get(NetConfig, { namespace, name: netConfigOf(net) ?? '' }));
        return usage
          ? [{ labels: { namespace, subnet: net.spec.nameLower }, value: Number(measure(usage, net)) }]
          : [];
      });
      return (await Promise.all(samples)).flat();
    },
  };
}

export const poolGauges = [
  perPool('size', "Addresses that a subnet's range can issue.", ({ size }) => size),
  perPool('used', 'Addresses of the range that are recorded or pinned.', ({ size, free }) => size - free),
  perPool(
    'preserved',
    'Addresses that are kept for deleted hosts.',
    (_usage, net) => ipEntriesOf(net).filter(({ deleted }) => deleted).length,
  ),
];
