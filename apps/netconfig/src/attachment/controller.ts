import { attachTypeOf, nameProblems, NetAttachment, withCurrentState } from '@plinth/api-director';
import { nameOf } from '@plinth/api-kubernetes';
import { awaiting, listSome, ready, summarize, waiting, withReason } from '@plinth/conditions';
import { defineController, outcomesOf, type Plan, type StepResult } from '@plinth/runtime';
import { FINALIZERS } from '../common/names';
import { planBridge, planBridgeRemoval, planPolicyOrphaning } from './bridge';
import { gather, type Inputs, ownsPolicy, STATES } from './gather';
import { planSriov, planSriovRemoval } from './sriov';
import { attachProblems } from './validate';

const problemsOf = (attachment: NetAttachment) => [
  ...nameProblems(attachment),
  ...attachProblems(attachment.spec.attachConfiguration, 'spec.attachConfiguration'),
];

const ownPolicies = ({ attachment, policies }: Inputs) =>
  policies.filter((policy) => ownsPolicy(attachment, policy));

function plan(inputs: Inputs): Plan {
  const { attachment, bridge } = inputs;
  const problems = problemsOf(attachment);
  if (problems.length > 0)
    return { steps: [{ id: 'spec', outcome: withReason('OpenStackNetAttachError', summarize(problems)) }] };
  // An attachment that was written by hand can change its type, which leaves the other type's objects behind.
  const oldBridges = ownPolicies(inputs)
    .filter(({ metadata }) => metadata.name !== bridge)
    .map((policy) => planBridgeRemoval(policy, inputs));
  const wanted =
    bridge === undefined ? planSriov(inputs) : [planBridge(inputs, bridge), ...planSriovRemoval(inputs)];
  return { steps: [...wanted, ...oldBridges], irreversible: oldBridges.length > 0 };
}

function planTeardown(inputs: Inputs): Plan {
  const { earlierNets } = inputs;
  const [first] = earlierNets;
  if (first) {
    const cause = `deletion waits for ${listSome(earlierNets.map(nameOf))}`;
    return { steps: [{ id: 'nets', outcome: waiting('Deleting', cause, { awaited: awaiting(first) }) }] };
  }
  return {
    steps: [
      ...ownPolicies(inputs).map((policy) => planBridgeRemoval(policy, inputs)),
      ...planSriovRemoval(inputs),
    ],
    irreversible: true,
  };
}

/** The bridge stays on the nodes. Its policy loses our finalizer, since nothing would take that off later. */
const planOrphaning = (inputs: Inputs): Plan => ({ steps: ownPolicies(inputs).map(planPolicyOrphaning) });

function report(inputs: Inputs, results: readonly StepResult[], now: Date): NetAttachment['status'] {
  const { attachment, bridge, policies } = inputs;
  const outcomes = outcomesOf(results);
  const configured =
    outcomes.find(({ cause }) => cause !== '') ??
    ready('SuccessfullyConfigured', `${nameOf(attachment)} has its SriovNetwork and SriovNetworkNodePolicy`);
  // Nets attach pods to the bridge that is named here, so it must not be someone else's.
  const isUsable =
    problemsOf(attachment).length === 0 && policies.every((policy) => ownsPolicy(attachment, policy));
  return {
    ...withCurrentState(attachment, summarize(outcomes, configured), STATES, now),
    attachType: attachTypeOf(attachment.spec.attachConfiguration),
    bridgeName: (isUsable ? bridge : undefined) ?? '',
  };
}

export const attachmentController = defineController({
  kind: NetAttachment,
  gather,
  pause: (inputs) => inputs.pause,
  plan,
  marker: () => ({}),
  finalizer: { name: FINALIZERS.attachment, plan: planTeardown, planOrphaning },
  report,
  reportFailure: (attachment, failure, now) => withCurrentState(attachment, failure, STATES, now),
});
