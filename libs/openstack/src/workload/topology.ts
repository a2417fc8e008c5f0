import type { Labels, PodSpec, TopologySpreadConstraint } from '@plinth/api-kubernetes';
import { Topology } from '@plinth/api-openstack';
import { done } from '@plinth/conditions';
import type { Work, Write } from '@plinth/runtime';
import { addFinalizer, finalizersFor, removeFinalizers } from '../finalizers';
import { absent, invalidSpec } from '../outcomes';
import type { Subject } from '../service/subject';

// Which nodes the pods run on.

type Rules = Pick<PodSpec, 'affinity' | 'topologySpreadConstraints'>;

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

const counting = (constraints: readonly TopologySpreadConstraint[] | undefined, selector: Labels) =>
  constraints?.map((constraint) => ({ labelSelector: { matchLabels: selector }, ...constraint }));

const HOST = 'kubernetes.io/hostname';

/** The spec's rules, or else the Topology's. Where neither keeps the pods apart, they prefer separate nodes. */
export function schedulingRules(subject: Subject, topologies: readonly Topology[], selector: Labels): Rules {
  const { spec } = subject.owner;
  const topology = chosenTopology(subject, topologies)?.spec;
  const affinity = spec.affinity ?? topology?.affinity;
  const constraints = spec.topologySpreadConstraints ?? topology?.topologySpreadConstraints;
  if (constraints ?? affinity?.podAntiAffinity)
    return { affinity, topologySpreadConstraints: counting(constraints, selector) };
  if (affinity) {
    const spread = { maxSkew: 1, topologyKey: HOST, whenUnsatisfiable: 'ScheduleAnyway' };
    return { affinity, topologySpreadConstraints: counting([spread], selector) };
  }
  const labelSelector = {
    matchExpressions: [{ key: 'service', operator: 'In', values: [subject.profile.name] }],
  };
  const apart = { weight: 100, podAffinityTerm: { labelSelector, topologyKey: HOST } };
  return { affinity: { podAntiAffinity: { preferredDuringSchedulingIgnoredDuringExecution: [apart] } } };
}

/** A rule that keeps API pods apart would leave a Job no node, once each node has one. */
export function jobSchedulingRules({ owner: { spec } }: Subject, selector: Labels): Rules {
  const { affinity, topologySpreadConstraints } = spec;
  const preferred = affinity?.podAntiAffinity?.preferredDuringSchedulingIgnoredDuringExecution;
  return {
    affinity: affinity && {
      ...affinity,
      podAntiAffinity: preferred && { preferredDuringSchedulingIgnoredDuringExecution: preferred },
    },
    topologySpreadConstraints: counting(topologySpreadConstraints, selector),
  };
}
