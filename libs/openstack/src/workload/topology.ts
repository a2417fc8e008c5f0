import type { Labels, PodSpec } from '@plinth/api-kubernetes';
import { Topology } from '@plinth/api-openstack';
import { done } from '@plinth/conditions';
import type { Work, Write } from '@plinth/runtime';
import { addFinalizer, finalizersFor, removeFinalizers } from '../finalizers';
import { absent, invalidSpec } from '../outcomes';
import type { Subject } from '../service/subject';

// Which nodes the API pods run on.

const topologyFinalizers = ({ profile, owner }: Subject) => finalizersFor(profile.finalizers, owner);

const chosenTopology = ({ owner }: Subject, topologies: readonly Topology[]) =>
  topologies.find(({ metadata }) => metadata.name === owner.spec.topologyRef?.name);

/** Undefined if the spec names no Topology. */
export function planTopology(subject: Subject, topologies: readonly Topology[]): Work | undefined {
  const { name, namespace } = subject.owner.spec.topologyRef ?? {};
  if (!name) return undefined;
  if (namespace && namespace !== subject.owner.metadata.namespace) {
    return {
      outcome: invalidSpec(
        'spec.topologyRef.namespace',
        `spec.topologyRef.namespace is ${namespace}, but a Topology must be in this object's namespace`,
      ),
    };
  }
  const topology = chosenTopology(subject, topologies);
  if (!topology) return { outcome: absent(Topology, name, 'create it, or remove spec.topologyRef') };
  return { writes: addFinalizer(Topology, topology, topologyFinalizers(subject)), outcome: done };
}

export function removeTopologyFinalizers(
  subject: Subject,
  topologies: readonly Topology[],
  which: 'unused' | 'all',
): Write[] {
  const kept = which === 'unused' ? chosenTopology(subject, topologies) : undefined;
  return removeFinalizers(
    Topology,
    topologies.filter((topology) => topology !== kept),
    topologyFinalizers(subject),
  );
}

/** The Topology's rules, or else a preference for separate nodes. */
export function schedulingRules(
  subject: Subject,
  topologies: readonly Topology[],
  selector: Labels,
): Pick<PodSpec, 'affinity' | 'topologySpreadConstraints'> {
  const topology = chosenTopology(subject, topologies);
  if (topology) {
    const { affinity, topologySpreadConstraints } = topology.spec ?? {};
    return {
      affinity,
      topologySpreadConstraints: topologySpreadConstraints?.map((constraint) => ({
        labelSelector: { matchLabels: selector },
        ...constraint,
      })),
    };
  }
  const labelSelector = {
    matchExpressions: [{ key: 'service', operator: 'In', values: [subject.profile.name] }],
  };
  const apart = { weight: 100, podAffinityTerm: { labelSelector, topologyKey: 'kubernetes.io/hostname' } };
  return { affinity: { podAntiAffinity: { preferredDuringSchedulingIgnoredDuringExecution: [apart] } } };
}
