import { clientRole, namesEarlierOwner } from '@plinth/api-director';
import { PersistentVolumeClaim } from '@plinth/api-kubernetes';
import { type DurableState, stateRef } from '@plinth/runtime';
import { absentLedgers, hasLostStatus, recordedHostnames } from '../hosts/restore';
import type { Inputs } from './gather';

/** A restored client waits for its volumes, because new ones would be empty. */
export function stateOf(inputs: Inputs): DurableState {
  const { client, volumes } = inputs;
  const claims = volumes.flatMap(({ live }) => live ?? []);
  const role = clientRole(client.metadata.name);
  const hasRun = recordedHostnames(inputs, role).length > 0;
  return {
    present: claims.map(stateRef),
    expected: [
      ...absentLedgers(client, client.spec.networks ?? [], inputs),
      ...(hasRun ? volumes.map(({ name }) => ({ kind: PersistentVolumeClaim.kind, name })) : []),
    ],
    showsRestore:
      hasLostStatus(client, role, inputs) || claims.some((claim) => namesEarlierOwner(claim, client)),
  };
}
