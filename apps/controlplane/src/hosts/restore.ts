import { LABELS, requestedSubnets } from '@plinth/api-director';
import { type KubeObject, labelOf } from '@plinth/api-kubernetes';
import type { StateRef } from '@plinth/runtime';
import type { NetworkInputs } from './networks';
import { liveReservations } from './reservations';

// A backup without a stamp does not say what an object had. The ledgers do: they record its hosts.

/** Whether the object has no status, though it has asked for addresses and the ledgers have its hosts or are absent. */
export const hasLostStatus = (object: KubeObject, role: string, inputs: NetworkInputs): boolean =>
  object.status === undefined &&
  requestedSubnets(object).length > 0 &&
  (recordedHostnames(inputs, role).length > 0 ||
    absentLedgers(object, requestedSubnets(object), inputs).length > 0);

/** The ledgers that have to be there before anything can be told from them. */
export function absentLedgers(
  object: KubeObject,
  subnets: readonly string[],
  { nets }: NetworkInputs,
): StateRef[] {
  return requestedSubnets(object)
    .filter((subnet) => subnets.includes(subnet))
    .filter((subnet) => !nets.some((net) => labelOf(net, LABELS.subnet) === subnet))
    .map((name) => ({ kind: 'the OpenStackNet of subnet', name }));
}

export const recordedHostnames = ({ nets }: NetworkInputs, role: string): string[] =>
  nets.flatMap((net) => [...liveReservations(net, role).keys()]);
