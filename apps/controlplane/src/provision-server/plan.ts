import { inTheWay, isOwnedBy, nameProblems } from '@plinth/api-director';
import {
  annotationOf,
  complete,
  Deployment,
  hasEnded,
  isControlledBy,
  isTerminating,
  mergeMetadata,
  nameOf,
  own,
  Pod,
} from '@plinth/api-kubernetes';
import { awaiting, done, invalidField, type Outcome, stalled } from '@plinth/conditions';
import { createIfAbsent, type Plan, remove, update, type Work } from '@plinth/runtime';
import { accountWrites } from '../common/account';
import { labelledChild } from '../common/children';
import { CONTROLLERS } from '../common/names';
import { beingDeleted, missing, reporting } from '../common/status';
import type { Inputs } from './gather';
import { CA_KEY, podNameOf, renderPodSpec, SERVER_ACCOUNT, settingsDigestOf } from './render';
import { inProgress, originalServingOf, type Serving, servingOf } from './serving';

const SETTINGS = 'plinth.internal/pod-hash';
/** Admission may rewrite a container's image, so the pod itself cannot be compared. */
const IMAGE = 'plinth.internal/image';

export interface ServerPlan extends Plan {
  readonly serving?: Serving;
}

function problemsOf({ server, caConfigMap }: Inputs): Outcome[] {
  const { baseImageUrl, port } = server.spec;
  const problems = nameProblems(server);
  if (!/^https?:\/\//i.test(baseImageUrl.trim()) || !URL.canParse(baseImageUrl))
    problems.push(invalidField('spec.baseImageUrl', 'it is not an http or https URL'));
  if (port < 1024 || port > 65535)
    problems.push(invalidField('spec.port', `${port} is not between 1024 and 65535`));
  if (server.spec.caConfigMap && !caConfigMap)
    problems.push(missing('CAConfigMapMissing', 'ConfigMap', server.spec.caConfigMap, 'caConfigMap'));
  if (caConfigMap && !own(caConfigMap.data, CA_KEY))
    problems.push(
      stalled('CAConfigMapMissing', `${nameOf(caConfigMap)} lacks ${CA_KEY}`, {
        remedy: 'add it, or clear caConfigMap',
        field: 'spec.caConfigMap',
        awaited: awaiting(caConfigMap),
      }),
    );
  return problems;
}

function planPod({ server, interfaceName, image, pod }: Inputs): Work & { serving?: Serving } {
  const settings = settingsDigestOf(server, interfaceName);
  const metadata = {
    ...labelledChild(server, CONTROLLERS.provisionServer, podNameOf(server)),
    annotations: { [SETTINGS]: settings, [IMAGE]: image },
  };
  if (!pod) {
    const wanted = { metadata, spec: renderPodSpec(server, interfaceName, image) };
    return {
      writes: [createIfAbsent(Pod, wanted, pod)],
      outcome: inProgress('is fetching the image', complete(Pod, wanted)),
    };
  }
  if (!isOwnedBy(pod, server, CONTROLLERS.provisionServer))
    return { outcome: inTheWay('PodError', pod, 'give this server another name') };
  if (isTerminating(pod)) return { outcome: beingDeleted('PodDeleted', pod) };
  if (hasEnded(pod) || annotationOf(pod, SETTINGS) !== settings)
    return { writes: [remove(Pod, pod)], outcome: beingDeleted('PodDeleted', pod) };

  // A container's image can be changed in place, which keeps the download.
  const spec =
    pod.spec && annotationOf(pod, IMAGE) !== image
      ? {
          ...pod.spec,
          initContainers: pod.spec.initContainers?.map((each) =>
            each.name === 'fetch' ? { ...each, image } : each,
          ),
          containers: pod.spec.containers.map((each) => (each.name === 'serve' ? { ...each, image } : each)),
        }
      : pod.spec;
  const { value: serving, problem } = servingOf(server, pod);
  return {
    writes: [update(Pod, { metadata: mergeMetadata(pod.metadata, metadata), spec }, pod)],
    outcome: problem ?? done,
    serving,
  };
}

export function plan(inputs: Inputs): ServerPlan {
  const { server, deployment, account } = inputs;
  const original = deployment && isControlledBy(deployment, server) ? deployment : undefined;
  const kept = original && !isTerminating(original) ? originalServingOf(server, original) : undefined;
  if (kept) return { steps: [], serving: kept };
  const problems = problemsOf(inputs);
  if (problems.length > 0) return { steps: reporting(problems) };

  const { serving, ...pod } = planPod(inputs);
  return {
    steps: [
      {
        id: 'account',
        writes: accountWrites(server, SERVER_ACCOUNT, account),
        outcome: done,
        failureReason: 'ServiceAccountError',
      },
      { id: 'pod', needs: ['account'], failureReason: 'PodError', ...pod },
      // It holds the port.
      { id: 'original', writes: original ? [remove(Deployment, original)] : [], outcome: done },
    ],
    serving,
  };
}
