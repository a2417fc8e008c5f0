import { LABELS, namesEarlierOwner } from '@plinth/api-director';
import { labelOf } from '@plinth/api-kubernetes';
import { type DurableState, stateRef } from '@plinth/runtime';
import { absentLedgers, hasLostStatus, recordedHostnames } from '../hosts/restore';
import { claimedMachines, type Inputs } from './gather';

/** A restored set waits for its machines. Otherwise a new one would get the hostname and addresses of one that runs. */
export function stateOf(inputs: Inputs): DurableState {
  const { set } = inputs;
  const claimed = claimedMachines(inputs);
  const played = new Set(claimed.map((host) => labelOf(host, LABELS.hostname)));
  return {
    present: claimed.map(stateRef),
    expected: [
      ...absentLedgers(set, set.spec.networks, inputs),
      ...recordedHostnames(inputs, set.spec.roleName)
        .filter((hostname) => !played.has(hostname))
        .map((name) => ({ kind: 'the BareMetalHost of', name })),
    ],
    showsRestore:
      hasLostStatus(set, set.spec.roleName, inputs) || claimed.some((host) => namesEarlierOwner(host, set)),
  };
}
