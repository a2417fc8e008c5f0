import { Client, VmSet } from '@plinth/api-director';
import type { Kind } from '@plinth/api-kubernetes';
import {
  currentState,
  isReady,
  isTrue,
  listSome,
  type Outcome,
  type OutcomeKind,
  ready,
  waiting,
} from '@plinth/conditions';
import type { Child } from './children';

/** How a child stands, in its own words. */
interface Standing {
  readonly state: string;
  readonly reason: string;
  readonly message: string;
  readonly kind: OutcomeKind;
}

function standingOf({ kind }: Kind, { name, settled }: Child<VmSet | Client>): Standing {
  const conditions = settled?.status?.conditions;
  const {
    type = 'Waiting',
    reason = '',
    message = 'it has yet to act on its spec',
  } = currentState(conditions) ?? {};
  return {
    state: type,
    reason,
    message: `${kind} ${name}: ${message}`,
    kind: settled && isReady(settled) ? 'ready' : isTrue(conditions, 'Stalled') ? 'stalled' : 'waiting',
  };
}

export const countReady = (sets: readonly Child<VmSet>[]): number =>
  sets.filter((set) => standingOf(VmSet, set).kind === 'ready').length;

/** The state of a control plane that has no problem of its own. The first match names it, and the message has them all. */
export function sumUp(sets: readonly Child<VmSet>[], client: Child<Client>, hasPod: boolean): Outcome {
  const pending = sets.map((set) => standingOf(VmSet, set)).filter(({ kind }) => kind !== 'ready');
  const ofClient = standingOf(Client, client);
  const all = ofClient.kind === 'ready' ? pending : [ofClient, ...pending];
  const outcome = (state: string, reason: string): Outcome => ({
    kind: all.some(({ kind }) => kind === 'stalled') ? 'stalled' : 'waiting',
    state,
    reason,
    cause: all.map(({ message }) => message).join('; '),
    message: listSome(
      all.map(({ message }) => message),
      5,
      '; ',
    ),
  });
  const inState = (wanted: string) => pending.find(({ state }) => state === wanted);

  if (!hasPod)
    return all.length > 0
      ? outcome('Waiting', 'OpenStackClientPodMissing')
      : waiting('OpenStackClientPodMissing', `Pod ${client.name} does not exist yet`);
  const failing = inState('Error');
  if (failing) return outcome('Error', failing.reason);
  if (inState('Provisioning')) return outcome('Provisioning', 'OpenStackVMSetProvisioning');
  if (inState('Deprovisioning')) return outcome('Deprovisioning', 'OpenStackVMSetDeprovisioning');
  if (pending.length > 0) return outcome('Waiting', 'OpenStackVMSetInitialize');
  // The pod that exists is then not the one that the spec asks for.
  if (ofClient.state === 'Error') return outcome('Error', 'OpenStackClientError');
  if (all.length > 0) return outcome('Waiting', 'OpenStackClientPodMissing');
  return ready('OpenStackVMSetProvisioned', 'All requested OSVMSets have been provisioned');
}
