import { createHash } from 'node:crypto';
import { inTheWay, MacAddress } from '@plinth/api-director';
import { sortedEntries } from '@plinth/api-kubernetes';
import { introducedBy, listSome, stalled, summarize, withReason } from '@plinth/conditions';
import { update } from '@plinth/runtime';
import { allocateMacs } from '../ledger/allocate-macs';
import { macEntriesOf, slotsOf } from '../ledger/mac-ledger';
import { isMacLedgerOf, ledgerOutcome, type Part, STEP, waitingFor } from './children';
import type { Inputs } from './gather';
import type { Layout } from './layout';
import { physnetsInEffect } from './physnets';
import { renderMacLedger } from './render';

const REASONS = { waiting: 'MACAddressesCreated', error: 'MACError' };
const CREATE_ERROR = 'CreateMACError';

export function planMacs({ config, macLedgers, demand, seed }: Inputs, layout: Layout): Part {
  const id = STEP.macs;
  const live = macLedgers.find(({ metadata }) => metadata.name === config.metadata.name);
  if (live && !isMacLedgerOf(live, config))
    return { id, outcome: inTheWay(CREATE_ERROR, live, 'give this object another name') };

  const { physnets, heldBack } = physnetsInEffect(config, layout.physnets, live);
  const { entries, conflicts, unserved, irreversible } = allocateMacs({
    physnets,
    pins: layout.pins.macs,
    recorded: macEntriesOf(live),
    demand,
    preserve: layout.preserve,
    published: new Map(
      sortedEntries(config.status?.hosts).map(([hostname, host]) => [hostname, host.ovnBridgeMacAdresses]),
    ),
    elsewhere: macLedgers
      .filter((ledger) => ledger !== live)
      .flatMap((ledger) => slotsOf(macEntriesOf(ledger))),
    randomBytes: bytesFrom(seed),
  });
  if (conflicts.length > 0)
    return {
      id,
      outcome: withReason(
        REASONS.error,
        introducedBy('MAC addresses are left as they were: ', summarize(conflicts)),
      ),
    };

  const next = renderMacLedger(config, physnets, entries, live);
  const standing = live
    ? ledgerOutcome(config, live, next.spec, REASONS)
    : waitingFor({ kind: MacAddress.kind, name: config.metadata.name }, REASONS);
  return {
    id,
    writes: [update(MacAddress, next, live)],
    outcome:
      unserved.length > 0
        ? stalled(CREATE_ERROR, `no free MAC address was found for ${listSome(unserved)}`, {
            remedy: 'use another macPrefix',
            field: 'spec.ovnBridgeMacMappings.physNetworks',
          })
        : (heldBack ?? standing),
    failureReason: CREATE_ERROR,
    irreversible: irreversible || !live,
  };
}

/** Stretches a seed into as many bytes as are asked for, so that the plan stays a function of its inputs. */
function bytesFrom(seed: Uint8Array): (count: number) => Uint8Array {
  let draws = 0;
  return (count) => createHash('sha256').update(seed).update(String(draws++)).digest().subarray(0, count);
}
