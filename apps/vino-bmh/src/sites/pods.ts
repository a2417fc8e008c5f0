// A template's pod reads its VMs and credentials once, when it starts. So each is annotated with what it found, before either
// is changed.
import {
  annotationOf,
  controllerOf,
  isRecord,
  isTerminating,
  jsonEqual,
  type Node,
  own,
  parsedJson,
  Pod,
  remembered,
  secretValue,
} from '@plinth/api-kubernetes';
import { HOLDER_ANNOTATION, STARTED_ANNOTATION, VALUES_ANNOTATION, type Vino } from '@plinth/api-vino';
import { done } from '@plinth/conditions';
import { annotate, type Step } from '@plinth/runtime';
import type { Inputs } from '../inputs';
import { type Published, publishedIn, publishedOn } from '../ledger/published';
import { credentialsNameOf, keyOf, stemOf } from '../names';
import { slowHash } from '../spec/credentials';

/** In the place of a hash, for a pod whose containers started with different credentials. */
const MIXED = 'mixed';

/** What one pod started with. */
export interface Start {
  readonly pod: Pod;
  /** Undefined until its node has the annotation. */
  readonly published: Published | undefined;
  readonly hasCurrentCredentials: boolean;
  /** Stores this on the pod. */
  readonly step: Step;
}

interface Credentials {
  readonly username: string | undefined;
  readonly password: string | undefined;
}

const hashOf = (pod: Pod, { username, password }: Credentials): string =>
  slowHash(JSON.stringify([username, password]), controllerOf(pod)?.uid ?? pod.metadata.uid ?? '');

const restartsOf = ({ status }: Pod): Record<string, number> =>
  Object.fromEntries((status?.containerStatuses ?? []).map(({ name, restartCount }) => [name, restartCount]));

/** Empty if it was copied from another pod, or if every container has started again since, as after a reboot. */
const recordOn = remembered((pod: Pod) => {
  const record = parsedJson(annotationOf(pod, STARTED_ANNOTATION));
  if (!isRecord(record) || record.uid !== pod.metadata.uid) return {};
  const { credentials, values, restarts } = record;
  const before = isRecord(restarts) ? restarts : {};
  const restarted = Object.entries(restartsOf(pod)).map(
    ([name, count]) => count > Number(own(before, name) ?? 0),
  );
  if (restarted.length > 0 && restarted.every(Boolean)) return {};
  const published = values === undefined ? undefined : publishedIn(values);
  return { credentials, restarts, published, hasRestarted: restarted.includes(true) };
});

/** What the node shows now, unless it has no annotation or another Vino's. */
function shownOn(node: Node, vino: Vino): Published | undefined {
  const isAnnotated =
    annotationOf(node, VALUES_ANNOTATION) !== undefined &&
    (annotationOf(node, HOLDER_ANNOTATION) ?? keyOf(vino)) === keyOf(vino);
  return isAnnotated ? publishedOn(node) : undefined;
}

/** The VMs and addresses that a pod started with. One without a record started with what its node shows. */
export const publishedAtStart = (pod: Pod, node: Node, vino: Vino): Published | undefined =>
  recordOn(pod).published ?? shownOn(node, vino);

/** Each node that has one of the Vino's pods, with that pod. */
export function podsOnNodes({ pods, nodes }: Inputs): { node: Node; pod: Pod }[] {
  const byNode = new Map(pods.filter((pod) => !isTerminating(pod)).map((pod) => [pod.spec?.nodeName, pod]));
  return nodes.flatMap((node) => {
    const pod = byNode.get(node.metadata.name);
    return pod ? { node, pod } : [];
  });
}

function startOf(pod: Pod, node: Node, { vino, secrets }: Inputs): Start {
  const { uid = '', name } = pod.metadata;
  const secret = secrets.get(credentialsNameOf(stemOf(vino)));
  const { username, password } = vino.spec.bmcCredentials;
  const stored = secret && {
    username: secretValue(secret, 'username'),
    password: secretValue(secret, 'password'),
  };
  const isStored = !stored || jsonEqual(stored, { username, password });
  const wanted = hashOf(pod, { username, password });

  const known = recordOn(pod);
  const inSecret = () => (isStored ? wanted : hashOf(pod, stored));
  const atStart = known.credentials ?? inSecret();
  const credentials = known.hasRestarted && atStart !== inSecret() ? MIXED : atStart;
  const published = publishedAtStart(pod, node, vino);
  const hasCurrentCredentials = credentials === wanted;
  // The restart counts are kept from the time of a change, because only a later restart applies it.
  const isCurrent = hasCurrentCredentials && jsonEqual(published?.values, shownOn(node, vino)?.values);
  const restarts = (isCurrent || !isStored ? undefined : known.restarts) ?? restartsOf(pod);
  const record = JSON.stringify({ uid, credentials, restarts, values: published?.values });
  const writes = published || !isStored ? [annotate(Pod, pod, { [STARTED_ANNOTATION]: record })] : [];
  return { pod, published, hasCurrentCredentials, step: { id: `start/${name}`, writes, outcome: done } };
}

/** By the node's name. */
export const startsOf = (inputs: Inputs): Map<string, Start> =>
  new Map(podsOnNodes(inputs).map(({ node, pod }) => [node.metadata.name, startOf(pod, node, inputs)]));
