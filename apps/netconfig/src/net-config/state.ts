import { MacAddress, namesEarlierOwner, Net } from '@plinth/api-director';
import { controllerOf } from '@plinth/api-kubernetes';
import { type DurableState, stateRef } from '@plinth/runtime';
import { belongsTo } from '../common/ownership';
import { holderOf, type Recorded, type Wants, wantsMacs, wantsSubnet } from '../demand/demand';
import { ipEntriesOf } from '../ledger/ip-ledger';
import { macEntriesOf } from '../ledger/mac-ledger';
import { isMacLedgerOf } from './children';
import type { Inputs } from './gather';
import { netNameOf, subnetNamesOf } from './layout';

/** The ledgers. After a restore, the consumers that they serve have to arrive too, or their hosts' addresses would be freed. */
export function stateOf({ config, demand, ...inputs }: Inputs): DurableState {
  const nets = inputs.nets.filter((net) => belongsTo(net, config));
  const attachments = inputs.attachments.filter((attachment) => belongsTo(attachment, config));
  const macLedger = inputs.macLedgers.find((ledger) => isMacLedgerOf(ledger, config));
  const withoutConsumer = (entries: readonly Recorded[], wants: Wants) =>
    entries.filter((entry) => !entry.deleted && !holderOf(demand, entry, wants));
  return {
    present: [...nets, ...(macLedger ? [macLedger] : [])].map(stateRef),
    expected: [
      ...subnetNamesOf(config).map((subnet) => ({ kind: Net.kind, name: netNameOf(subnet) })),
      { kind: MacAddress.kind, name: config.metadata.name },
    ],
    implied: [
      ...nets.flatMap((net) => withoutConsumer(ipEntriesOf(net), wantsSubnet(net.spec.nameLower))),
      ...withoutConsumer(macEntriesOf(macLedger), wantsMacs),
    ].map(({ role }) => ({ kind: 'the consumer of role', name: role })),
    showsRestore:
      [...nets, ...attachments].some((child) => namesEarlierOwner(child, config)) ||
      (macLedger !== undefined && !controllerOf(macLedger) && macEntriesOf(macLedger).length > 0),
  };
}
