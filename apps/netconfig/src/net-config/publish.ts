import type { MacAddress, Net, NetConfig } from '@plinth/api-director';
import { groupBy, own } from '@plinth/api-kubernetes';
import { parseCidr } from '@plinth/ipam';
import { belongsTo } from '../common/ownership';
import { type Demand, holderOf, type Recorded, type Wants, wantsMacs, wantsSubnet } from '../demand/demand';
import { ipEntriesOf } from '../ledger/ip-ledger';
import { macEntriesOf } from '../ledger/mac-ledger';
import { isMacLedgerOf } from './children';
import { physnetsOf, subnetNamesOf } from './layout';

export type Hosts = NonNullable<NonNullable<NetConfig['status']>['hosts']>;

const FIELDS = ['ipaddresses', 'ovnBridgeMacAdresses'] as const;

/** One address of one host: `network` is a subnet or a physical network. */
interface Line {
  readonly field: (typeof FIELDS)[number];
  readonly hostname: string;
  readonly network: string;
  readonly address: string;
}

type RecordedLine = Line & Recorded;

export interface Ledgers {
  readonly config: NetConfig;
  readonly nets: readonly Net[];
  readonly macLedgers: readonly MacAddress[];
  readonly demand: Demand;
}

const wantsLine = ({ field, network }: Line): Wants =>
  field === 'ipaddresses' ? wantsSubnet(network) : wantsMacs;
const addressIn = (hosts: Hosts | undefined, { hostname, field, network }: Line) =>
  own(own(hosts, hostname)?.[field], network);

function linesOf(hosts: Hosts = {}): Line[] {
  return Object.entries(hosts).flatMap(([hostname, host]) =>
    FIELDS.flatMap((field) =>
      Object.entries(host[field]).map(([network, address]) => ({ field, hostname, network, address })),
    ),
  );
}

function recordedLines({ config, nets, macLedgers }: Ledgers): RecordedLine[] {
  const ips = nets.flatMap((net) => {
    const cidr = belongsTo(net, config) ? parseCidr(net.spec.cidr) : undefined;
    const network = net.spec.nameLower;
    return cidr
      ? ipEntriesOf(net).map((entry): RecordedLine => ({
          ...entry,
          field: 'ipaddresses',
          network,
          address: `${entry.ip}/${cidr.prefix}`,
        }))
      : [];
  });
  const macs = macEntriesOf(macLedgers.find((ledger) => isMacLedgerOf(ledger, config))).flatMap((entry) =>
    [...entry.macs].map(([network, address]): RecordedLine => ({
      ...entry,
      field: 'ovnBridgeMacAdresses',
      network,
      address,
    })),
  );
  return [...ips, ...macs];
}

/** `status.hosts`, built afresh from the live entries of the stored ledgers. */
export function publish(ledgers: Ledgers): Hosts {
  const { config, demand } = ledgers;
  const recorded = recordedLines(ledgers);
  const byAddress = groupBy(recorded, ({ address }) => address.toLowerCase());
  // Where an edited ledger gives two hosts one address, only a host that showed it before goes on showing it.
  const isUnshared = (line: Line) =>
    byAddress.get(line.address.toLowerCase())?.filter(({ deleted }) => !deleted).length === 1;
  const live = recorded.filter(
    (line) =>
      holderOf(demand, line, wantsLine(line)) &&
      (isUnshared(line) || addressIn(config.status?.hosts, line) === line.address),
  );

  // An address that a ledger has lost stays in the status, because the ledger is rebuilt from the status.
  const networks = {
    ipaddresses: new Set(subnetNamesOf(config)),
    ovnBridgeMacAdresses: new Set(physnetsOf(config).map(({ name }) => name)),
  };
  const lost = linesOf(config.status?.hosts).filter(
    (line) =>
      !byAddress.has(line.address.toLowerCase()) &&
      networks[line.field].has(line.network) &&
      demand.claimantOf(line.hostname, wantsLine(line)),
  );

  const addresses = (lines: readonly Line[], field: Line['field']) =>
    Object.fromEntries(
      lines.filter((line) => line.field === field).map(({ network, address }) => [network, address]),
    );
  return Object.fromEntries(
    [...groupBy([...lost, ...live], ({ hostname }) => hostname)].map(([hostname, lines]) => [
      hostname,
      {
        ipaddresses: addresses(lines, 'ipaddresses'),
        ovnBridgeMacAdresses: addresses(lines, 'ovnBridgeMacAdresses'),
      },
    ]),
  );
}

/** Whether publishing these ledgers would change or withdraw an address that is on show. */
export function retracts(ledgers: Ledgers): boolean {
  const next = publish(ledgers);
  return linesOf(ledgers.config.status?.hosts).some((line) => addressIn(next, line) !== line.address);
}
