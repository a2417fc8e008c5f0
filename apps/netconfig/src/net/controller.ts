import { Net, withCurrentState } from '@plinth/api-director';
import { nameOf } from '@plinth/api-kubernetes';
import { ready, summarize } from '@plinth/conditions';
import { defineController, outcomesOf, type StepResult } from '@plinth/runtime';
import { FINALIZERS } from '../common/names';
import { byHostname, ipEntriesOf } from '../ledger/ip-ledger';
import { gather, type Inputs, STATES } from './gather';
import { plan, planTeardown } from './plan';

function report({ net }: Inputs, results: readonly StepResult[], now: Date): Net['status'] {
  const configured = ready(
    'Configured',
    `${nameOf(net)} has been successfully configured on targeted node(s)`,
  );
  const entries = ipEntriesOf(net);
  return {
    ...withCurrentState(net, summarize(outcomesOf(results), configured), STATES, now),
    reservations: Object.fromEntries(
      [...byHostname(entries)].map(([hostname, { ip, deleted }]) => [hostname, { ip, deleted }]),
    ),
    reservedIpCount: entries.length,
  };
}

export const netController = defineController({
  kind: Net,
  gather,
  pause: (inputs) => inputs.pause,
  plan,
  finalizer: { name: FINALIZERS.net, plan: planTeardown },
  report,
  reportFailure: (net, failure, now) => withCurrentState(net, failure, STATES, now),
});
