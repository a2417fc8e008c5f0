import {
  annotationOf,
  ConfigMap,
  DaemonSet,
  hasLabels,
  isTerminating,
  type KubeObject,
  Node,
  Pod,
  Secret,
} from '@plinth/api-kubernetes';
import { BareMetalHost } from '@plinth/api-machines';
import {
  HOLDER_ANNOTATION,
  Hypervisor,
  ID_LABEL,
  IpPool,
  NODE_ANNOTATION,
  VALUES_ANNOTATION,
  Vino,
} from '@plinth/api-vino';
import type { Sources } from '@plinth/runtime';
import { needsNewAuthority } from './agent/authority';
import { FLAVORS } from './agent/flavors';
import { runsAgent } from './agent/mode';
import { AGENT_IMAGES } from './agent/pods';
import type { ByName, Inputs } from './inputs';
import { agentNameOf, idOf, isLabelledFor, keyOf, labelsOf, namePrefixOf, stemOf } from './names';
import { isBeingRestored } from './restore';
import type { Settings } from './settings';
import { daemonSetTemplateRef, isPermitted, networkTemplateRefs } from './spec/references';

const byName = async <T extends KubeObject>(objects: Promise<T[]>): Promise<ByName<T>> =>
  new Map((await objects).map((object) => [object.metadata.name, object]));

const CA_KEY_BITS = 2048;

export async function gather(vino: Vino, sources: Sources, settings: Settings): Promise<Inputs> {
  const inputs = await readInputs(vino, sources, settings);
  const needsKey =
    !isTerminating(vino) && !isBeingRestored(vino) && runsAgent(inputs) && needsNewAuthority(inputs);
  return needsKey ? { ...inputs, newKey: (await sources.generateRsaKey(CA_KEY_BITS)).privateKey } : inputs;
}

async function readInputs(vino: Vino, { read, now }: Sources, settings: Settings): Promise<Inputs> {
  const { namespace } = settings;
  const namePrefix = namePrefixOf(vino);
  const templateRef = daemonSetTemplateRef(vino, settings);
  const secretRefs = networkTemplateRefs(vino).filter((ref) => isPermitted(ref, vino, settings));
  const maySelect = ({ spec }: Vino, node: Node) => hasLabels(node, spec.nodeSelector?.matchLabels);
  const isAnnotated = (node: Node) =>
    [VALUES_ANNOTATION, HOLDER_ANNOTATION].some((key) => annotationOf(node, key) !== undefined);

  const nodes = await read.list(Node, { where: (node) => maySelect(vino, node) || isAnnotated(node) });
  const selectable = nodes.filter((node) => maySelect(vino, node));
  const isRival = (other: Vino) =>
    stemOf(other) === stemOf(vino) ||
    selectable.some(
      (node) => maySelect(other, node) || annotationOf(node, HOLDER_ANNOTATION) === keyOf(other),
    );
  const otherVinos = await read.list(Vino, {
    where: (other) => keyOf(other) !== keyOf(vino) && isRival(other),
  });
  const restoredVinos = await read.list(Vino, {
    where: (other) => keyOf(other) !== keyOf(vino) && isBeingRestored(other),
    aspect: ({ spec }) => spec.networks,
  });
  const unheld = new Set(
    selectable
      .filter((node) => annotationOf(node, HOLDER_ANNOTATION) !== keyOf(vino))
      .map(({ metadata }) => metadata.name),
  );
  const othersHosts = await read.list(BareMetalHost, {
    namespace,
    where: (host) => unheld.has(annotationOf(host, NODE_ANNOTATION) ?? '') && !isLabelledFor(vino, host),
    aspect: () => true,
  });
  const stems = new Set([agentNameOf(vino), ...[vino, ...otherVinos].map(stemOf)]);
  const candidates = new Set(selectable.map(({ metadata }) => metadata.name));
  const isOurs = ({ spec }: Hypervisor) => spec.vino === keyOf(vino);

  const [daemonSetTemplate, templates, pods, pools, daemonSets, configMap, hosts, secrets] =
    await Promise.all([
      isPermitted(templateRef, vino, settings) ? read.get(ConfigMap, templateRef) : undefined,
      Promise.all(secretRefs.map((ref) => read.get(Secret, ref))),
      read.list(Pod, { namespace, labels: labelsOf(vino) }),
      read.list(IpPool, { namespace }),
      byName(read.list(DaemonSet, { namespace, where: ({ metadata }) => stems.has(metadata.name) })),
      read.get(ConfigMap, { namespace, name: stemOf(vino) }),
      byName(read.list(BareMetalHost, { namespace, namePrefix })),
      byName(read.list(Secret, { namespace, namePrefix })),
    ]);
  const [agentImages, flavors, agentPods, records, othersRecords] = await Promise.all([
    read.get(ConfigMap, { namespace, name: AGENT_IMAGES }),
    read.get(ConfigMap, { namespace, name: FLAVORS }),
    read.list(Pod, { namespace, labels: { [ID_LABEL]: idOf(vino) } }),
    byName(read.list(Hypervisor, { namespace, where: isOurs })),
    byName(
      read.list(Hypervisor, {
        namespace,
        where: (each) => !isOurs(each) && candidates.has(each.metadata.name),
      }),
    ),
  ]);
  return {
    vino,
    settings,
    otherVinos,
    restoredVinos,
    othersHosts,
    daemonSetTemplate,
    networkTemplates: templates.flatMap((secret) => secret ?? []),
    nodes,
    pods,
    pools,
    daemonSets,
    configMap,
    hosts,
    secrets,
    hasMetal3: read.isInstalled(BareMetalHost),
    agentImages,
    flavors,
    agentPods,
    records,
    othersRecords,
    hasHypervisorCrd: read.isInstalled(Hypervisor),
    newKey: undefined,
    now,
  };
}
