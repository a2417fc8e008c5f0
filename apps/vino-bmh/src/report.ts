import { isTerminating } from '@plinth/api-kubernetes';
import type { Vino } from '@plinth/api-vino';
import {
  causesOf,
  type Outcome,
  READINESS_TYPES,
  readinessConditions,
  ready,
  reportedCauses,
  standardCondition,
  summarize,
  textOf,
  waiting,
  withCauses,
} from '@plinth/conditions';
import { outcomesOf, type StepResult } from '@plinth/runtime';
import { runsAgent } from './agent/mode';
import { agentPodOn } from './agent/pods';
import type { Inputs } from './inputs';
import { podsOnNodes, publishedAtStart } from './sites/pods';
import { restartStepOf } from './sites/steps';
import { isFirstGeneration } from './spec/layout';
import { STEP } from './workload';

type Part = 'ConfigMapReady' | 'DaemonSetReady' | 'BMHReady';

const PARTS: readonly Part[] = ['ConfigMapReady', 'DaemonSetReady', 'BMHReady'];

/** The original's three reasons, for `Ready` and the parts. `Stalled` and `Reconciling` have the outcome's own. */
const REASONS = {
  ready: 'ReconciliationSucceeded',
  waiting: 'Progressing',
  failed: 'ReconciliationFailed',
  stalled: 'ReconciliationFailed',
};

const SUCCEEDED = 'Reconciliation succeeded';

function statusOf(
  vino: Vino,
  overall: Outcome,
  outcomeOf: (part: Part) => Outcome,
  now: Date,
): Vino['status'] {
  const observation = { generation: vino.metadata.generation, now };
  const previous = vino.status?.conditions;
  const parts = PARTS.filter((part) => part !== 'ConfigMapReady' || isFirstGeneration(vino)).map((type) => {
    const outcome = outcomeOf(type);
    const { kind } = outcome;
    return standardCondition(
      previous,
      { type, status: kind === 'ready' ? 'True' : 'False', reason: REASONS[kind], message: textOf(outcome) },
      observation,
    );
  });
  const readiness = readinessConditions(previous, overall, observation).map((condition) =>
    condition.type === 'Ready' ? { ...condition, reason: REASONS[overall.kind] } : condition,
  );
  const others = (previous ?? []).filter(({ type }) => ![...PARTS, ...READINESS_TYPES].includes(type));
  return {
    observedGeneration: observation.generation,
    nodes: vino.status?.nodes,
    conditions: [...readiness, ...parts, ...others],
    causes: reportedCauses(overall),
  };
}

export const reportFailure = (vino: Vino, failure: Outcome, now: Date): Vino['status'] =>
  statusOf(vino, failure, () => failure, now);

export function report(inputs: Inputs, results: readonly StepResult[], now: Date): Vino['status'] {
  const ran = new Set(results.filter(({ outcome }) => outcome).map(({ step }) => step.id));
  const hasAgent = runsAgent(inputs);
  const nodes = podsOnNodes(inputs).map(({ node, pod }) => {
    const { name } = node.metadata;
    const containers = [pod, agentPodOn(name, inputs)].flatMap((each) => each?.spec?.containers ?? []);
    const reported = inputs.records.get(name)?.status?.vms ?? [];
    return {
      name,
      images: Object.fromEntries(containers.map((each) => [each.name, each.image ?? ''])),
      vms: hasAgent
        ? reported.filter(({ defined }) => defined).map((vm) => vm.name)
        : [...(publishedAtStart(pod, node, inputs.vino)?.vms ?? [])],
      restartNeeded: ran.has(restartStepOf(name)) || undefined,
    };
  });
  return { ...reportConditions(inputs, results, now), nodes: nodes.length > 0 ? nodes : undefined };
}

function reportConditions({ vino }: Inputs, results: readonly StepResult[], now: Date): Vino['status'] {
  const outcomes = outcomesOf(results);
  const remarks = outcomes.filter(({ kind }) => kind === 'ready').flatMap(causesOf);
  const overall = summarize(outcomes, withCauses(ready('Ready', SUCCEEDED), remarks));
  const resultOf = (id: string) => results.find(({ step }) => step.id === id);
  const daemonSet = resultOf(STEP.daemonSet);
  if (isTerminating(vino) || !daemonSet) return reportFailure(vino, overall, now);

  /** A step that did not run shares the outcome of what stopped it. */
  const outcomeOf = (own: readonly (StepResult | undefined)[]) =>
    summarize(
      own.map((result) => result?.outcome ?? overall),
      ready('Ready', SUCCEEDED),
    );
  const daemonSets = results.filter(({ step }) => step.id === STEP.daemonSet || step.id === STEP.agent);
  const ofHosts = results.filter(
    (result) => !daemonSets.includes(result) && result.step.id !== STEP.configMap,
  );
  const ofDaemonSet = outcomeOf(daemonSets);
  const hosts = outcomeOf(ofHosts);
  const parts = {
    ConfigMapReady: outcomeOf([resultOf(STEP.configMap)]),
    DaemonSetReady: ofDaemonSet,
    // A node that has no pod yet has no steps either, so the hosts are complete only when the DaemonSet is.
    BMHReady:
      hosts.kind === 'ready' && ofDaemonSet.kind !== 'ready'
        ? waiting('RollingOut', 'waiting for the DaemonSet')
        : hosts,
  };
  return statusOf(vino, overall, (part) => parts[part], now);
}
