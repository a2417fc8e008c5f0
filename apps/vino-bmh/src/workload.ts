// The steps for what a Vino has once: the DaemonSets, and the Secret and ConfigMap that their pods read.
import { ConfigMap, DaemonSet, isTerminating, type Manifest, type Pod } from '@plinth/api-kubernetes';
import { awaiting, done, isTrue, listSome, type Outcome, ready, waiting } from '@plinth/conditions';
import { apply, remove, type Step } from '@plinth/runtime';
import { runsAgent } from './agent/mode';
import { isAccepted } from './agent/passwords';
import { imageOf, isAgentReady, renderAgentDaemonSet } from './agent/pods';
import { isInUse } from './in-use';
import type { Inputs } from './inputs';
import { agentNameOf, credentialsNameOf, isLabelledFor, stemOf } from './names';
import { renderConfigMap, renderDaemonSet } from './render/daemon-set';
import { applyCredentials } from './render/secrets';
import { daemonSetOf } from './sites/rivals';
import type { Survey } from './sites/survey';
import { type Credentials, credentialsIn } from './spec/credentials';
import type { DaemonSetTemplate } from './spec/daemon-set-template';
import { isFirstGeneration } from './spec/layout';

export const STEP = {
  credentials: 'credentials',
  configMap: 'config-map',
  daemonSet: 'daemon-set',
  agent: 'agent',
};

/** First-generation hosts share this Secret, so it changes only once each of their agents accepts the new password. */
function sharedCredentials({ sites, hostsByNode }: Survey, wanted: Credentials, inputs: Inputs): Credentials {
  const name = credentialsNameOf(stemOf(inputs.vino));
  const live = inputs.secrets.get(name);
  const isEarly = sites.some(
    (site) =>
      hostsByNode.get(site.name)?.some(({ spec }) => spec?.bmc?.credentialsName === name) &&
      !isAccepted(wanted, inputs.records.get(site.name), inputs),
  );
  return live && isEarly && runsAgent(inputs) ? credentialsIn(live) : wanted;
}

export function sharedSteps(survey: Survey, credentials: Credentials, inputs: Inputs): Step[] {
  const { sites } = survey;
  const starts = sites.flatMap(({ start }) => start?.step ?? []);
  const { vino, configMap, settings } = inputs;
  const leftOver = configMap && isLabelledFor(vino, configMap) ? [remove(ConfigMap, configMap)] : [];
  return [
    ...starts,
    {
      id: STEP.credentials,
      // Each pod's credentials are noted before they change.
      needs: sites.flatMap(({ start }) => (start && !start.hasCurrentCredentials ? start.step.id : [])),
      writes: [
        applyCredentials(
          credentialsNameOf(stemOf(vino)),
          sharedCredentials(survey, credentials, inputs),
          inputs,
        ),
      ],
      outcome: done,
    },
    {
      id: STEP.configMap,
      writes: isFirstGeneration(vino)
        ? [apply(ConfigMap, renderConfigMap(vino, settings.namespace), configMap)]
        : leftOver,
      outcome: done,
    },
  ];
}

export function daemonSetStep(
  template: DaemonSetTemplate,
  { sites, hostsByNode }: Survey,
  inputs: Inputs,
): Step {
  const { vino, settings, pods } = inputs;
  const live = daemonSetOf(vino, inputs);
  const hasHostsInUse = [...hostsByNode.values()].some((hosts) => hosts.some(isInUse));
  const next = renderDaemonSet(vino, template, live, {
    namespace: settings.namespace,
    hasHostsInUse,
    hasAgent: runsAgent(inputs),
  });
  return rolloutStep(STEP.daemonSet, next, live, {
    pods,
    ready: sites.filter(({ pod }) => pod === 'ready').length,
  });
}

export function agentDaemonSetStep({ sites }: Survey, inputs: Inputs): Step {
  const { vino, settings, daemonSets, agentPods } = inputs;
  const { value: image, problem } = imageOf('agent', inputs);
  if (problem) return { id: STEP.agent, outcome: problem };
  return rolloutStep(
    STEP.agent,
    renderAgentDaemonSet(vino, image, settings.namespace),
    daemonSets.get(agentNameOf(vino)),
    {
      pods: agentPods,
      ready: sites.filter(({ name }) => isAgentReady(name, inputs)).length,
    },
  );
}

/** A DaemonSet's pods as the cache has them, and how many of the Vino's nodes have one that is ready. */
interface SeenPods {
  readonly pods: readonly Pod[];
  readonly ready: number;
}

function rolloutStep(
  id: string,
  next: Manifest<DaemonSet>,
  live: DaemonSet | undefined,
  seen: SeenPods,
): Step {
  const name = `DaemonSet ${next.metadata.namespace ?? ''}/${next.metadata.name}`;
  const awaited = awaiting({ kind: DaemonSet.kind, metadata: next.metadata });
  const starting = waiting('RollingOut', `waiting for ${name} to roll out`, { awaited });
  return {
    id,
    needs: [STEP.credentials, STEP.configMap],
    writes: [apply(DaemonSet, next, live)],
    outcome:
      !live || live.status?.observedGeneration !== live.metadata.generation
        ? starting
        : rollout(name, live, seen),
    ifChanged: starting,
  };
}

/** The node that a DaemonSet's pod is for, even before it is scheduled. */
const targetOf = ({ spec }: Pod): string | undefined =>
  spec?.nodeName ||
  spec?.affinity?.nodeAffinity?.requiredDuringSchedulingIgnoredDuringExecution?.nodeSelectorTerms[0]
    ?.matchFields?.[0]?.values?.[0];

function rollout(name: string, live: DaemonSet, seen: SeenPods): Outcome {
  const { desiredNumberScheduled: desired = 0, updatedNumberScheduled = 0 } = live.status ?? {};
  // The status can be ahead of our view of pods and nodes, and a pod that we have not seen has no hosts yet.
  const numberReady = Math.min(live.status?.numberReady ?? 0, seen.ready);
  const awaited = awaiting(live);
  if (isTerminating(live))
    return waiting('Deleting', `${name} is being deleted, and will be made again`, { awaited });
  if (desired === 0)
    return waiting('NoMatchingNode', `${name} has no node to run on`, {
      remedy: "check nodeSelector, and the nodes' taints",
      field: 'spec.nodeSelector',
      awaited,
    });
  if (numberReady < desired) {
    const late = seen.pods
      .filter(({ status }) => !isTrue(status?.conditions, 'Ready'))
      .flatMap((pod) => targetOf(pod) ?? []);
    return waiting(
      'PodNotReady',
      `${name} has ${numberReady} of ${desired} pods ready${late.length > 0 ? `; not on ${listSome(late)}` : ''}`,
      { awaited },
    );
  }
  if (updatedNumberScheduled >= desired) return done;
  const progress = `${name} has updated ${updatedNumberScheduled} of ${desired} pods`;
  return live.spec?.updateStrategy?.type === 'OnDelete'
    ? ready('Ready', `${progress}. The others run what status.nodes shows until you delete them`)
    : waiting('RollingOut', progress, { awaited });
}
