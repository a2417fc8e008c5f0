import { MacAddress, Net, type States, withCurrentState } from '@plinth/api-director';
import { isTerminating } from '@plinth/api-kubernetes';
import { ready, summarize, withReason } from '@plinth/conditions';
import { defineController, outcomesOf, type Plan, type Sources, type StepResult } from '@plinth/runtime';
import { FINALIZERS } from '../common/names';
import { readBackupPause, readNamespaceDeletion } from '../common/surroundings';
import { readDemand, waitingForHolders } from '../demand/demand';
import { byHostname } from '../ledger/ip-ledger';
import { holdersOfMacs, macEntriesOf, sharedMacProblems, toHostMacs } from '../ledger/mac-ledger';

const STATES: States = { ready: 'Created', waiting: 'Waiting' };

interface Inputs {
  readonly ledger: MacAddress;
  /** The consumers that deletion has to wait for. */
  readonly holders: readonly string[];
  readonly pause: string | undefined;
}

async function gather(ledger: MacAddress, { read }: Sources): Promise<Inputs> {
  const mustWait = isTerminating(ledger) && !(await readNamespaceDeletion(ledger, read));
  const { namespace } = ledger.metadata;
  const holders = mustWait
    ? holdersOfMacs(await readDemand(read, namespace), ledger, await read.list(Net, { namespace }))
    : [];
  return { ledger, holders, pause: await readBackupPause(ledger, STATES, read) };
}

/** The NetConfig writes the ledger. All that is left to do here is to check it. */
const plan = ({ ledger }: Inputs): Plan => ({
  steps: [
    { id: 'ledger', outcome: withReason('MACError', summarize(sharedMacProblems(macEntriesOf(ledger)))) },
  ],
});

const planTeardown = ({ holders }: Inputs): Plan =>
  holders.length > 0
    ? { steps: [{ id: 'holders', outcome: waitingForHolders(holders) }] }
    : { steps: [], irreversible: true };

function report({ ledger }: Inputs, results: readonly StepResult[], now: Date): MacAddress['status'] {
  const entries = macEntriesOf(ledger);
  return {
    ...withCurrentState(
      ledger,
      summarize(outcomesOf(results), ready('MACAddressesCreated', 'All MAC addresses created')),
      STATES,
      now,
    ),
    macReservations: toHostMacs([...byHostname(entries).values()]),
    reservedMACCount: entries.reduce((count, { macs }) => count + macs.size, 0),
  };
}

export const macAddressController = defineController({
  kind: MacAddress,
  gather,
  pause: (inputs) => inputs.pause,
  plan,
  finalizer: { name: FINALIZERS.macAddress, plan: planTeardown },
  report,
  reportFailure: (ledger, failure, now) => withCurrentState(ledger, failure, STATES, now),
});
