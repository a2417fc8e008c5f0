import type { ProvisionServer } from '@plinth/api-director';
import { type Container, digest, type PodSpec, unexpanded } from '@plinth/api-kubernetes';
import type { Account } from '../common/account';

/** Its one right matters on OpenShift alone, which otherwise refuses a pod the node's network. */
export const SERVER_ACCOUNT: Account = {
  name: 'osp-director-operator-openstackprovisionserver',
  rules: [
    {
      apiGroups: ['security.openshift.io'],
      resources: ['securitycontextconstraints'],
      resourceNames: ['hostnetwork'],
      verbs: ['use'],
    },
  ],
};

export const CA_KEY = 'ca.crt';

const FOLDER = '/images';
const CA_FOLDER = '/ca';

export const podNameOf = ({ metadata }: ProvisionServer): string => `${metadata.name}-image-server`;

/** What the pod was made from. A later release of Plinth keeps it equal, so that an upgrade downloads nothing. */
export const settingsDigestOf = ({ spec }: ProvisionServer, interfaceName: string | undefined): string =>
  digest([spec.baseImageUrl, spec.port, interfaceName, spec.nodeSelector ?? {}, spec.caConfigMap ?? '']);

/** The pod has no right in Kubernetes: the fetch reports in its termination message. */
export function renderPodSpec(
  { spec }: ProvisionServer,
  interfaceName: string | undefined,
  image: string,
): PodSpec {
  const { port, caConfigMap } = spec;
  const flags = [`--folder=${FOLDER}`, `--port=${port}`];
  const storage = { name: 'images', mountPath: FOLDER };
  const common = {
    image,
    resources: { requests: { cpu: '10m', memory: '64Mi' }, limits: { memory: '512Mi' } },
    securityContext: {
      allowPrivilegeEscalation: false,
      readOnlyRootFilesystem: true,
      capabilities: { drop: ['ALL'] },
    },
  };
  const fetcher: Container = {
    ...common,
    name: 'fetch',
    args: [
      ...flags,
      'fetch',
      '--node-address=$(NODE_ADDRESS)',
      ...(interfaceName ? [`--interface=${unexpanded(interfaceName)}`] : []),
    ],
    env: [
      { name: 'NODE_ADDRESS', valueFrom: { fieldRef: { fieldPath: 'status.hostIP' } } },
      // It may have a login in it, which the node's list of processes would show.
      { name: 'PLINTH_URL', value: unexpanded(spec.baseImageUrl.trim()) },
      ...(caConfigMap ? [{ name: 'NODE_EXTRA_CA_CERTS', value: `${CA_FOLDER}/${CA_KEY}` }] : []),
    ],
    volumeMounts: [storage, ...(caConfigMap ? [{ name: 'ca', mountPath: CA_FOLDER }] : [])],
  };
  const server: Container = {
    ...common,
    name: 'serve',
    args: [...flags, 'serve'],
    // The scheduler then keeps two servers of one port apart.
    ports: [{ name: 'http', containerPort: port, hostPort: port }],
    // The kubelet's own probes would ask the node's address, on which it need not listen.
    startupProbe: {
      exec: { command: ['node', '/app/main.js', ...flags, 'probe'] },
      periodSeconds: 2,
      timeoutSeconds: 10,
      failureThreshold: 30,
    },
    volumeMounts: [{ ...storage, readOnly: true }],
  };
  return {
    serviceAccountName: SERVER_ACCOUNT.name,
    automountServiceAccountToken: false,
    enableServiceLinks: false,
    hostNetwork: true,
    dnsPolicy: 'ClusterFirstWithHostNet',
    nodeSelector: spec.nodeSelector,
    securityContext: { runAsNonRoot: true },
    initContainers: [fetcher],
    containers: [server],
    volumes: [
      { name: 'images', emptyDir: {} },
      ...(caConfigMap ? [{ name: 'ca', configMap: { name: caConfigMap } }] : []),
    ],
  };
}
