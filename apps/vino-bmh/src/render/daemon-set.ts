import {
  annotationOf,
  type ConfigMap,
  type Container,
  type DaemonSet,
  type EnvVar,
  type Manifest,
  own,
  type PodSpec,
} from '@plinth/api-kubernetes';
import type { Vino } from '@plinth/api-vino';
import { affinityOf } from '../agent/pods';
import { credentialsNameOf, isUnlabelled, labelsOf, stemOf } from '../names';
import type { DaemonSetTemplate } from '../spec/daemon-set-template';
import { isFirstGeneration } from '../spec/layout';
import { toYaml } from './yaml';

/** The key of the ConfigMap, and the name of its volume. */
const SPEC = 'vino-spec';

const PASSWORD_VARIABLE = 'BASIC_AUTH_PASSWORD';

/** On a template. The original never read a Vino's images, so they count only where a template asks for them. */
const TAKES_IMAGES = 'plinth.internal/images-from-vino';

export function renderConfigMap(vino: Vino, namespace: string): Manifest<ConfigMap> {
  const spec = { ...vino.spec, bmcCredentials: { username: vino.spec.bmcCredentials.username } };
  return {
    metadata: { namespace, name: stemOf(vino), labels: labelsOf(vino) },
    data: { [SPEC]: toYaml(spec) },
  };
}

function variablesOf(vino: Vino): EnvVar[] {
  const credential = (name: string, key: string) => ({
    name,
    valueFrom: { secretKeyRef: { name: credentialsNameOf(stemOf(vino)), key } },
  });
  const { vmBridge } = vino.spec;
  return [
    // The kubelet would expand `$(…)`.
    ...(vmBridge === undefined
      ? []
      : [{ name: 'VM_BRIDGE_INTERFACE', value: vmBridge.split('$').join('$$') }]),
    credential('BASIC_AUTH_USERNAME', 'username'),
    credential(PASSWORD_VARIABLE, 'password'),
  ];
}

function imagesOf({ spec: { daemonSetOptions: options } }: Vino, { metadata }: DaemonSetTemplate) {
  if (own(metadata?.annotations, TAKES_IMAGES) !== 'true') return undefined;
  return {
    libvirt: options?.libvirtImage,
    sushy: options?.sushyImage,
    'vino-builder': options?.vinoBuilderImage,
    labeler: options?.nodeAnnotatorImage,
  };
}

/** Appends each of `added` whose name `items` lack. */
const withMissing = <T extends { name: string }>(items: readonly T[] = [], ...added: T[]): T[] => [
  ...items,
  ...added.filter(({ name }) => !items.some((item) => item.name === name)),
];

function decorate(container: Container, vino: Vino, template: DaemonSetTemplate): Container {
  const ours = variablesOf(vino);
  // In place, since a later variable may refer to it.
  const replaced = container.env?.map(
    (variable) => ours.find(({ name }) => name === variable.name) ?? variable,
  );
  const mount = { name: SPEC, mountPath: '/vino/spec', subPath: SPEC, readOnly: true };
  return {
    ...container,
    image: own(imagesOf(vino, template), container.name) || container.image,
    env: withMissing(replaced, ...ours),
    ...(isFirstGeneration(vino) && { volumeMounts: withMissing(container.volumeMounts, mount) }),
  };
}

function decoratedPod(vino: Vino, template: DaemonSetTemplate): PodSpec {
  const pod = template.spec.template.spec;
  return {
    ...pod,
    nodeSelector: vino.spec.nodeSelector?.matchLabels ?? pod.nodeSelector,
    containers: pod.containers.map((container) => decorate(container, vino, template)),
    ...(isFirstGeneration(vino) && {
      volumes: withMissing(pod.volumes, { name: SPEC, configMap: { name: stemOf(vino) } }),
    }),
  };
}

/** On a DaemonSet while some of its pods are the original's. */
const HAS_OLD_PODS = 'plinth.internal/has-original-pods';

/** The original puts no label on its DaemonSet, and the password itself into the pods. */
function hasOriginalsPods(live: DaemonSet): boolean {
  const { observedGeneration, updatedNumberScheduled = 0, currentNumberScheduled = 0 } = live.status ?? {};
  const isReplaced =
    observedGeneration === live.metadata.generation && updatedNumberScheduled >= currentNumberScheduled;
  const hasPassword = live.spec?.template.spec?.containers.some(({ env }) =>
    env?.some(({ name, value }) => name === PASSWORD_VARIABLE && value),
  );
  return (
    isUnlabelled(live) ||
    hasPassword === true ||
    (annotationOf(live, HAS_OLD_PODS) !== undefined && !isReplaced)
  );
}

export function renderDaemonSet(
  vino: Vino,
  template: DaemonSetTemplate,
  live: DaemonSet | undefined,
  { namespace, hasHostsInUse, hasAgent }: { namespace: string; hasHostsInUse: boolean; hasAgent: boolean },
): Manifest<DaemonSet> {
  const { metadata, spec } = template;
  const pod = spec.template;
  const name = stemOf(vino);
  const ours = labelsOf(vino);
  // A move to the agent is the user's choice to replace them.
  const keepsPods = live !== undefined && !hasAgent && hasOriginalsPods(live);
  // A selector cannot change, and a new DaemonSet would stop every VM.
  const selector = live?.spec?.selector ?? {
    ...spec.selector,
    matchLabels: { ...spec.selector?.matchLabels, ...ours },
  };
  return {
    metadata: {
      namespace,
      name,
      labels: { ...metadata?.labels, ...ours },
      annotations: keepsPods ? { ...metadata?.annotations, [HAS_OLD_PODS]: 'true' } : metadata?.annotations,
    },
    spec: {
      ...spec,
      selector,
      // A rolling update stops libvirt and its VMs. Neither a typo nor a takeover may do that.
      ...((hasHostsInUse || keepsPods) && { updateStrategy: { type: 'OnDelete' } }),
      template: {
        metadata: { ...pod.metadata, labels: { ...pod.metadata?.labels, ...selector.matchLabels, ...ours } },
        spec: hasAgent ? { ...pod.spec, affinity: affinityOf(vino) } : decoratedPod(vino, template),
      },
    },
  };
}
