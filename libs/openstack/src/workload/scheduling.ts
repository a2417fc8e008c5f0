import {
  annotationOf,
  isList,
  isRecord,
  isTerminating,
  type Labels,
  type Pod,
  type PodSpec,
} from '@plinth/api-kubernetes';
import { NetworkAttachmentDefinition } from '@plinth/api-node-network';
import { Topology } from '@plinth/api-openstack';
import { done, listSome, type Outcome, stalled, waiting } from '@plinth/conditions';
import type { Reader, Write } from '@plinth/runtime';
import { missing } from '../conditions';
import { finalizersFor, hold, release } from '../finalizers';
import { refTo, type Subject, type Work } from '../service';

// Where the API pods run, and which networks they are on.

export interface SchedulingInputs {
  readonly topologies: readonly Topology[];
  readonly attachments: readonly {
    readonly name: string;
    readonly definition: NetworkAttachmentDefinition | undefined;
  }[];
}

export async function gatherScheduling(subject: Subject, read: Reader): Promise<SchedulingInputs> {
  const { metadata, spec } = subject.owner;
  const attachment = async (name: string) => ({
    name,
    definition: await read.get(NetworkAttachmentDefinition, refTo(subject, name)),
  });
  const [topologies, attachments] = await Promise.all([
    read.list(Topology, { namespace: metadata.namespace }),
    Promise.all([...new Set(spec.networkAttachments)].map(attachment)),
  ]);
  return { topologies, attachments };
}

const topologyFinalizers = ({ profile, owner }: Subject) => finalizersFor(profile.finalizers, owner);

const chosenTopology = ({ owner }: Subject, { topologies }: SchedulingInputs) =>
  topologies.find(({ metadata }) => metadata.name === owner.spec.topologyRef?.name);

/** Undefined if the spec names no Topology. */
export function planTopology(subject: Subject, inputs: SchedulingInputs): Work | undefined {
  const { name, namespace } = subject.owner.spec.topologyRef ?? {};
  if (!name) return undefined;
  if (namespace && namespace !== subject.owner.metadata.namespace) {
    return {
      outcome: stalled(
        'InvalidSpec',
        `spec.topologyRef.namespace is ${namespace}, but a Topology must be in this object's namespace`,
      ),
    };
  }
  const topology = chosenTopology(subject, inputs);
  if (!topology)
    return { outcome: missing(`Topology ${name} does not exist; create it, or remove spec.topologyRef`) };
  return { writes: hold(Topology, topology, topologyFinalizers(subject)), outcome: done };
}

export function releaseTopologies(
  subject: Subject,
  inputs: SchedulingInputs,
  which: 'unused' | 'all',
): Write[] {
  const kept = which === 'unused' ? chosenTopology(subject, inputs) : undefined;
  return release(
    Topology,
    inputs.topologies.filter((topology) => topology !== kept),
    topologyFinalizers(subject),
  );
}

/** The Topology's rules, or else a preference for separate nodes. */
export function schedulingRules(
  subject: Subject,
  inputs: SchedulingInputs,
  selector: Labels,
): Pick<PodSpec, 'affinity' | 'topologySpreadConstraints'> {
  const topology = chosenTopology(subject, inputs);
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

function parseJson(text: string | undefined): unknown {
  try {
    return JSON.parse(text ?? '');
  } catch {
    return undefined;
  }
}

export function checkAttachments({ attachments }: SchedulingInputs): Outcome {
  const absent = attachments.filter(({ definition }) => !definition).map(({ name }) => name);
  return absent.length > 0 ? missing(listSome(absent)) : done;
}

/** Multus' request for the attachments. */
export function networkAnnotations(
  { owner }: Subject,
  { attachments }: SchedulingInputs,
): Labels | undefined {
  const networks = attachments.map(({ name, definition }) => {
    const config = parseJson(definition?.spec?.config);
    const gateway = isRecord(config) && isRecord(config.ipam) ? config.ipam.gateway : undefined;
    // An interface's name has at most 15 characters.
    return {
      name,
      namespace: owner.metadata.namespace,
      interface: name.slice(0, 15),
      'default-route': gateway ? [gateway] : undefined,
    };
  });
  return networks.length > 0 ? { 'k8s.v1.cni.cncf.io/networks': JSON.stringify(networks) } : undefined;
}

/** The pods' addresses by `<namespace>/<attachment>`, and whether each of the `readyCount` pods has one on each. */
export function attachedAddresses(
  { owner }: Subject,
  { attachments }: SchedulingInputs,
  pods: readonly Pod[],
  readyCount: number,
) {
  const reported = pods
    .filter((pod) => !isTerminating(pod))
    .map((pod) => parseJson(annotationOf(pod, 'k8s.v1.cni.cncf.io/network-status')))
    .flatMap((networks) => (isList(networks) ? networks.filter(isRecord) : []));
  const entries = attachments.map(({ name }) => {
    const key = `${owner.metadata.namespace ?? ''}/${name}`;
    return [
      key,
      reported.flatMap((network) =>
        network.name === key && isList(network.ips) ? network.ips.map(String) : [],
      ),
    ] as const;
  });
  const short = entries.filter(([, addresses]) => addresses.length < readyCount).map(([key]) => key);
  return {
    addresses: entries.length > 0 ? Object.fromEntries(entries) : undefined,
    outcome:
      short.length > 0
        ? waiting(
            'Requested',
            `not every pod has an address on ${listSome(short)}; check that Multus is running`,
          )
        : done,
  };
}
