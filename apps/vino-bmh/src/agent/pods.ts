// The pods of a Vino that runs the agent. libvirt's is the DaemonSet that a template would otherwise give.
import {
  ConfigMap,
  type DaemonSet,
  isTerminating,
  type Labels,
  type Manifest,
  own,
  type Pod,
  type PodSpec,
} from '@plinth/api-kubernetes';
import { AGENT_ANNOTATION, AGENT_PATHS, AGENT_PORTS, ID_LABEL, type Vino } from '@plinth/api-vino';
import { isTrue, type Result, waiting } from '@plinth/conditions';
import type { Inputs } from '../inputs';
import { agentNameOf, credentialsNameOf, idOf, keyOf, labelsOf, stemOf } from '../names';
import type { DaemonSetTemplate } from '../spec/daemon-set-template';

/** The ConfigMap in the runtime namespace that names the images. No Vino's own can have this name. */
export const AGENT_IMAGES = 'plinth.vino-agent';

const SERVICE_ACCOUNT = 'vino-agent';

export const agentPodOn = (node: string, { agentPods }: Inputs): Pod | undefined =>
  agentPods.find((pod) => pod.spec?.nodeName === node && !isTerminating(pod));

export const isAgentReady = (node: string, inputs: Inputs): boolean =>
  isTrue(agentPodOn(node, inputs)?.status?.conditions, 'Ready');

export function imageOf(key: 'agent' | 'libvirt', { agentImages, settings }: Inputs): Result<string> {
  const image = own(agentImages?.data, key)?.trim();
  if (image) return { value: image };
  const ref = { namespace: settings.namespace, name: AGENT_IMAGES };
  const cause = `ConfigMap ${ref.namespace}/${ref.name}, which names the agent's images, ${agentImages ? `has no key "${key}"` : 'does not exist'}`;
  const remedy = "install vino-bmh's chart or base";
  return {
    problem: waiting('AgentNotInstalled', cause, { remedy, awaited: { kind: ConfigMap.kind, ...ref } }),
  };
}

const HOST_FOLDERS = {
  state: AGENT_PATHS.state,
  'builder-disks': AGENT_PATHS.builderDisks,
  socket: AGENT_PATHS.socket,
};

const hostMounts = Object.entries(HOST_FOLDERS).map(([name, mountPath]) => ({ name, mountPath }));

const hostVolumes = Object.entries(HOST_FOLDERS).map(([name, path]) => ({
  name,
  hostPath: { path, type: 'DirectoryOrCreate' },
}));

const commonSpec = ({ spec }: Vino) => ({
  serviceAccountName: SERVICE_ACCOUNT,
  enableServiceLinks: false,
  hostNetwork: true,
  // The kubelet evicts no such pod for want of memory or disk space.
  priorityClassName: 'system-node-critical',
  tolerations: spec.daemonSetOptions?.tolerations,
});

/** The pods also stay on a node that the Vino holds, so a label that is taken off stops no VM. */
export function affinityOf(vino: Vino): PodSpec['affinity'] {
  const termOf = (labels: Labels) => ({
    matchExpressions: Object.entries(labels).map(([key, value]) => ({
      key,
      operator: 'In',
      values: [value],
    })),
  });
  const selector = vino.spec.nodeSelector?.matchLabels ?? {};
  if (Object.keys(selector).length === 0) return undefined;
  const nodeSelectorTerms = [termOf(selector), termOf({ [ID_LABEL]: idOf(vino) })];
  return { nodeAffinity: { requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms } } };
}

export function libvirtTemplate(inputs: Inputs): Result<DaemonSetTemplate> {
  const { value: image, problem } = imageOf('libvirt', inputs);
  if (problem) return { problem };
  const metadata = { annotations: { [AGENT_ANNOTATION]: 'true' } };
  const spec = {
    ...commonSpec(inputs.vino),
    automountServiceAccountToken: false,
    containers: [
      {
        name: 'libvirt',
        image,
        securityContext: { privileged: true },
        resources: { requests: { cpu: '100m', memory: '64Mi' } },
        // It has no liveness probe, since a restart would stop the VMs.
        readinessProbe: { exec: { command: ['virsh', 'uri'] }, periodSeconds: 5, timeoutSeconds: 20 },
        volumeMounts: [...hostMounts, { name: 'state', subPath: 'qemu', mountPath: '/etc/libvirt/qemu' }],
      },
    ],
    volumes: hostVolumes,
  };
  return {
    value: { metadata, spec: { updateStrategy: { type: 'OnDelete' }, template: { metadata, spec } } },
  };
}

export function renderAgentDaemonSet(vino: Vino, image: string, namespace: string): Manifest<DaemonSet> {
  // Without the Vino's usual labels, which libvirt's DaemonSet selects.
  const labels = { [ID_LABEL]: idOf(vino), 'app.kubernetes.io/name': 'vino-agent' };
  const field = (name: string, fieldPath: string) => ({ name, valueFrom: { fieldRef: { fieldPath } } });
  const probe = (path: string) => ({ httpGet: { path, port: 'probes' }, timeoutSeconds: 10 });
  const secretVolume = (name: string, secretName: string, ...keys: string[]) => ({
    name,
    secret: {
      secretName,
      optional: true,
      defaultMode: 0o400,
      items: keys.map((key) => ({ key, path: key })),
    },
  });
  const tlsSecret = vino.spec.redfish?.tlsSecret;
  const container = {
    name: 'agent',
    image,
    args: [`--vino=${keyOf(vino)}`, `--namespace=${namespace}`],
    env: [field('PLINTH_NODE', 'spec.nodeName'), field('PLINTH_ADDRESS', 'status.hostIP')],
    // Declared so that the scheduler keeps it off a node where a template's pod still serves Redfish.
    ports: Object.entries(AGENT_PORTS).map(([name, containerPort]) => ({ name, containerPort })),
    startupProbe: { ...probe('/healthz'), periodSeconds: 1, failureThreshold: 120 },
    livenessProbe: probe('/healthz'),
    readinessProbe: { ...probe('/readyz'), periodSeconds: 5 },
    resources: { requests: { cpu: '50m', memory: '128Mi' } },
    securityContext: {
      allowPrivilegeEscalation: false,
      readOnlyRootFilesystem: true,
      seccompProfile: { type: 'RuntimeDefault' },
      capabilities: {
        drop: ['ALL'],
        // For bridges, for disks that QEMU's user owns, and for dnsmasq, which leaves root.
        add: ['NET_ADMIN', 'DAC_OVERRIDE', 'NET_RAW', 'NET_BIND_SERVICE', 'SETUID', 'SETGID', 'KILL'],
      },
    },
    volumeMounts: [
      ...hostMounts,
      { name: 'tmp', mountPath: '/tmp' },
      { name: 'credentials', mountPath: AGENT_PATHS.credentials, readOnly: true },
      ...(tlsSecret ? [{ name: 'tls', mountPath: AGENT_PATHS.tls, readOnly: true }] : []),
    ],
  };
  const volumes = [
    ...hostVolumes,
    { name: 'tmp', emptyDir: { medium: 'Memory' } },
    secretVolume('credentials', credentialsNameOf(stemOf(vino)), 'password'),
    ...(tlsSecret ? [secretVolume('tls', tlsSecret, 'tls.crt', 'tls.key')] : []),
  ];
  return {
    metadata: { namespace, name: agentNameOf(vino), labels: labelsOf(vino) },
    spec: {
      selector: { matchLabels: labels },
      template: {
        metadata: { labels },
        spec: {
          ...commonSpec(vino),
          // Ironic's image server may be known by the name of a Service.
          dnsPolicy: 'ClusterFirstWithHostNet',
          affinity: affinityOf(vino),
          containers: [container],
          volumes,
        },
      },
    },
  };
}
