import type { Labels } from '@plinth/api-kubernetes';
import { awaiting, listSome, type Result, summarize, waiting } from '@plinth/conditions';
import { mapSliced, type Plan, type Sliced, type Step, whole } from '@plinth/runtime';
import { authorityStep } from './agent/authority';
import { renewalTimeOf } from './agent/certificates';
import { designOf } from './agent/design';
import { runsAgent } from './agent/mode';
import { libvirtTemplate } from './agent/pods';
import { hostsDroppedBy, schedulingProblem, selectorProblem, setsProblem } from './hold-back';
import { planHosts } from './hosts';
import type { Inputs } from './inputs';
import { Allocator } from './ledger/allocator';
import { Ledger } from './ledger/ledger';
import { publishedByNode, publishedOn } from './ledger/published';
import { credentialsNameOf, keyOf, stemOf } from './names';
import { knownSelectorOf, nameConflict } from './sites/rivals';
import { ownerConflict } from './sites/steps';
import { type Survey, survey } from './sites/survey';
import { credentialsOf } from './spec/credentials';
import { type DaemonSetTemplate, readDaemonSetTemplate } from './spec/daemon-set-template';
import { layoutOf } from './spec/layout';
import { scaleProblem } from './spec/scale';
import { agentDaemonSetStep, daemonSetStep, sharedSteps, STEP } from './workload';

export const plan = (inputs: Inputs): Plan => whole(planInSlices(inputs));

/** A Vino has up to 2,000 hosts, so its plan pauses at each node and each host's template. */
export function* planInSlices(inputs: Inputs): Sliced<Plan> {
  const { value, problem } = yield* planValid(inputs);
  // A Vino that is invalid or held back writes nothing at all.
  return value ?? { steps: [{ id: 'spec', outcome: problem }] };
}

function* planValid(inputs: Inputs): Sliced<Result<Plan>> {
  const { vino, pools, nodes, secrets } = inputs;
  const clash = nameConflict(inputs) ?? ownerConflict(secrets.get(credentialsNameOf(stemOf(vino))), vino);
  if (clash) return { problem: clash };
  const layout = layoutOf(vino);
  if (layout.problem) return layout;
  const credentials = credentialsOf(vino);
  if (credentials.problem) return credentials;
  const design = runsAgent(inputs) ? designOf(layout.value, inputs) : undefined;
  if (design?.problem) return design;

  const template = design ? libvirtTemplate(inputs) : readDaemonSetTemplate(inputs);
  const pod = template.value?.spec.template.spec;
  const selector = pod
    ? (vino.spec.nodeSelector?.matchLabels ?? pod.nodeSelector ?? {})
    : knownSelectorOf(vino, inputs);
  // Each node's annotation is parsed here, and remembered for all that follows.
  yield* mapSliced(nodes, publishedOn);
  const found = survey(inputs, selector);
  const problem =
    scaleProblem(vino, found.sites.length) ??
    (selector && selectorProblem(selector, found, inputs)) ??
    setsProblem(found) ??
    (pod && schedulingProblem(pod, found, inputs));
  if (problem) return { problem };

  const published = publishedByNode(nodes, found.hostsByNode);
  const allocator = Allocator.open(new Ledger(pools), layout.value.networks, keyOf(vino), published);
  if (allocator.problem) return allocator;
  const hosts = yield* planHosts(
    {
      ...found,
      layout: layout.value,
      credentials: credentials.value,
      allocator: allocator.value,
      design: design?.value,
      // Without the template it may be unclear which nodes are selected.
      mayRemove: pod !== undefined,
    },
    inputs,
  );
  if (hosts.problem) return hosts;
  const daemonSet = planDaemonSet(template, selector, found, inputs);
  const steps = [
    ...sharedSteps(found, credentials.value, inputs),
    daemonSet,
    // Whatever holds libvirt's DaemonSet back holds the agent's back too.
    ...(design
      ? [authorityStep(inputs), ...(daemonSet.writes ? [agentDaemonSetStep(found, inputs)] : [])]
      : []),
    ...hosts.value.steps,
  ];
  return { value: { ...hosts.value, steps, wakeAt: nextRenewal(inputs) } };
}

function nextRenewal({ records, now }: Inputs): Date | undefined {
  const times = [...records.values()].flatMap(({ spec }) => renewalTimeOf(spec.certificate) ?? []);
  return times.filter((time) => time > now).sort((a, b) => a.getTime() - b.getTime())[0];
}

function planDaemonSet(
  template: Result<DaemonSetTemplate>,
  selector: Labels | undefined,
  found: Survey,
  inputs: Inputs,
): Step {
  const { contested } = found;
  if (template.problem) return { id: STEP.daemonSet, outcome: template.problem };
  // The DaemonSet is not written, because it could put a pod on another Vino's node.
  if (contested.size > 0) return { id: STEP.daemonSet, outcome: summarize([...contested.values()]) };
  // The pods stay until their hosts are gone, because metal3 needs a host's BMC to wipe it.
  const leaving = hostsDroppedBy(selector ?? {}, found, inputs);
  if (leaving[0]) {
    const names = listSome(
      leaving.map(({ metadata }) => metadata.name),
      3,
    );
    const cause = `the DaemonSet keeps its nodeSelector until BareMetalHost ${names} is gone`;
    return { id: STEP.daemonSet, outcome: waiting('Deleting', cause, { awaited: awaiting(leaving[0]) }) };
  }
  return daemonSetStep(template.value, found, inputs);
}
