import { inTheWay, Net } from '@plinth/api-director';
import { isTerminating, nameOf } from '@plinth/api-kubernetes';
import {
  introducedBy,
  listSome,
  type Outcome,
  stalled,
  summarize,
  waiting,
  withReason,
} from '@plinth/conditions';
import { addressKey, formatAddress, formatRange } from '@plinth/ipam';
import { remove, update, WAITING_FOR_RESTORE } from '@plinth/runtime';
import { belongsTo } from '../common/ownership';
import { allocateIps, holdingsOf, type IpAllocation, type IpSubnet } from '../ledger/allocate-ips';
import { holdersOfNet, ipEntriesOf } from '../ledger/ip-ledger';
import { childOutcome, ledgerOutcome, type Part, STEP, waitingFor, waitingForRemoval } from './children';
import type { Inputs } from './gather';
import type { Layout, Subnet } from './layout';
import { renderNet } from './render';
import { inputsBySubnet, type SubnetInputs } from './subnet-inputs';

const REASONS = { waiting: 'OpenStackNetCreated', error: 'OSNetError' };
const CREATE_ERROR = 'OpenStackNetCreateError';
const RESERVATION_ERROR = 'IPReservationError';

export function planNets(inputs: Inputs, layout: Layout): Part[] {
  const wanted = new Set(layout.subnets.map(({ netName }) => netName));
  const live = new Map(inputs.nets.map((net) => [net.metadata.name, net]));
  const leftovers = inputs.nets.filter(
    (net) => belongsTo(net, inputs.config) && !wanted.has(net.metadata.name),
  );
  const inputsOf = inputsBySubnet(inputs, layout);
  return [
    ...layout.subnets.map((subnet) =>
      planNet(inputs, layout, subnet, inputsOf(subnet), live.get(subnet.netName)),
    ),
    ...leftovers.map((net) => planLeftover(inputs, net)),
  ];
}

function planNet(
  inputs: Inputs,
  layout: Layout,
  subnet: Subnet,
  given: SubnetInputs,
  live: Net | undefined,
): Part {
  const { config } = inputs;
  const id = STEP.net + subnet.netName;
  if (live && !belongsTo(live, config))
    return { id, outcome: inTheWay(CREATE_ERROR, live, `rename the subnet ${subnet.name}`) };
  const heldUnderOldName = live && live.spec.nameLower !== subnet.name && keptForHolders(inputs, live);
  if (heldUnderOldName) return { id, outcome: heldUnderOldName };

  const allocation = allocateIps({ ...given, recorded: ipEntriesOf(live), preserve: layout.preserve });
  if (allocation.conflicts.length > 0) {
    const conflicts = summarize(
      allocation.conflicts.map((conflict) => ({ field: subnet.path, ...conflict })),
    );
    return {
      id,
      outcome: withReason(
        RESERVATION_ERROR,
        introducedBy(`subnet ${subnet.name} is left as it was: `, conflicts),
      ),
    };
  }
  const next = renderNet(config, layout, subnet, allocation.entries, live);
  const standing = live
    ? ledgerOutcome(config, live, next.spec, REASONS)
    : waitingFor({ kind: Net.kind, name: subnet.netName }, REASONS);
  return {
    id,
    writes: [update(Net, next, live)],
    outcome:
      shortage(subnet, allocation, layout.preserve) ??
      misplaced(subnet, given.subnet, allocation) ??
      standing,
    failureReason: live ? RESERVATION_ERROR : CREATE_ERROR,
    // A ledger that seems to be missing is rebuilt from statuses, which must then be the latest.
    irreversible: allocation.irreversible || !live,
  };
}

function shortage(
  subnet: Subnet,
  { unserved, awaited, entries, irreversible }: IpAllocation,
  preserve: boolean,
): Outcome | undefined {
  if (unserved.length === 0) return undefined;
  if (awaited.length > 0)
    return waiting(
      WAITING_FOR_RESTORE,
      `subnet ${subnet.name} has no record of the machines of ${listSome(awaited)}, so it issues no address until that set has named its hosts`,
      { remedy: "see that set's status" },
    );
  // The next pass can issue the addresses that this one frees.
  if (irreversible) return waiting('IPReservationCreated', `subnet ${subnet.name} is releasing addresses`);
  const preserved = entries.filter(({ deleted }) => deleted).length;
  const otherwise =
    preserve && preserved > 0
      ? `, or turn preserveReservations off to free the ${preserved} kept for deleted hosts`
      : '';
  const field = `${subnet.path}.ipv${subnet.cidr.family}`;
  return stalled(
    RESERVATION_ERROR,
    `subnet ${subnet.name} has no address left in ${formatRange(subnet.pool.range)} for ${listSome(unserved)}`,
    { remedy: `widen allocationStart or allocationEnd in ${field}${otherwise}`, field },
  );
}

/** A host on the gateway or the broadcast address, by an edit or from an inherited ledger. It keeps the address meanwhile. */
function misplaced(
  { name, path, pool }: Subnet,
  { pins }: IpSubnet,
  { entries }: IpAllocation,
): Outcome | undefined {
  const excluded = new Set(pool.excluded?.map(addressKey));
  // A host may be pinned to the gateway's address on purpose, to be the router.
  const hosts = holdingsOf(entries).filter(
    ({ hostname, address, deleted, isFormer }) =>
      !deleted && !isFormer && excluded.has(addressKey(address)) && !pins.has(hostname),
  );
  if (hosts.length === 0) return undefined;
  const who = listSome(hosts.map(({ hostname, address }) => `${hostname} has ${formatAddress(address)}`));
  return stalled(
    RESERVATION_ERROR,
    `${path}: ${who}, which is the gateway, network or broadcast address of subnet ${name}`,
    { remedy: 'pin the host to another', field: path },
  );
}

function keptForHolders({ demand }: Inputs, net: Net): Outcome | undefined {
  const holders = holdersOfNet(demand, net);
  if (holders.length === 0) return undefined;
  return stalled(
    REASONS.error,
    `subnet ${net.spec.nameLower} is no longer in the spec, but ${nameOf(net)} is kept for the hosts of ${listSome(holders)}`,
    { remedy: 'restore the subnet, or take those off it', field: 'spec.networks' },
  );
}

function planLeftover(inputs: Inputs, net: Net): Part {
  const id = `leftover ${nameOf(net)}`;
  const kept = keptForHolders(inputs, net);
  if (kept || isTerminating(net)) return { id, outcome: kept ?? childOutcome(net, REASONS) };
  return {
    id,
    writes: [remove(Net, net)],
    outcome: waitingForRemoval(net, REASONS),
    failureReason: REASONS.error,
    irreversible: true,
  };
}
