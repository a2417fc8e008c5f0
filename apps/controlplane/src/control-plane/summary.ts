import { Client, VmSet } from '@plinth/api-director';
import { type Kind, Pod } from '@plinth/api-kubernetes';
import {
  currentState,
  done,
  isReady,
  isTrue,
  type Outcome,
  quoting,
  ready,
  stalled,
  summarize,
  waiting,
  withReason,
} from '@plinth/conditions';
import type { Child } from './children';

/** A child's state, and the outcome that repeats its causes. */
interface Standing extends Outcome {
  readonly state: string;
}

function standingOf({ kind }: Kind, { name, settled }: Child<VmSet | Client>): Standing {
  const current = currentState(settled?.status?.conditions);
  const { type: state = 'Waiting', reason = '' } = current ?? {};
  if (settled && isReady(settled)) return { ...done, state };
  if (!settled || !current)
    return {
      ...waiting(reason, `${kind} ${name}: it has yet to act on its spec`, { awaited: { kind, name } }),
      state,
    };
  return {
    ...quoting(isTrue(settled.status?.conditions, 'Stalled') ? stalled : waiting, reason, settled),
    state,
  };
}

export const countReady = (sets: readonly Child<VmSet>[]): number =>
  sets.filter((set) => standingOf(VmSet, set).kind === 'ready').length;

/** The state of a control plane that has no problem of its own. The first match names it, and the message has them all. */
export function sumUp(sets: readonly Child<VmSet>[], client: Child<Client>, hasPod: boolean): Outcome {
  const pending = sets.map((set) => standingOf(VmSet, set)).filter(({ kind }) => kind !== 'ready');
  const ofClient = standingOf(Client, client);
  const all = ofClient.kind === 'ready' ? pending : [ofClient, ...pending];
  const kind = all.some((standing) => standing.kind === 'stalled') ? 'stalled' : 'waiting';
  const outcome = (state: string, reason: string): Outcome => ({
    ...withReason(reason, summarize(all.map((standing) => ({ ...standing, kind })))),
    state,
  });
  const inState = (wanted: string) => pending.find(({ state }) => state === wanted);

  if (!hasPod)
    return all.length > 0
      ? outcome('Waiting', 'OpenStackClientPodMissing')
      : waiting('OpenStackClientPodMissing', `Pod ${client.name} does not exist yet`, {
          awaited: { kind: Pod.kind, name: client.name },
        });
  const failing = inState('Error');
  if (failing) return outcome('Error', failing.reason);
  if (inState('Provisioning')) return outcome('Provisioning', 'OpenStackVMSetProvisioning');
  if (inState('Deprovisioning')) return outcome('Deprovisioning', 'OpenStackVMSetDeprovisioning');
  if (pending.length > 0) return outcome('Waiting', 'OpenStackVMSetInitialize');
  // The client is not ready, so the pod that exists is not the one that the spec asks for.
  if (ofClient.state === 'Error') return outcome('Error', 'OpenStackClientError');
  if (all.length > 0) return outcome('Waiting', 'OpenStackClientPodMissing');
  return ready('OpenStackVMSetProvisioned', 'All requested OSVMSets have been provisioned');
}
