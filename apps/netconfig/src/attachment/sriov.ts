import { inTheWay, labelledOwner, NetAttachment, notInstalled, ownerLabels } from '@plinth/api-director';
import {
  digest,
  isTerminating,
  type Kind,
  type KubeObject,
  type Manifest,
  nameOf,
} from '@plinth/api-kubernetes';
import { SriovNetwork, SriovNodePolicy } from '@plinth/api-node-network';
import { awaiting, done, waiting } from '@plinth/conditions';
import { apply, remove, type Step } from '@plinth/runtime';
import { CONTROLLERS } from '../common/names';
import { type Inputs, sriovNetworkRef, sriovPolicyRef } from './gather';

const ERROR = 'SriovError';

function isOurs({ metadata }: NetAttachment, object: KubeObject): boolean {
  const owner = labelledOwner(object);
  return owner?.name === metadata.name && owner.namespace === metadata.namespace;
}

const SUFFIX = '_sriovnics';
const MAX_STEM = 63 - SUFFIX.length;

/** The operator's webhook takes 63 letters, digits and `_`. A policy that exists keeps its name, since VMs ask for it. */
function resourceNameOf({ attachment, sriovPolicy }: Inputs): string {
  const { name } = attachment.metadata;
  const isDistinct = !name.includes('.') && name.length <= MAX_STEM;
  const stem = isDistinct ? name : `${name.slice(0, MAX_STEM - 9)}_${digest(name).slice(0, 8)}`;
  return sriovPolicy?.spec?.resourceName ?? stem.replace(/[.-]/g, '_') + SUFFIX;
}

export function planSriov(inputs: Inputs): Step[] {
  const { attachment, sriovNamespace, sriovNetwork, sriovPolicy, hasSriov } = inputs;
  const { attachConfiguration } = NetAttachment.withDefaults(attachment).spec;
  const { nodeSelector = {}, desiredState } = attachConfiguration.nodeSriovConfigurationPolicy;
  if (!hasSriov || !desiredState)
    return [{ id: 'sriov', outcome: notInstalled(SriovNetwork, 'the SR-IOV network operator') }];
  const foreign = [sriovNetwork, sriovPolicy].find((live) => live && !isOurs(attachment, live));
  if (foreign)
    return [{ id: 'sriov', outcome: inTheWay(ERROR, foreign, 'give this attachment another name') }];

  const { port, numVfs, rootDevice, deviceType, mtu, spoofCheck, trust } = desiredState;
  const resourceName = resourceNameOf(inputs);
  const network = {
    metadata: {
      ...sriovNetworkRef(attachment, sriovNamespace),
      labels: ownerLabels(attachment, CONTROLLERS.attachment),
    },
    spec: { resourceName, networkNamespace: attachment.metadata.namespace, spoofChk: spoofCheck, trust },
  };
  const nicSelector = { pfNames: [port], rootDevices: rootDevice ? [rootDevice] : undefined };
  const policy = {
    // The originals put the Net controller's label on this one.
    metadata: {
      ...sriovPolicyRef(attachment, sriovNamespace),
      labels: ownerLabels(attachment, CONTROLLERS.net),
    },
    spec: { resourceName, deviceType, mtu, numVfs, nodeSelector, priority: 5, nicSelector },
  };
  return [applyStep(SriovNetwork, network, sriovNetwork), applyStep(SriovNodePolicy, policy, sriovPolicy)];
}

function applyStep<T extends KubeObject>(kind: Kind<T>, manifest: Manifest<T>, live: T | undefined): Step {
  if (live && isTerminating(live))
    return {
      id: kind.plural,
      outcome: waiting('Deleting', `${nameOf(live)} was deleted, and is made again once it is gone`, {
        awaited: awaiting(live),
      }),
    };
  return { id: kind.plural, writes: [apply(kind, manifest, live)], outcome: done, failureReason: ERROR };
}

export function planSriovRemoval({ attachment, sriovNetwork, sriovPolicy }: Inputs): Step[] {
  const removal = (kind: Kind, live: KubeObject | undefined): Step[] =>
    live && isOurs(attachment, live)
      ? [{ id: `remove ${kind.plural}`, writes: [remove(kind, live)], outcome: done, failureReason: ERROR }]
      : [];
  return [...removal(SriovNetwork, sriovNetwork), ...removal(SriovNodePolicy, sriovPolicy)];
}
