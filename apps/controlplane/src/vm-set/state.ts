import { isOwnedBy, namesEarlierOwner } from '@plinth/api-director';
import { VirtualMachine } from '@plinth/api-machines';
import { type DurableState, stateRef } from '@plinth/runtime';
import { CONTROLLERS } from '../common/names';
import { absentLedgers, hasLostStatus, recordedHostnames } from '../hosts/restore';
import { type Inputs, ownVms } from './gather';

/** A restored set waits for its VMs, because new ones would have new disks. */
export function stateOf(inputs: Inputs): DurableState {
  const { set, secrets } = inputs;
  const vms = [...ownVms(inputs).values()];
  const children = [
    ...vms,
    ...[...secrets.values()].filter((secret) => isOwnedBy(secret, set, CONTROLLERS.vmSet)),
  ];
  return {
    present: vms.map(stateRef),
    expected: [
      ...absentLedgers(set, set.spec.networks ?? [], inputs),
      ...recordedHostnames(inputs, set.spec.roleName).map((name) => ({ kind: VirtualMachine.kind, name })),
    ],
    showsRestore:
      hasLostStatus(set, set.spec.roleName, inputs) ||
      children.some((child) => namesEarlierOwner(child, set)),
  };
}
