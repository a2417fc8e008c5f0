// The steps for what a Vino has once: the DaemonSet, and the Secret and ConfigMap that its pods read.
import { ConfigMap, DaemonSet, isTerminating, type Pod } from '@plinth/api-kubernetes';
import { awaiting, done, isTrue, listSome, type Outcome, ready, waiting } from '@plinth/conditions';
import { apply, remove, type Step } from '@plinth/runtime';
import { isInUse } from './in-use';
import type { Inputs } from './inputs';
import { credentialsNameOf, isLabelledFor, stemOf } from './names';
import { renderConfigMap, renderDaemonSet } from './render/daemon-set';
import { applyCredentials } from './render/secrets';
import { daemonSetOf } from './sites/rivals';
import type { Site, Survey } from './sites/survey';
import type { Credentials } from './spec/credentials';
import type { DaemonSetTemplate } from './spec/daemon-set-template';
import { isFirstGeneration } from './spec/layout';

export const STEP = { credentials: 'credentials', configMap: 'config-map', daemonSet: 'daemon-set' };

export function sharedSteps({ sites }: Survey, credentials: Credentials, inputs: Inputs): Step[] {
  const starts = sites.flatMap(({ start }) => start?.step ?? []);
  const { vino, configMap, settings } = inputs;
  const leftOver = configMap && isLabelledFor(vino, configMap) ? [remove(ConfigMap, configMap)] : [];
  return [
    ...starts,
    {
      id: STEP.credentials,
      // Each pod's credentials are noted before they change.
      needs: sites.flatMap(({ start }) => (start && !start.hasCurrentCredentials ? start.step.id : [])),
      writes: [applyCredentials(credentialsNameOf(stemOf(vino)), credentials, inputs)],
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
  const name = `DaemonSet ${settings.namespace}/${stemOf(vino)}`;
  const awaited = { kind: DaemonSet.kind, namespace: settings.namespace, name: stemOf(vino) };
  const starting = waiting('RollingOut', `waiting for ${name} to roll out`, { awaited });
  const hasHostsInUse = [...hostsByNode.values()].some((hosts) => hosts.some(isInUse));
  const next = renderDaemonSet(vino, template, live, { namespace: settings.namespace, hasHostsInUse });
  return {
    id: STEP.daemonSet,
    needs: [STEP.credentials, STEP.configMap],
    writes: [apply(DaemonSet, next, live)],
    outcome:
      !live || live.status?.observedGeneration !== live.metadata.generation
        ? starting
        : rollout(name, live, pods, sites),
    ifChanged: starting,
  };
}

/** The node that a DaemonSet's pod is for, even before it is scheduled. */
const targetOf = ({ spec }: Pod): string | undefined =>
  spec?.nodeName ||
  spec?.affinity?.nodeAffinity?.requiredDuringSchedulingIgnoredDuringExecution?.nodeSelectorTerms[0]
    ?.matchFields?.[0]?.values?.[0];

function rollout(name: string, live: DaemonSet, pods: readonly Pod[], sites: readonly Site[]): Outcome {
  const { desiredNumberScheduled: desired = 0, updatedNumberScheduled = 0 } = live.status ?? {};
  // The status can be ahead of our view of pods and nodes, and a pod that we have not seen has no hosts yet.
  const numberReady = Math.min(
    live.status?.numberReady ?? 0,
    sites.filter(({ pod }) => pod === 'ready').length,
  );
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
    const late = pods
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
