import { IpPool } from '@plinth/api-vino';
import { countFree, parseAddress, type Range } from '@plinth/ipam';
import type { GaugeDefinition } from '@plinth/runtime';
import { parseRange } from './spec/networks';

/** Each address once, though the ranges that Vinos have named may overlap. */
function disjointRanges({ spec }: IpPool): Range[] {
  const ranges = spec.ranges
    .flatMap((ends) => parseRange(ends) ?? [])
    .sort((a, b) => Number(a.first - b.first));
  const result: Range[] = [];
  for (const range of ranges) {
    const covered = result.at(-1)?.last ?? -1n;
    if (range.last > covered)
      result.push({ ...range, first: range.first > covered ? range.first : covered + 1n });
  }
  return result;
}

function freeIn(pool: IpPool): number {
  const taken = pool.spec.allocatedIPs.flatMap(({ ip }) => parseAddress(ip) ?? []);
  return Number(disjointRanges(pool).reduce((sum, range) => sum + countFree({ range }, taken), 0n));
}

const perPool = (name: string, help: string, measure: (pool: IpPool) => number): GaugeDefinition => ({
  name: `plinth_vino_pool_${name}`,
  help,
  labelNames: ['pool'],
  collect: async (read) =>
    (await read.list(IpPool)).map((pool) => ({ labels: { pool: pool.metadata.name }, value: measure(pool) })),
});

export const poolGauges = [
  perPool('used', 'Addresses that an IPPool has recorded.', ({ spec }) => spec.allocatedIPs.length),
  perPool('free', "Addresses of an IPPool's ranges that it has not recorded.", freeIn),
];
