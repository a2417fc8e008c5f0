import { type Client, inTheWay, isOwnedBy } from '@plinth/api-director';
import {
  annotationOf,
  digest,
  hasEnded,
  isTerminating,
  jsonEqual,
  mergeMetadata,
  nameOf,
  parsedJson,
  Pod,
  type PodSpec,
} from '@plinth/api-kubernetes';
import { awaiting, done, waiting } from '@plinth/conditions';
import { createIfAbsent, remove, type Step, update } from '@plinth/runtime';
import { labelledChild } from '../common/children';
import { CONTROLLERS } from '../common/names';
import { beingDeleted } from '../common/status';

const NETWORKS = 'k8s.v1.cni.cncf.io/networks';

/** What the pod was made from. Admission rewrites pods, so comparing the pod itself would replace it for ever. */
const POD_HASH = 'plinth.internal/pod-hash';

/** On a pod that the original made, once it has our hash too. */
const ADOPTED = 'plinth.internal/adopted';

export const hasPlinthSpec = (pod: Pod): boolean =>
  annotationOf(pod, POD_HASH) !== undefined && annotationOf(pod, ADOPTED) === undefined;

export interface WantedPod {
  readonly spec: PodSpec;
  readonly attachments: readonly { name: string; namespace: string | undefined; ips: string[] }[];
}

function isUpToDate(pod: Pod, wanted: WantedPod): boolean {
  const hash = annotationOf(pod, POD_HASH);
  if (hash !== undefined) return hash === digest(wanted);
  // The original's pod may be in the middle of a deployment. It stays, unless it has the wrong image or addresses.
  return (
    pod.spec?.containers[0]?.image === wanted.spec.containers[0]?.image &&
    jsonEqual(parsedJson(annotationOf(pod, NETWORKS)), wanted.attachments)
  );
}

/** A pod's spec is mostly immutable, so a change replaces the pod. */
export function planPod(client: Client, wanted: WantedPod, live: Pod | undefined): Step {
  const step = { id: 'pod', failureReason: 'PodError' };
  const metadata = {
    ...labelledChild(client, CONTROLLERS.client, client.metadata.name),
    annotations: { [POD_HASH]: digest(wanted), ...(live && !hasPlinthSpec(live) && { [ADOPTED]: 'true' }) },
  };
  if (!live) {
    const annotations = { ...metadata.annotations, [NETWORKS]: JSON.stringify(wanted.attachments) };
    return {
      ...step,
      writes: [createIfAbsent(Pod, { metadata: { ...metadata, annotations }, spec: wanted.spec }, live)],
      outcome: done,
    };
  }
  if (!isOwnedBy(live, client, CONTROLLERS.client))
    return { ...step, outcome: inTheWay('PodError', live, 'give this client another name') };
  if (isTerminating(live)) return { ...step, outcome: beingDeleted('OpenStackClientPodDeleted', live) };

  if (!hasEnded(live) && isUpToDate(live, wanted))
    return {
      ...step,
      writes: [update(Pod, { metadata: mergeMetadata(live.metadata, metadata) }, live)],
      outcome: done,
    };
  const reason = 'OpenStackClientPodDeleted';
  const message = `${nameOf(live)} is being replaced, because ${hasEnded(live) ? 'it has ended' : 'its settings have changed'}`;
  return {
    ...step,
    writes: [remove(Pod, live)],
    outcome: waiting(reason, message, { awaited: awaiting(live) }),
    notice: { reason, message },
  };
}
