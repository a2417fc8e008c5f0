import { setTimeout } from 'node:timers/promises';
import { isList, isRecord } from '@plinth/api-kubernetes';
import { NodePolicy, type NodePolicyCondition } from '@plinth/api-node-network';
import { isTrue, timestamp } from '@plinth/conditions';
import { type Lab, simulate } from '@plinth/lab';
import type { ApiClient } from '@plinth/runtime';

/** The simulated node has every NIC whose name starts like this, and no other. */
const NICS = /^(en|eth|bond)/;

type Phase = 'Progressing' | 'Available' | 'Degraded';

const REPORTS: Record<Phase, { reason: string; message: string }> = {
  Progressing: {
    reason: 'ConfigurationProgressing',
    message: 'Policy is progressing 0/1 simulated nodes finished',
  },
  Available: { reason: 'SuccessfullyConfigured', message: '1/1 simulated nodes successfully configured' },
  Degraded: { reason: 'FailedToConfigure', message: '1/1 simulated nodes failed to configure' },
};

function conditionsFor(phase: Phase): NodePolicyCondition[] {
  const { reason, message } = REPORTS[phase];
  const time = timestamp(new Date());
  return Object.keys(REPORTS).map((type) => ({
    type,
    status: type === phase ? 'True' : phase === 'Progressing' ? 'Unknown' : 'False',
    reason,
    ...(type === phase && { message }),
    lastHeartbeatTime: time,
    lastTransitionTime: time,
  }));
}

const recordsIn = (value: unknown) => (isList(value) ? value.filter(isRecord) : []);

/**
 * Stands in for kubernetes-nmstate on one imaginary node, and touches no real interface. Like the real one, it goes
 * over each generation of a policy once, and its conditions name none.
 */
export class SimulatedNmstate {
  /** The interfaces that the node has been given, by name. */
  readonly interfaces = new Map<string, Record<string, unknown>>();
  /** The step that a policy does not get past until it is taken out of here. */
  private readonly held = new Map<string, 'start' | 'finish'>();
  private readonly finishedGenerations = new Map<string | undefined, number | undefined>();
  private readonly verdictSeconds = new Map<string | undefined, number>();
  private wake: (ref: { name: string }) => void = () => undefined;

  /** It stops with the lab. */
  static async start(lab: Lab): Promise<SimulatedNmstate> {
    const nmstate = new SimulatedNmstate();
    nmstate.wake = await simulate(lab, 'nmstate', NodePolicy, (policy, client) =>
      nmstate.step(policy, client),
    );
    return nmstate;
  }

  /** Makes it slow: it does not start on the policy's next generation, or does not finish it. */
  hold(name: string, step: 'start' | 'finish' = 'finish'): void {
    this.held.set(name, step);
  }

  resume(name: string): void {
    this.held.delete(name);
    this.wake({ name });
  }

  /** Makes one change to the policy's status, whose watch event runs this again. */
  private async step(policy: NodePolicy, client: ApiClient): Promise<void> {
    const { name, uid, generation } = policy.metadata;
    if (this.finishedGenerations.get(uid) === generation || this.held.get(name) === 'start') return;
    const report = (phase: Phase) =>
      client.replaceStatus(NodePolicy, policy, { conditions: conditionsFor(phase) });
    if (!isTrue(policy.status?.conditions, 'Progressing')) {
      await report('Progressing');
      return;
    }
    if (this.held.has(name)) return;

    // Real nodes take seconds. Times have whole seconds, so a faster second verdict could not be told from the first,
    // nor from one before the deletion.
    const second = () => Math.floor(Date.now() / 1000);
    const deletedAt = Date.parse(policy.metadata.deletionTimestamp ?? '') / 1000;
    while ([this.verdictSeconds.get(uid), deletedAt].includes(second())) await setTimeout(50);
    await report(this.configure(policy) ? 'Available' : 'Degraded');
    this.finishedGenerations.set(uid, generation);
    this.verdictSeconds.set(uid, second());
  }

  private configure(policy: NodePolicy): boolean {
    const interfaces = recordsIn(policy.spec?.desiredState?.interfaces);
    const ports = interfaces.flatMap(({ state, bridge }) =>
      state !== 'absent' && isRecord(bridge) ? recordsIn(bridge.port) : [],
    );
    if (!ports.every(({ name }) => NICS.test(String(name)))) return false;
    for (const entry of interfaces) {
      if (entry.state === 'absent') this.interfaces.delete(String(entry.name));
      else this.interfaces.set(String(entry.name), entry);
    }
    return true;
  }
}
