import { type Container, digest, isTerminating, jsonEqual, type PodSpec } from '@plinth/api-kubernetes';
import type { ProbeOverrides } from '@plinth/api-openstack';
import { done } from '@plinth/conditions';
import type { Step, Write } from '@plinth/runtime';
import { dropUnusedDatabase } from '../database/finalizers';
import type { ServiceInputs } from '../service/inputs';
import { STEPS } from '../service/steps';
import { attachedAddresses, networkAnnotations } from './attachments';
import { apiLabelsOf, planDeployment } from './deployment';
import {
  certificateMounts,
  environment,
  expectedRelease,
  joinMounts,
  launch,
  type Mounts,
  podSpec,
  SLEEP,
} from './pod';
import { serving } from './probes';
import { resourcesFor } from './resources';
import { planTopology, removeTopologyFinalizers, schedulingRules } from './topology';

export interface ApiServer {
  readonly image: string;
  readonly release: number | undefined;
  /** Of all endpoints together. */
  readonly processes: number;
  readonly mounts: readonly [Mounts, ...Mounts[]];
  /** A digest of what the pods read at their start. They roll when it changes. */
  readonly inputHash: string;
  /** Values to keep out of messages, which may quote a log. */
  readonly secrets: readonly string[];
  readonly probes?: ProbeOverrides;
  /** The pods only sleep, for debugging. */
  readonly asleep?: boolean;
  /** Gives up what an earlier spec used, beside its database account and Topology. */
  readonly dropUnused?: readonly Write[];
}

const MUST_LOG_IN = 'PLINTH_MUST_LOG_IN';

const variableIn = ({ deployment }: ServiceInputs, name: string) =>
  deployment?.spec?.template.spec?.containers[0]?.env?.find((variable) => variable.name === name)?.value;

/** Whether the Deployment's pods start only if they can log in to Keystone. */
export const needsLogin = (inputs: ServiceInputs): boolean => variableIn(inputs, MUST_LOG_IN) !== undefined;

/** The first pods have no user yet. Later ones must show that theirs works before they replace any. */
function loginDemand(inputs: ServiceInputs, { inputHash }: ApiServer) {
  const isChange = variableIn(inputs, 'CONFIG_HASH') !== inputHash;
  const isServing = inputs.catalog?.entry !== undefined && Boolean(inputs.deployment?.status?.readyReplicas);
  return needsLogin(inputs) || (isChange && isServing) ? environment({ [MUST_LOG_IN]: 'true' }) : [];
}

function apiPod(inputs: ServiceInputs, server: ApiServer) {
  const { subject, names, topologies, deployment } = inputs;
  const {
    asleep = false,
    mounts: [common, ...extra],
  } = server;
  const container: Container = {
    name: names.container,
    image: server.image,
    command: asleep ? SLEEP : launch(subject, 'serve'),
    env: [
      ...environment({ CONFIG_HASH: server.inputHash }),
      ...expectedRelease(server.release),
      ...loginDemand(inputs, server),
    ],
    resources: resourcesFor(subject, server.processes),
    ...serving(subject, asleep, server.probes),
  };
  return {
    ...podSpec(subject, container, joinMounts(common, certificateMounts(subject), ...extra)),
    ...schedulingRules(subject, topologies, apiLabelsOf(subject, deployment)),
  };
}

const identityOf = (pod: PodSpec | undefined) =>
  pod?.containers.slice(0, 1).map(({ image, command, env }) => ({ image, command, env }));

/**
 * The steps that run the API pods: `sequence` ends a service's ordered steps, and `afterwards` name their own needs.
 * `revision` names their image and configuration, once all of them have those.
 */
export function planRollout(inputs: ServiceInputs, server: ApiServer) {
  const { subject, topologies, attachments, apiPods, deployment } = inputs;
  const topology = planTopology(subject, topologies);
  const annotations = { ...subject.owner.spec.podAnnotations, ...networkAnnotations(subject, attachments) };
  const template = {
    name: inputs.names.deployment,
    annotations: Object.keys(annotations).length > 0 ? annotations : undefined,
    pod: apiPod(inputs, server),
  };
  const attached = attachedAddresses(subject, attachments, apiPods, deployment?.status?.readyReplicas ?? 0);
  const unused = [
    ...dropUnusedDatabase(subject, inputs.database),
    ...(server.dropUnused ?? []),
    ...removeTopologyFinalizers(subject, topologies, 'unused'),
  ];
  const work = planDeployment(subject, template, { ...inputs, secrets: server.secrets });
  const sequence: Step[] = [
    ...(topology ? [{ ...STEPS.topology, ...topology }] : []),
    { ...STEPS.deployment, ...work },
  ];
  const afterwards: Step[] = [
    {
      ...STEPS.addresses,
      needs: [STEPS.attachments.id],
      outcome: attached.outcome,
    },
    // Old pods use them until they are gone.
    {
      ...STEPS.dropUnused,
      needs: [STEPS.deployment.id],
      writes: apiPods.some(isTerminating) ? [] : unused,
      outcome: done,
    },
  ];
  // The Deployment may be rolled out and yet be of an earlier spec.
  const live = deployment?.spec?.template;
  const isRolledOut =
    work.outcome.kind === 'ready' && jsonEqual(identityOf(live?.spec), identityOf(template.pod));
  const revision = isRolledOut ? digest(identityOf(template.pod)) : undefined;
  return { sequence, afterwards, attachments: attached.addresses, revision };
}
