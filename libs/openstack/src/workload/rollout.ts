import { type Container, isTerminating } from '@plinth/api-kubernetes';
import type { ProbeOverrides } from '@plinth/api-openstack';
import { done } from '@plinth/conditions';
import type { Step, Write } from '@plinth/runtime';
import { releaseUnusedDatabase } from '../database/plan';
import type { ServiceInputs } from '../gather';
import { planDeployment, selectorOf } from './deployment';
import { certificateMounts, environment, joinMounts, launch, type Mounts, podSpec, SLEEP } from './pod';
import { serving } from './probes';
import {
  attachedAddresses,
  networkAnnotations,
  planTopology,
  releaseTopologies,
  schedulingRules,
} from './scheduling';

export interface ApiServer {
  readonly container: string;
  readonly image: string;
  readonly mounts: readonly [Mounts, ...Mounts[]];
  /** A digest of what the pods read at their start. They roll when it changes. */
  readonly inputHash: string;
  /** Values to keep out of messages, which may quote a log. */
  readonly secrets: readonly string[];
  readonly probes?: ProbeOverrides;
  /** The pods only sleep, for debugging. */
  readonly asleep?: boolean;
  /** Lets go of what an earlier spec used, beside its database account and Topology. */
  readonly releases?: readonly Write[];
}

function apiPod({ subject, scheduling, deployment }: ServiceInputs, server: ApiServer) {
  const {
    asleep = false,
    mounts: [common, ...extra],
  } = server;
  const container: Container = {
    name: server.container,
    image: server.image,
    command: asleep ? SLEEP : launch(subject, 'serve'),
    env: environment({ CONFIG_HASH: server.inputHash }),
    ...serving(subject, asleep, server.probes),
  };
  return {
    ...podSpec(subject, container, joinMounts(common, certificateMounts(subject), ...extra)),
    ...schedulingRules(subject, scheduling, selectorOf(subject, deployment)),
  };
}

/** The steps that run the API pods: `sequence` ends a service's ordered steps, and `afterwards` name their own needs. */
export function planRollout(inputs: ServiceInputs, server: ApiServer) {
  const { subject, scheduling, apiPods, deployment } = inputs;
  const topology = planTopology(subject, scheduling);
  const template = {
    name: inputs.names.deployment,
    annotations: networkAnnotations(subject, scheduling),
    pod: apiPod(inputs, server),
  };
  const attached = attachedAddresses(subject, scheduling, apiPods, deployment?.status?.readyReplicas ?? 0);
  const unused = [
    ...releaseUnusedDatabase(subject, inputs.database),
    ...(server.releases ?? []),
    ...releaseTopologies(subject, scheduling, 'unused'),
  ];
  const sequence: Step[] = [
    ...(topology ? [{ id: 'TopologyReady', ...topology }] : []),
    { id: 'DeploymentReady', ...planDeployment(subject, template, { ...inputs, secrets: server.secrets }) },
  ];
  const afterwards: Step[] = [
    {
      id: 'NetworkAttachmentsReady/addresses',
      needs: ['NetworkAttachmentsReady'],
      outcome: attached.outcome,
    },
    // Old pods use them until they are gone.
    {
      id: 'DeploymentReady/release',
      needs: ['DeploymentReady'],
      writes: apiPods.some(isTerminating) ? [] : unused,
      outcome: done,
    },
  ];
  return { sequence, afterwards, attachments: attached.addresses };
}
