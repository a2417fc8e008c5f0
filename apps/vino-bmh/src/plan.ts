import type { Labels } from '@plinth/api-kubernetes';
import { listSome, summarize } from '@plinth/conditions';
import type { Plan, Step } from '@plinth/runtime';
import type { Inputs } from './gather';
import { checkScheduling, checkSelector, checkSets, hostsDroppedBy } from './hold-back';
import { planHosts } from './hosts';
import { Allocator } from './ledger/allocator';
import { Ledger } from './ledger/ledger';
import { publishedByNode } from './ledger/published';
import { credentialsNameOf, keyOf, stemOf } from './names';
import { attempt, Refusal, waitingFor } from './refusal';
import { knownSelectorOf, nameConflict } from './sites/rivals';
import { checkNotAnothers } from './sites/steps';
import { type Survey, survey } from './sites/survey';
import { credentialsOf } from './spec/credentials';
import { type DaemonSetTemplate, readDaemonSetTemplate } from './spec/daemon-set-template';
import { layoutOf } from './spec/layout';
import { checkScale } from './spec/scale';
import { daemonSetStep, sharedSteps, STEP } from './workload';

export function plan(inputs: Inputs): Plan {
  const planned = attempt(() => planValid(inputs));
  // A Vino that is invalid or held back writes nothing at all.
  return planned instanceof Refusal ? { steps: [{ id: 'spec', outcome: planned.outcome }] } : planned;
}

function planValid(inputs: Inputs): Plan {
  const { vino, pools, nodes, secrets } = inputs;
  const clash = nameConflict(inputs);
  if (clash) throw new Refusal(clash);
  checkNotAnothers(secrets.get(credentialsNameOf(stemOf(vino))), vino);
  const layout = layoutOf(vino);
  credentialsOf(vino);

  const template = attempt(() => readDaemonSetTemplate(inputs));
  const selector =
    template instanceof Refusal
      ? knownSelectorOf(vino, inputs)
      : (vino.spec.nodeSelector?.matchLabels ?? template.spec.template.spec.nodeSelector ?? {});
  const found = survey(inputs, selector);
  checkScale(vino, found.sites.length);
  if (selector) checkSelector(selector, found, inputs);
  checkSets(found);
  if (!(template instanceof Refusal)) checkScheduling(template.spec.template.spec, found, inputs);

  const published = publishedByNode(nodes, found.hostsByNode);
  const allocator = new Allocator(new Ledger(pools), layout.networks, keyOf(vino), published);
  // Without the template it may be unclear which nodes are selected.
  const hosts = planHosts({ ...found, layout, allocator, mayRemove: !(template instanceof Refusal) }, inputs);
  return {
    ...hosts,
    steps: [...sharedSteps(found, inputs), planDaemonSet(template, selector, found, inputs), ...hosts.steps],
  };
}

function planDaemonSet(
  template: DaemonSetTemplate | Refusal,
  selector: Labels | undefined,
  found: Survey,
  inputs: Inputs,
): Step {
  const { contested } = found;
  if (template instanceof Refusal) return { id: STEP.daemonSet, outcome: template.outcome };
  // Written now, it could put a pod on another Vino's node.
  if (contested.size > 0) return { id: STEP.daemonSet, outcome: summarize([...contested.values()]) };
  // metal3 needs their BMC to wipe them.
  const leaving = hostsDroppedBy(selector ?? {}, found, inputs).map(({ metadata }) => metadata.name);
  if (leaving.length > 0) {
    const message = `the DaemonSet keeps its nodeSelector until BareMetalHost ${listSome(leaving, 3)} is gone`;
    return { id: STEP.daemonSet, outcome: waitingFor(message) };
  }
  return daemonSetStep(template, found, inputs);
}
