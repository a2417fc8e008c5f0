import { Client, clientRole, isOwnedBy, namesEarlierOwner, VIP_ROLE, VmSet } from '@plinth/api-director';
import { Secret } from '@plinth/api-kubernetes';
import { type DurableState, stateRef } from '@plinth/runtime';
import { CONTROLLERS, PASSWORDS_SECRET, SSH_SECRET } from '../common/names';
import { absentLedgers, hasLostStatus, recordedHostnames } from '../hosts/restore';
import { CLIENT_NAME } from './children';
import type { Inputs } from './gather';

/** A restored control plane waits for its sets and client. New ones would have no stamp, and so wait for nothing. */
export function stateOf(inputs: Inputs): DurableState {
  const { plane, secrets, vmSets, client } = inputs;
  const roles = Object.values(plane.spec.virtualMachineRoles);
  const children = [...vmSets, ...(client ? [client] : [])].filter((child) =>
    isOwnedBy(child, plane, CONTROLLERS.controlPlane),
  );
  const hasHosts = (role: string) => recordedHostnames(inputs, role).length > 0;
  // A set that has yet to be adopted counts as present.
  const isAbsent = (name: string) => !vmSets.some(({ metadata }) => metadata.name === name);
  return {
    present: [secrets.ssh, secrets.passwords, ...children].flatMap((object) =>
      object ? stateRef(object) : [],
    ),
    expected: [
      ...[SSH_SECRET, PASSWORDS_SECRET].map((name) => ({ kind: Secret.kind, name })),
      ...absentLedgers(
        plane,
        roles.flatMap(({ networks = [] }) => networks),
        inputs,
      ),
      ...roles
        .map(({ roleName }) => roleName.toLowerCase())
        .filter((name) => hasHosts(name) && isAbsent(name))
        .map((name) => ({ kind: VmSet.kind, name })),
      ...(!client && hasHosts(clientRole(CLIENT_NAME)) ? [{ kind: Client.kind, name: CLIENT_NAME }] : []),
    ],
    showsRestore:
      hasLostStatus(plane, VIP_ROLE, inputs) || children.some((child) => namesEarlierOwner(child, plane)),
  };
}
