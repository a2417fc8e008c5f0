import { isTerminating } from '@plinth/api-kubernetes';
import type { Vino } from '@plinth/api-vino';
import {
  listSome,
  type Outcome,
  READINESS_TYPES,
  readinessConditions,
  ready,
  standardCondition,
  summarize,
} from '@plinth/conditions';
import { outcomesOf, type StepResult } from '@plinth/runtime';
import type { Inputs } from './gather';
import { waitingFor } from './refusal';
import { startsOf } from './sites/pods';
import { restartStepOf } from './sites/steps';
import { isFirstGeneration } from './spec/layout';
import { STEP } from './workload';

type Part = 'ConfigMapReady' | 'DaemonSetReady' | 'BMHReady';

const PARTS: readonly Part[] = ['ConfigMapReady', 'DaemonSetReady', 'BMHReady'];

/** The original's three. */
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
    const { kind, message } = outcomeOf(type);
    return standardCondition(
      previous,
      { type, status: kind === 'ready' ? 'True' : 'False', reason: REASONS[kind], message },
      observation,
    );
  });
  const others = (previous ?? []).filter(({ type }) => ![...PARTS, ...READINESS_TYPES].includes(type));
  return {
    observedGeneration: observation.generation,
    nodes: vino.status?.nodes,
    conditions: [
      ...readinessConditions(previous, { ...overall, reason: REASONS[overall.kind] }, observation),
      ...parts,
      ...others,
    ],
  };
}

export const reportFailure = (vino: Vino, failure: Outcome, now: Date): Vino['status'] =>
  statusOf(vino, failure, () => failure, now);

export function report(inputs: Inputs, results: readonly StepResult[], now: Date): Vino['status'] {
  const ran = new Set(results.filter(({ outcome }) => outcome).map(({ step }) => step.id));
  const nodes = [...startsOf(inputs)].map(([name, { pod, published }]) => ({
    name,
    images: Object.fromEntries((pod.spec?.containers ?? []).map((each) => [each.name, each.image ?? ''])),
    vms: [...(published?.vms ?? [])],
    restartNeeded: ran.has(restartStepOf(name)) || undefined,
  }));
  return { ...reportConditions(inputs, results, now), nodes: nodes.length > 0 ? nodes : undefined };
}

function reportConditions({ vino }: Inputs, results: readonly StepResult[], now: Date): Vino['status'] {
  const outcomes = outcomesOf(results);
  const notes = outcomes
    .filter(({ kind, message }) => kind === 'ready' && message)
    .map(({ message }) => message);
  const overall = summarize(outcomes, ready('Ready', listSome([SUCCEEDED, ...notes], 4, '; ')));
  const resultOf = (id: string) => results.find(({ step }) => step.id === id);
  const daemonSet = resultOf(STEP.daemonSet);
  if (isTerminating(vino) || !daemonSet) return reportFailure(vino, overall, now);

  /** A step that did not run shares the outcome of what stopped it. */
  const judge = (own: readonly (StepResult | undefined)[]) =>
    summarize(
      own.map((result) => result?.outcome ?? overall),
      ready('Ready', SUCCEEDED),
    );
  const ofHosts = results.filter(({ step }) => step.id !== STEP.daemonSet && step.id !== STEP.configMap);
  const ofDaemonSet = judge([daemonSet]);
  const hosts = judge(ofHosts);
  const parts = {
    ConfigMapReady: judge([resultOf(STEP.configMap)]),
    DaemonSetReady: ofDaemonSet,
    // A node that has no pod yet has no steps either, so the hosts are complete only when the DaemonSet is.
    BMHReady:
      hosts.kind === 'ready' && ofDaemonSet.kind !== 'ready'
        ? waitingFor('waiting for the DaemonSet')
        : hosts,
  };
  return statusOf(vino, overall, (part) => parts[part], now);
}
