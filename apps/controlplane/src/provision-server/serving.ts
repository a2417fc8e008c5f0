// What a server's pod, or the original's Deployment, serves now.
import { imagePathOf, originOf, type ProvisionServer, servedImageSchema } from '@plinth/api-director';
import {
  type Deployment,
  faultOf,
  type KubeObject,
  nameOf,
  parsedJson,
  type Pod,
} from '@plinth/api-kubernetes';
import { awaiting, isTrue, type Outcome, type Result, stalled, waiting } from '@plinth/conditions';
import { Check } from 'typebox/schema';
import { inState } from '../common/status';

/** The fields of the status that say where the image is. */
export type Serving = Pick<
  NonNullable<ProvisionServer['status']>,
  'localImageUrl' | 'localImageChecksum' | 'provisionIp'
>;

export const inProgress = (cause: string, pod: KubeObject): Outcome =>
  inState(
    'Provisioning',
    waiting('OpenStackProvisionServerCondReasonProvisioning', `${nameOf(pod)} ${cause}`, {
      awaited: awaiting(pod),
    }),
  );

function problemOf(pod: Pod, isFetched: boolean): Outcome {
  const fault = faultOf(pod);
  const stall = (cause: string, remedy?: string) =>
    stalled('ImageServerError', cause, { remedy, awaited: awaiting(pod) });
  switch (fault?.type) {
    case undefined:
      return inProgress(isFetched ? 'is starting to serve the image' : 'is fetching the image', pod);
    case 'unschedulable':
      return stall(`no node can take ${nameOf(pod)}: ${fault.message}`, 'check port and nodeSelector');
    case 'unpulled':
      return stall(
        `the image ${fault.image} cannot be pulled`,
        "correct controlplane's --image-server-image",
      );
    case 'uncreated':
      return stall(`a container of ${nameOf(pod)} cannot be created: ${fault.message}`);
    case 'exited': {
      const cause = fault.isOutOfMemory ? 'it ran out of memory' : fault.message;
      return stall(
        `${nameOf(pod)} failed on node ${pod.spec?.nodeName ?? ''}: ${cause || `exit code ${fault.exitCode}`}`,
        isFetched
          ? 'mend that, change port, or delete the pod'
          : 'it is tried again, so mend that or correct the spec',
      );
    }
  }
}

export function servingOf({ spec }: ProvisionServer, pod: Pod): Result<Serving> {
  const ended = pod.status?.initContainerStatuses?.[0]?.state?.terminated;
  const image = ended?.exitCode === 0 ? parsedJson(ended.message) : undefined;
  const isFetched = Check(servedImageSchema, image);
  if (!isFetched || !isTrue(pod.status?.conditions, 'Ready')) return { problem: problemOf(pod, isFetched) };
  return {
    value: {
      localImageUrl: originOf(image.address, spec.port) + imagePathOf(image),
      localImageChecksum: image.sha256,
      provisionIp: image.address,
    },
  };
}

/** Undefined unless the original's Deployment serves what the spec asks for. Its port shows only in the stored URL. */
export function originalServingOf(
  { spec, status }: ProvisionServer,
  deployment: Deployment,
): Serving | undefined {
  const { initContainers = [], containers = [] } = deployment.spec?.template.spec ?? {};
  const variables = [...initContainers, ...containers].flatMap(({ env = [] }) => env);
  const has = (name: string, value: string) =>
    variables.some((each) => each.name === name && each.value === value);
  const { localImageUrl = '', provisionIp = '' } = status ?? {};
  const serves =
    Boolean(deployment.status?.readyReplicas) &&
    has('RHEL_IMAGE_URL', spec.baseImageUrl) &&
    (!spec.interface || has('PROV_INTF', spec.interface)) &&
    localImageUrl.startsWith(`${originOf(provisionIp, spec.port)}/`) &&
    !spec.nodeSelector;
  return serves ? { localImageUrl, provisionIp } : undefined;
}
