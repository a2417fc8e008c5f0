import { MacAddress, Net, NetConfig } from '@plinth/api-director';
import { compareText, groupBy, type KubeObject } from '@plinth/api-kubernetes';
import { IpPool } from '@plinth/api-vino';
import { addressKey, parseAddress } from '@plinth/ipam';
import { parseMac } from '@plinth/mac';
import { APPS } from '../apps';
import { stringify } from 'csv-stringify/sync';
import { type Cluster, type ClusterOptions, withCluster } from '../cluster/connect';
import { poolsOf } from '../cluster/pools';
import { CommandError } from '../errors';
import { type Allocation, allocationsIn } from '../ledgers';
import { columns, type Format, paint, print } from '../output/print';
import { World } from '../dry-run/world';

interface Usage {
  readonly namespace: string;
  readonly network: string;
  readonly cidr: string;
  readonly used: number;
  readonly size: number;
}

const BAR = 20;
const COLUMNS = ['namespace', 'network', 'host', 'owner', 'ip', 'mac', 'preserved'];

async function readLedgers(cluster: Cluster): Promise<KubeObject[]> {
  const lists = await Promise.all([
    ...[NetConfig, Net, MacAddress].map((kind) => cluster.list<KubeObject>(kind, cluster.scope)),
    poolsOf(cluster),
  ]);
  return lists.flat();
}

/** From the apps' own gauges, so that this and their alerts cannot disagree. */
async function usageOf(ledgers: readonly KubeObject[]): Promise<Usage[]> {
  const gauges = APPS.flatMap((app) => app.assemble(new Map()).gauges ?? []);
  const usages = ledgers.map(async (ledger): Promise<Usage[]> => {
    const world = new World(undefined);
    for (const object of [ledger, ...ledgers.filter(NetConfig.is)]) world.put(object);
    const measure = async (metric: string) =>
      (await gauges.find(({ name }) => name === `plinth_${metric}`)?.collect(world))?.[0]?.value ?? 0;
    const { namespace = '', name } = ledger.metadata;
    if (Net.is(ledger))
      return [
        {
          namespace,
          network: ledger.spec.nameLower,
          cidr: ledger.spec.cidr,
          used: await measure('netconfig_pool_used'),
          size: await measure('netconfig_pool_size'),
        },
      ];
    if (!IpPool.is(ledger)) return [];
    const used = await measure('vino_pool_used');
    return [
      {
        namespace,
        network: name,
        cidr: ledger.spec.subnet,
        used,
        size: used + (await measure('vino_pool_free')),
      },
    ];
  });
  return (await Promise.all(usages)).flat();
}

function showUsage({ cidr, used, size }: Usage): string {
  const share = size > 0 ? Math.min(used / size, 1) : 1;
  const filled = Math.ceil(share * BAR);
  const bar = paint(share > 0.9 ? 'red' : 'green', '█'.repeat(filled)) + '░'.repeat(BAR - filled);
  return `${cidr}  ${bar}  ${used} of ${size > 1e9 ? size.toExponential(1) : size}`;
}

const cells = ({ ip, mac, host, owner, preserved }: Allocation) => [
  ip ?? '',
  mac ?? '',
  host,
  owner,
  preserved ? 'kept for its return' : '',
];

function showNetworks(usages: readonly Usage[], allocations: readonly Allocation[]): string[] {
  const idOf = ({ namespace, network }: Allocation | Usage) => `${namespace}/${network}`;
  const byNetwork = groupBy(allocations, idOf);
  return [...new Set([...usages.map(idOf), ...byNetwork.keys()])].flatMap((id, index) => {
    const usage = usages.find((each) => idOf(each) === id);
    const rows = (byNetwork.get(id) ?? []).map(cells);
    const inUse = rows.map((row) => row.filter((_, column) => rows.some((other) => other[column])));
    return [
      ...(index > 0 ? [''] : []),
      `${paint('bold', id)}  ${usage ? showUsage(usage) : 'MAC addresses'}`,
      ...columns(inUse).map((line) => `  ${line}`),
    ];
  });
}

/** Any spelling of the address will do, with or without its prefix length. */
function holding(text: string): (allocation: Allocation) => boolean {
  const address = parseAddress(text.replace(/\/\d+$/, ''));
  const mac = parseMac(text);
  if (!address && !mac) throw new CommandError(`"${text}" is neither an IP address nor a MAC address`);
  return (allocation) => {
    const held = parseAddress(allocation.ip ?? '');
    return address
      ? held !== undefined && addressKey(held) === addressKey(address)
      : parseMac(allocation.mac ?? '') === mac;
  };
}

const byAddress = (a: Allocation, b: Allocation) =>
  compareText(`${a.namespace}/${a.network}`, `${b.namespace}/${b.network}`) ||
  Number((parseAddress(a.ip ?? '')?.value ?? 0n) - (parseAddress(b.ip ?? '')?.value ?? 0n));

/** Exits 1 if nobody holds the address that was asked for. */
export function addresses(
  wanted: string | undefined,
  options: ClusterOptions & { readonly output: Format },
): Promise<number> {
  const isWanted = wanted === undefined ? () => true : holding(wanted);
  return withCluster(options, async (cluster) => {
    const ledgers = await readLedgers(cluster);
    const allocations = ledgers.flatMap(allocationsIn).filter(isWanted).sort(byAddress);
    const pools = wanted === undefined ? await usageOf(ledgers) : undefined;
    const where = cluster.scope ? `namespace ${cluster.scope}; -A looks in all` : 'any namespace';
    print(options.output, { pools, addresses: allocations }, () => {
      // A cell that starts like a formula gets an apostrophe, or a spreadsheet would run it.
      if (options.output === 'csv')
        return [
          stringify(allocations, {
            header: true,
            columns: COLUMNS,
            escape_formulas: true,
            cast: { boolean: String },
          }).trimEnd(),
        ];
      if (pools)
        return pools.length + allocations.length > 0
          ? showNetworks(pools, allocations)
          : [`There is no network in ${where}.`];
      if (allocations.length === 0) return [`Nobody holds ${wanted ?? ''} in ${where}.`];
      return columns([
        ['NAMESPACE', 'NETWORK', 'IP', 'MAC', 'HOST', 'OWNER', ''],
        ...allocations.map((allocation) => [allocation.namespace, allocation.network, ...cells(allocation)]),
      ]);
    });
    return wanted !== undefined && allocations.length === 0 ? 1 : 0;
  });
}
