// What others would do about the objects that a dry run writes. Objects that it leaves alone stay as they are.
import { rootCertificates } from 'node:tls';
import type { ServedImage } from '@plinth/api-director';
import { KeystoneApplicationCredential, KeystoneEndpoint, KeystoneService } from '@plinth/api-keystone';
import {
  complete,
  ConfigMap,
  controllerReference,
  DaemonSet,
  Deployment,
  hasLabels,
  type Labels,
  Job,
  type Kind,
  type KubeObject,
  Node,
  Pod,
  Secret,
  secretData,
  Service,
} from '@plinth/api-kubernetes';
import { BareMetalHost, VirtualMachine } from '@plinth/api-machines';
import { NodePolicy } from '@plinth/api-node-network';
import {
  Certificate,
  HttpRoute,
  MariaDbAccount,
  MariaDbDatabase,
  Route,
  TransportUrl,
} from '@plinth/api-openstack';
import { Hypervisor } from '@plinth/api-vino';
import { certificatesIn, recordIn } from '@plinth/openstack';
import type { SimulatedServer } from './server';
import type { World } from './world';

interface Stage {
  readonly world: World;
  readonly server: SimulatedServer;
}

export interface Assumption {
  readonly text: string;
  /** Resolves to whether the assumption applies to the object. */
  readonly act: (object: KubeObject, stage: Stage) => Promise<boolean>;
}

const assume = <T extends KubeObject>(
  kind: Kind<T>,
  text: string,
  act: (object: T, stage: Stage) => unknown,
): Assumption => ({
  text,
  act: async (object, stage) => kind.is(object) && (await act(object, stage)) !== false,
});

/** Nothing but its status changes. */
const reports = <T extends KubeObject>(kind: Kind<T>, text: string, status: (object: T) => object) =>
  assume(kind, text, (object, { server }) => server.report(object, status(object)));

const truths = ({ metadata }: KubeObject, ...types: string[]) => ({
  observedGeneration: metadata.generation,
  conditions: types.map((type) => ({
    type,
    status: 'True',
    reason: 'SuccessfullyConfigured',
    message: `Assumed at generation ${metadata.generation ?? 0}`,
  })),
});

/** What the pod of a ProvisionServer reports. */
const ASSUMED_IMAGE: ServedImage = { address: '0.0.0.0', name: 'assumed', sha256: '0'.repeat(64) };

async function startPods(daemonSet: DaemonSet, { world, server }: Stage): Promise<void> {
  const { metadata, spec } = daemonSet.spec?.template ?? {};
  const { namespace, name } = daemonSet.metadata;
  const terms = spec?.affinity?.nodeAffinity?.requiredDuringSchedulingIgnoredDuringExecution
    ?.nodeSelectorTerms ?? [{}];
  // Only terms that ask for one value of a label are understood. Any other lets every node pass.
  const alternatives = terms.map(({ matchExpressions = [] }): Labels =>
    Object.fromEntries(
      matchExpressions.flatMap(({ key, operator, values = [] }) =>
        operator === 'In' && values.length === 1 ? values.map((value) => [key, value] as const) : [],
      ),
    ),
  );
  const nodes = await world.list(Node, {
    where: (node) =>
      hasLabels(node, spec?.nodeSelector) && alternatives.some((labels) => hasLabels(node, labels)),
  });
  const pods = await world.list(Pod, { namespace, labels: metadata?.labels });
  for (const nodeName of nodes
    .map((node) => node.metadata.name)
    .filter((node) => !pods.some((pod) => pod.spec?.nodeName === node))) {
    const owned = {
      namespace,
      name: `${name}-${nodeName}`,
      labels: metadata?.labels,
      annotations: metadata?.annotations,
      ownerReferences: [controllerReference(daemonSet)],
    };
    const pod = complete(Pod, { metadata: owned, spec: { containers: [], nodeName } });
    server.store(pod);
    server.report(pod, truths(pod, 'Ready'));
  }
  const counts = [
    'desiredNumberScheduled',
    'currentNumberScheduled',
    'updatedNumberScheduled',
    'numberReady',
    'numberAvailable',
  ];
  server.report(daemonSet, {
    ...truths(daemonSet),
    ...Object.fromEntries(counts.map((count) => [count, nodes.length])),
  });
}

async function issue(certificate: Certificate, { world, server }: Stage): Promise<void> {
  const ref = { namespace: certificate.metadata.namespace, name: certificate.spec.secretName };
  // Any certificate will do that parses and has not expired.
  const pem =
    certificatesIn(rootCertificates.join('\n')).toSorted(
      (a, b) => b.expires.getTime() - a.expires.getTime(),
    )[0]?.pem ?? '';
  const live = await world.get(Secret, ref);
  const data = secretData({ 'tls.crt': pem, 'tls.key': '-----BEGIN assumed', 'ca.crt': pem });
  server.store(
    complete(Secret, {
      metadata: live?.metadata ?? ref,
      data: live?.data && certificate.spec.isCA ? live.data : data,
    }),
  );
  server.report(certificate, truths(certificate, 'Ready'));
}

/** The Job that looks up an image's release is answered with the one that is recorded. */
async function answerRelease(job: Job, { world, server }: Stage): Promise<boolean> {
  const { metadata, spec } = job.spec?.template ?? {};
  if (spec?.containers[0]?.command?.at(-1) !== 'release') return false;
  const { namespace, name } = job.metadata;
  const record = await world.get(ConfigMap, {
    namespace,
    name: `${metadata?.labels?.service ?? ''}-release`,
  });
  const message = recordIn(record).current?.version ?? '0.0.0-assumed';
  const owned = { namespace, name, labels: metadata?.labels, ownerReferences: [controllerReference(job)] };
  const pod = complete(Pod, { metadata: owned, spec });
  server.store(pod);
  server.report(pod, {
    phase: 'Succeeded',
    containerStatuses: [{ state: { terminated: { exitCode: 0, message } } }],
  });
  return true;
}

const CATALOG = 'Keystone takes each change to its catalog';
const DATABASE = 'mariadb-operator makes each schema and user';

export const ASSUMPTIONS: readonly Assumption[] = [
  reports(Job, 'each Job succeeds', (job) => truths(job, 'Complete')),
  assume(Job, 'no new image is of another release', answerRelease),
  reports(Deployment, 'each Deployment rolls out', (deployment) => {
    const { replicas } = deployment.spec ?? {};
    return { ...truths(deployment), replicas, updatedReplicas: replicas, readyReplicas: replicas };
  }),
  assume(DaemonSet, 'a DaemonSet gets a ready pod on each node that it selects', startPods),
  reports(
    Hypervisor,
    "each node's agent makes its VMs and bridges, and has room for them",
    ({ metadata, spec, status }) => {
      const before = (status?.vms ?? []).filter(({ uuid }) => !spec.removals.includes(uuid));
      const added = spec.vms
        .filter(({ name }) => !before.some((vm) => vm.name === name))
        .map(({ name, firmware, cpus, memoryMiB }) => ({
          name,
          uuid: name,
          firmware,
          cpus,
          memoryMiB,
          defined: true,
        }));
      return {
        observedGeneration: metadata.generation,
        publicKey: status?.publicKey,
        vms: [...before, ...added],
        bridges: spec.bridges.map(({ name }) => name),
      };
    },
  ),
  reports(Pod, 'each pod starts', (pod) => ({
    ...truths(pod, 'Ready'),
    phase: 'Running',
    initContainerStatuses: pod.spec?.initContainers?.map(({ name }) => ({
      name,
      state: { terminated: { exitCode: 0, message: JSON.stringify(ASSUMED_IMAGE) } },
    })),
  })),
  assume(
    Service,
    'each load balancer gets an address',
    (service, { server }) =>
      service.spec?.type === 'LoadBalancer' &&
      server.report(service, { loadBalancer: { ingress: [{ hostname: 'assumed' }] } }),
  ),
  assume(
    Secret,
    'Kubernetes issues the fencing token',
    (secret, { server }) =>
      secret.type === 'kubernetes.io/service-account-token' &&
      !secret.data?.token &&
      server.store(complete(Secret, { ...secret, data: secretData({ token: 'assumed' }) })),
  ),
  reports(NodePolicy, 'nmstate configures each bridge', (policy) => truths(policy, 'Available')),
  reports(VirtualMachine, 'KubeVirt starts each VM', () => ({ created: true, ready: true })),
  reports(
    BareMetalHost,
    'metal3 inspects each new host, and provisions or wipes each that is claimed or released',
    (host) => ({
      ...host.status,
      provisioning: { ...host.status?.provisioning, state: host.spec?.image ? 'provisioned' : 'available' },
    }),
  ),
  reports(MariaDbDatabase, DATABASE, (database) => ({
    ...database.status,
    ...truths(database, 'MariaDBDatabaseReady'),
    completed: true,
  })),
  reports(MariaDbAccount, DATABASE, (account) => truths(account, 'MariaDBAccountReady')),
  assume(TransportUrl, 'infra-operator gives each TransportURL a login', (transport, { server }) => {
    const { namespace, name } = transport.metadata;
    const data = secretData({ transport_url: 'rabbit://assumed.invalid' });
    const secretName = transport.status?.secretName ?? `rabbitmq-transport-url-${name}`;
    server.store(complete(Secret, { metadata: { namespace, name: secretName }, data }));
    server.report(transport, { secretName });
  }),
  assume(Certificate, 'cert-manager issues each Certificate', issue),
  assume(Route, 'the router admits each Route, and gives it a host if it has none', (route, { server }) =>
    server.store(
      complete(Route, {
        ...route,
        spec: { ...route.spec, host: route.spec.host || `${route.metadata.name}.assumed.invalid` },
      }),
    ),
  ),
  reports(HttpRoute, 'the Gateway accepts each HTTPRoute', (route) => ({
    parents: route.spec.parentRefs.map((parentRef) => ({ parentRef, ...truths(route, 'Accepted') })),
  })),
  reports(KeystoneService, CATALOG, (service) => ({ ...service.status, ...truths(service, 'Ready') })),
  reports(KeystoneEndpoint, CATALOG, (endpoint) => ({ ...endpoint.status, ...truths(endpoint, 'Ready') })),
  reports(KeystoneApplicationCredential, 'Keystone issues each application credential', (credential) => ({
    ...credential.status,
    ...truths(credential, 'Ready'),
  })),
];

/** Their controllers ask Keystone itself, so an assumption stands in for them. */
export const NOT_REHEARSED: readonly Kind[] = [
  KeystoneService,
  KeystoneEndpoint,
  KeystoneApplicationCredential,
];
