// What each subnet needs of the NetConfig, sorted out once, so that a plan grows in step with the number of subnets.
import { groupBy, own } from '@plinth/api-kubernetes';
import { type Address, contains, overlapping, parseCidr, searchByAddress } from '@plinth/ipam';
import { belongsTo } from '../common/ownership';
import { demandBySubnet } from '../demand/demand';
import { parsePublished } from '../ledger/addressing';
import { holdingsOf, type IpAllocationInput } from '../ledger/allocate-ips';
import { ipEntriesOf } from '../ledger/ip-ledger';
import type { Inputs } from './gather';
import { type Layout, netNameOf, type Subnet } from './layout';

export type SubnetInputs = Omit<IpAllocationInput, 'recorded' | 'preserve'>;

export function inputsBySubnet(inputs: Inputs, layout: Layout): (subnet: Subnet) => SubnetInputs {
  const demandOn = demandBySubnet(inputs.demand);
  const pins = groupBy(layout.pins.ips, ({ subnet }) => subnet);
  const published = new Map<string, Map<string, string>>();
  for (const [hostname, { ipaddresses }] of Object.entries(inputs.config.status?.hosts ?? {}))
    for (const [subnet, address] of Object.entries(ipaddresses))
      published.set(subnet, (published.get(subnet) ?? new Map<string, string>()).set(hostname, address));
  const withNeighbours = neighboursIn(inputs, layout);
  return (subnet) =>
    withNeighbours(subnet, {
      subnet: {
        name: subnet.name,
        cidr: subnet.cidr,
        pool: subnet.pool,
        pins: new Map(pins.get(subnet.name)?.map(({ hostname, address }) => [hostname, address])),
      },
      demand: demandOn(subnet.name),
      published: published.get(subnet.name) ?? new Map(),
      elsewhere: [],
    });
}

/** Subnets may share a CIDR, and with it each other's gateways, pins and recorded addresses. */
function neighboursIn({ config, nets }: Inputs, { subnets, pins }: Layout) {
  const ours = nets.filter((net) => belongsTo(net, config));
  const wanted = new Map(subnets.map(({ netName, fields }) => [netName, fields.cidr]));
  const former = ours.filter(({ metadata, spec }) => wanted.get(metadata.name) !== spec.cidr);
  const ranges = [
    ...subnets.map(({ netName, cidr }) => ({ netName, range: cidr })),
    ...former.flatMap(({ metadata, spec }) => {
      const range = parseCidr(spec.cidr);
      return range ? { netName: metadata.name, range } : [];
    }),
  ];
  const sharing = new Set([...overlapping(ranges)].map(({ netName }) => netName));

  const holdings = [
    ...ours
      .filter(({ metadata }) => sharing.has(metadata.name))
      .flatMap((net) =>
        holdingsOf(ipEntriesOf(net)).map((each) => ({ ...each, netName: net.metadata.name })),
      ),
    ...pins.ips.map((pin) => ({ ...pin, netName: netNameOf(pin.subnet) })),
  ];
  const holdingsIn = searchByAddress(holdings);
  const ownHoldings = groupBy(holdings, ({ netName }) => netName);
  const excludedIn = searchByAddress(
    subnets
      .filter(({ netName }) => sharing.has(netName))
      .flatMap(({ pool }) => (pool.excluded ?? []).map((address) => ({ address }))),
  );

  return ({ netName, name, cidr, pool }: Subnet, alone: SubnetInputs): SubnetInputs => {
    if (!sharing.has(netName)) return alone;
    // Outside its range, a subnet only has to know who else holds the addresses that it has itself.
    const texts = alone.demand.claims.flatMap(({ hosts = [] }) =>
      hosts.flatMap(({ shown, held }) => [own(shown, name), own(held, name)]),
    );
    const outside = [
      ...(ownHoldings.get(netName) ?? []).map(({ address }) => address),
      ...[...texts, ...alone.published.values()].flatMap((text) => parsePublished(text) ?? []),
    ].filter((address) => contains(cidr, address) && !contains(pool.range, address));
    const at = ({ family, value }: Address) => holdingsIn({ family, first: value, last: value });
    const found = new Set([...holdingsIn(pool.range), ...outside.flatMap(at)]);
    return {
      ...alone,
      subnet: {
        ...alone.subnet,
        pool: { ...pool, excluded: excludedIn(pool.range).map(({ address }) => address) },
      },
      elsewhere: [...found].filter((holding) => holding.netName !== netName),
    };
  };
}
