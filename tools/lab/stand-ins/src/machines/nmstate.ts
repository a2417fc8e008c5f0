import { setTimeout } from 'node:timers/promises';
import { isList, isRecord, jsonEqual } from '@plinth/api-kubernetes';
import { NodePolicy, type NodePolicyCondition } from '@plinth/api-node-network';
import { isTrue, timestamp } from '@plinth/conditions';
import { type Lab, simulate } from '@plinth/lab';
import type { ApiClient } from '@plinth/runtime';
import { nmstatectlPath, nmstateRefusal } from './nmstatectl';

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

function conditionsFor(phase: Phase, remark: string): NodePolicyCondition[] {
  const { reason } = REPORTS[phase];
  const message = REPORTS[phase].message + remark;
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

/** The NICs that a state names anywhere. */
const nicsIn = (state: object) =>
  [...new Set(JSON.stringify(state).split('"'))].filter((word) => /^(en|eth|bond)[\w-]*\d[a-z]?$/.test(word));

/** The interfaces that the last of these states leaves. Each keeps the type it was made with, whatever a later state calls it. */
const madeBy = (states: readonly Record<string, unknown>[]) =>
  states.reduce<Record<string, unknown>[]>(
    (made, { interfaces }) =>
      recordsIn(interfaces)
        .filter(({ state }) => state !== 'absent')
        .map((entry) => ({
          ...entry,
          type: made.find(({ name }) => name === entry.name)?.type ?? entry.type,
        })),
    [],
  );

/**
 * Stands in for kubernetes-nmstate on one imaginary node, and touches no real interface. Like the real one, it goes
 * over each generation of a policy once, and its conditions name none. Where the real nmstatectl has been installed,
 * that judges each state first.
 */
export class SimulatedNmstate {
  /** The interfaces that the node has been given, by name. */
  readonly interfaces = new Map<string, Record<string, unknown>>();
  /** Every state that the node has been given, by the name of its policy. */
  readonly applied = new Map<string, Record<string, unknown>[]>();
  /** The policies that also select a node which is not ready. */
  private readonly withNodeDown = new Set<string>();
  /** The step that a policy does not get past until it is taken out of here. */
  private readonly held = new Map<string, 'start' | 'finish'>();
  private readonly finishedGenerations = new Map<string, string>();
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

  /** nmstate skips such a node, and goes over the policy again once it is back. */
  setNodeDown(name: string, isDown: boolean): void {
    if (isDown) this.withNodeDown.add(name);
    else this.withNodeDown.delete(name);
    this.finishedGenerations.delete(name);
    this.wake({ name });
  }

  /** Makes one change to the policy's status, whose watch event runs this again. */
  private async step(policy: NodePolicy, client: ApiClient): Promise<void> {
    const { name, uid, generation } = policy.metadata;
    const version = `${uid ?? ''}/${generation ?? 0}`;
    if (this.finishedGenerations.get(name) === version || this.held.get(name) === 'start') return;
    const report = (phase: Phase, remark = '') =>
      client.replaceStatus(NodePolicy, policy, { conditions: conditionsFor(phase, remark) });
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
    const refusal = await this.configure(policy);
    const skipped = this.withNodeDown.has(name) ? ', 1 nodes ignored due to NotReady state' : '';
    await (refusal === undefined ? report('Available', skipped) : report('Degraded', `: ${refusal}`));
    this.finishedGenerations.set(name, version);
    this.verdictSeconds.set(uid, second());
  }

  /** Resolves to why the node refuses the state, if it does. */
  private async configure({ metadata: { name: policy }, spec }: NodePolicy): Promise<string | undefined> {
    const desired = spec?.desiredState ?? {};
    const interfaces = recordsIn(desired.interfaces);
    const ports = interfaces.flatMap(({ state, bridge }) =>
      state !== 'absent' && isRecord(bridge) ? recordsIn(bridge.port) : [],
    );
    const unknown = ports.find(({ name }) => !NICS.test(String(name)));
    if (unknown) return `there is no port ${String(unknown.name)}`;
    // Tests share the node and its NICs, so each policy is judged on what it has made itself.
    const history = this.applied.get(policy) ?? [];
    const made = madeBy(history);
    const nics = nicsIn([desired, made])
      .filter(
        (name) => ![...interfaces, ...made].some((entry) => entry.name === name && entry.type !== 'ethernet'),
      )
      .map((name) => ({ name, type: 'ethernet', state: 'up' }));
    const current = {
      ...history.at(-1),
      interfaces: [...nics, ...made.filter(({ type }) => type !== 'ethernet')],
    };
    const nmstatectl = nmstatectlPath();
    const refusal = nmstatectl && (await nmstateRefusal(nmstatectl, desired, current));
    if (refusal) return refusal;
    if (!jsonEqual(history.at(-1), desired)) this.applied.set(policy, [...history, desired]);
    for (const entry of interfaces) {
      if (entry.state === 'absent') this.interfaces.delete(String(entry.name));
      else this.interfaces.set(String(entry.name), entry);
    }
    return undefined;
  }
}
