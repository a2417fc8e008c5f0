// What other people's controllers would answer, simulated between an app's turns.
import { KeystoneApi, KeystoneEndpoint, KeystoneService } from '@plinth/api-keystone';
import {
  complete,
  controllerReference,
  DaemonSet,
  Deployment,
  Job,
  type Kind,
  type KubeObject,
  Node,
  Pod,
  Secret,
  secretData,
} from '@plinth/api-kubernetes';
import { VirtualMachine } from '@plinth/api-machines';
import { NodePolicy } from '@plinth/api-node-network';
import { isReady, timestamp } from '@plinth/conditions';
import { type ApiClient, hasCode } from '@plinth/runtime';
import { inParallel } from './process';

/** Answers for the objects of one kind that wait for it. With `isUp` false it takes the first one's answer back. */
export type Neighbour = (client: ApiClient, isUp?: boolean) => Promise<{ sentAt: number }>;

function conditions(isUp: boolean, ...types: string[]) {
  const status = isUp ? 'True' : 'False';
  const lastTransitionTime = timestamp(new Date());
  return types.map((type) => ({
    type,
    status,
    reason: 'SuccessfullyConfigured',
    message: 'Simulated',
    lastTransitionTime,
  }));
}

const neighbour =
  <T extends KubeObject>(
    kind: Kind<T>,
    isAnswered: (object: T) => unknown,
    statusOf: (object: T, isUp: boolean, client: ApiClient) => T['status'] | Promise<T['status']>,
  ): Neighbour =>
  async (client, isUp = true) => {
    const { items } = await client.list(kind);
    let sentAt = 0;
    await inParallel(
      isUp ? items.filter((object) => !isAnswered(object)) : items.slice(0, 1),
      async (object) => {
        const status = await statusOf(object, isUp, client);
        sentAt = Date.now();
        await client.replaceStatus(kind, object, status).catch((error: unknown) => {
          // A CRD that was generated from KubeVirt's types alone has no status subresource.
          if (!hasCode(error, 404)) throw error;
          return client.replace(kind, { ...object, status });
        });
      },
    );
    return { sentAt };
  };

async function addPod(
  client: ApiClient,
  owner: Job | DaemonSet,
  name: string,
  more: object,
  status: Pod['status'],
) {
  const { metadata, spec } = owner.spec?.template ?? {};
  const ownerReferences = [controllerReference(owner)];
  const owned = { namespace: owner.metadata.namespace, name, labels: metadata?.labels, ownerReferences };
  const pod = complete(Pod, { metadata: owned, spec: spec && { ...spec, ...more } });
  await client.replaceStatus(Pod, await client.create(Pod, pod), status);
}

export const jobs = neighbour(
  Job,
  ({ status }) => status?.succeeded,
  async (job, _isUp, client) => {
    const { name = '', image = '' } = job.spec?.template.spec?.containers[0] ?? {};
    const state = { terminated: { exitCode: 0, message: '23.0.0' } };
    const containerStatuses = [{ name, image, imageID: '', ready: false, restartCount: 0, state }];
    await addPod(client, job, job.metadata.name, {}, { phase: 'Succeeded', containerStatuses });
    const startTime = job.metadata.creationTimestamp;
    const completionTime = timestamp(new Date());
    return {
      succeeded: 1,
      startTime,
      completionTime,
      conditions: conditions(true, 'SuccessCriteriaMet', 'Complete'),
    };
  },
);

export const deployments = neighbour(
  Deployment,
  ({ status }) => status?.readyReplicas,
  ({ metadata }, isUp) => ({
    observedGeneration: metadata.generation,
    replicas: 1,
    updatedReplicas: 1,
    readyReplicas: Number(isUp),
  }),
);

export const daemonSets = neighbour(
  DaemonSet,
  ({ status }) => status?.numberReady && status.numberReady === status.desiredNumberScheduled,
  async (set, isUp, client) => {
    const nodes = (await client.list(Node, { labels: set.spec?.template.spec?.nodeSelector })).items.map(
      ({ metadata }) => metadata.name,
    );
    const running = { phase: 'Running', conditions: conditions(true, 'Ready') };
    if (!set.status?.desiredNumberScheduled)
      await inParallel(nodes, (nodeName) => addPod(client, set, nodeName, { nodeName }, running));
    const { length } = nodes;
    return {
      observedGeneration: set.metadata.generation,
      numberMisscheduled: 0,
      numberReady: isUp ? length : 0,
      desiredNumberScheduled: length,
      currentNumberScheduled: length,
      updatedNumberScheduled: length,
    };
  },
);

/** Kubernetes' own token controller. */
export const tokens: Neighbour = async (client) => {
  const { items } = await client.list(Secret);
  for (const { metadata } of items.filter(
    ({ type, data }) => type?.endsWith('service-account-token') && !data,
  ))
    await client.mergePatch(Secret, metadata, {
      data: secretData({ token: 'simulated', 'ca.crt': 'simulated' }),
    });
  return { sentAt: 0 };
};

export const pods = neighbour(
  Pod,
  ({ status }) => status?.phase !== 'Pending',
  () => ({ phase: 'Running', conditions: conditions(true, 'Ready') }),
);

export const bridges = neighbour(
  NodePolicy,
  ({ status }) => status?.conditions?.[0]?.status === 'True',
  (_policy, isUp) => ({
    conditions: conditions(true, 'Available').map((condition) => ({
      ...condition,
      status: isUp ? 'True' : 'Unknown',
    })),
  }),
);

export const machines = neighbour(
  VirtualMachine,
  ({ status }) => status?.ready,
  (_vm, isUp) => ({ created: true, ready: isUp }),
);

const ready = ({ metadata }: KubeObject) => ({
  observedGeneration: metadata.generation,
  conditions: conditions(true, 'Ready'),
});

const KEYSTONE_URL = 'http://keystone.example.org';

export const catalog = [
  neighbour(KeystoneApi, isReady, (api) => ({
    ...ready(api),
    apiEndpoints: { public: KEYSTONE_URL, internal: KEYSTONE_URL },
  })),
  neighbour(KeystoneService, isReady, ready),
  neighbour(KeystoneEndpoint, isReady, ready),
];
