import {
  attachTypeOf,
  bridgeNameOf,
  Net,
  type NetAttachment,
  NetConfig,
  ownerSelector,
  type States,
} from '@plinth/api-director';
import { byAge, controllerOf, hasLabels, isControlledBy, isTerminating } from '@plinth/api-kubernetes';
import {
  NodePolicy,
  SRIOV_NAMESPACE,
  SriovNetwork,
  SriovNodePolicy,
  SriovOperatorConfig,
} from '@plinth/api-node-network';
import type { Reader, Sources } from '@plinth/runtime';
import { CONTROLLERS } from '../common/names';
import { readBackupPause } from '../common/surroundings';

export const STATES: States = { ready: 'Configured', waiting: 'Configuring', readyReasonIsMessage: true };

export interface Inputs {
  readonly attachment: NetAttachment;
  /** Undefined for SR-IOV. */
  readonly bridge: string | undefined;
  /** The policy that has the bridge's name, whoever owns it, and any other that this attachment owns. */
  readonly policies: readonly NodePolicy[];
  /** Every policy, whoever made it. They are read only while a bridge is being removed. */
  readonly allPolicies: readonly NodePolicy[];
  readonly sriovNamespace: string;
  readonly sriovNetwork: SriovNetwork | undefined;
  readonly sriovPolicy: SriovNodePolicy | undefined;
  readonly hasNmstate: boolean;
  readonly hasSriov: boolean;
  /** The Nets that have to go before this attachment may. */
  readonly earlierNets: readonly Net[];
  readonly pause: string | undefined;
}

export const sriovNetworkRef = ({ metadata }: NetAttachment, namespace: string) => ({
  namespace,
  name: `${metadata.name}-sriov-network`,
});
export const sriovPolicyRef = ({ metadata }: NetAttachment, namespace: string) => ({
  namespace,
  name: `${metadata.name}-sriov-policy`,
});

/** The operator takes no settings but those called `default` in its own namespace. */
async function readSriovNamespace(read: Reader): Promise<string> {
  const configs = await read.list(SriovOperatorConfig, {
    where: ({ metadata }) => metadata.name === 'default',
    aspect: ({ metadata }) => metadata.uid,
  });
  return configs.toSorted(byAge)[0]?.metadata.namespace ?? SRIOV_NAMESPACE;
}

export const ownsPolicy = (attachment: NetAttachment, policy: NodePolicy): boolean =>
  hasLabels(policy, ownerSelector(attachment, CONTROLLERS.attachment));

export async function gather(attachment: NetAttachment, { read }: Sources): Promise<Inputs> {
  const configuration = attachment.spec.attachConfiguration;
  const bridge = attachTypeOf(configuration) === 'bridge' ? bridgeNameOf(configuration) : undefined;
  const sriovNamespace = await readSriovNamespace(read);
  const [policies, sriovNetwork, sriovPolicy, earlierNets, pause] = await Promise.all([
    read.list(NodePolicy, {
      where: (policy) => policy.metadata.name === bridge || ownsPolicy(attachment, policy),
    }),
    read.get(SriovNetwork, sriovNetworkRef(attachment, sriovNamespace)),
    read.get(SriovNodePolicy, sriovPolicyRef(attachment, sriovNamespace)),
    readEarlierNets(attachment, read),
    readBackupPause(attachment, STATES, read),
  ]);
  const hasSriov = read.isInstalled(SriovNetwork) && read.isInstalled(SriovNodePolicy);
  const isRemoving = isTerminating(attachment) || policies.some(({ metadata }) => metadata.name !== bridge);
  return {
    attachment,
    bridge,
    policies,
    allPolicies: isRemoving ? await read.list(NodePolicy, { aspect: ({ spec }) => spec }) : [],
    sriovNamespace,
    sriovNetwork,
    sriovPolicy,
    hasNmstate: read.isInstalled(NodePolicy),
    hasSriov,
    earlierNets,
    pause,
  };
}

/** A foreground deletion of the NetConfig deletes all its children at once, but bridges must outlast the hosts on them. */
async function readEarlierNets(attachment: NetAttachment, read: Reader): Promise<Net[]> {
  const { namespace } = attachment.metadata;
  const owner = controllerOf(attachment);
  if (!isTerminating(attachment) || owner?.kind !== NetConfig.kind) return [];
  const config = await read.get(NetConfig, { namespace, name: owner.name });
  return config && isTerminating(config)
    ? read.list(Net, { namespace, where: (net) => isControlledBy(net, config) })
    : [];
}
