import { ConfigMap, DaemonSet, Secret } from '@plinth/api-kubernetes';
import { done } from '@plinth/conditions';
import { type Plan, remove } from '@plinth/runtime';
import { recordDepartureSteps } from './agent/departure';
import type { Inputs } from './inputs';
import { freeUnused } from './ledger/free';
import { Ledger } from './ledger/ledger';
import { poolSteps } from './ledger/steps';
import {
  agentNameOf,
  authorityNameOf,
  credentialsNameOf,
  isLabelledFor,
  isUnlabelled,
  stemOf,
} from './names';
import { departureSteps, surplusSteps } from './removal';
import { daemonSetOf, knownSelectorOf, nameConflict } from './sites/rivals';
import { namesIn, survey } from './sites/survey';
import { isFirstGeneration } from './spec/layout';

/** Hosts go first, since metal3 needs their BMC and credentials to wipe them. No template is read: it may be gone. */
export function planTeardown(inputs: Inputs): Plan {
  const { vino, settings, secrets, configMap, pools } = inputs;
  const ownsName = !nameConflict(inputs);
  const { sites } = survey(inputs, ownsName ? knownSelectorOf(vino, inputs) : undefined);
  const scope = { wanted: new Set<string>(), inherited: namesIn(sites) };

  const surplus = [...surplusSteps(scope, inputs), ...recordDepartureSteps(scope.wanted, inputs)];
  if (surplus.length > 0) return { steps: surplus, irreversible: true };

  const ledger = new Ledger(pools);
  freeUnused(ledger, { addressings: [], untouched: scope.wanted, inherited: scope.inherited }, inputs);
  const freed = poolSteps(ledger, settings.namespace);
  const departed = departureSteps(scope, freed, inputs);

  const daemonSet = daemonSetOf(vino, inputs);
  const shared = [
    { kind: Secret, live: secrets.get(credentialsNameOf(stemOf(vino))) },
    { kind: ConfigMap, live: configMap },
  ];
  const ofAgent = [
    { kind: Secret, live: secrets.get(authorityNameOf(vino)) },
    { kind: DaemonSet, live: inputs.daemonSets.get(agentNameOf(vino)) },
  ];
  const writes = [
    ...shared.flatMap(({ kind, live }) => {
      // Without labels, only the original's DaemonSet shows that the object was made for this Vino.
      const isOurs =
        live &&
        (isUnlabelled(live) ? daemonSet !== undefined && isFirstGeneration(vino) : isLabelledFor(vino, live));
      return isOurs ? [remove(kind, live)] : [];
    }),
    ...ofAgent.flatMap(({ kind, live }) => (live && isLabelledFor(vino, live) ? [remove(kind, live)] : [])),
    ...(daemonSet ? [remove(DaemonSet, daemonSet)] : []),
  ];
  const needs = [...freed, ...departed].map(({ id }) => id);
  return {
    steps: [...freed, ...departed, { id: 'workload', needs, writes, outcome: done }],
    irreversible: true,
  };
}
