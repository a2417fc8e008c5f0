import { LABELS, type Net, NetAttachment } from '@plinth/api-director';
import { compareText, nameOf } from '@plinth/api-kubernetes';
import { NetworkAttachmentDefinition, SriovNetwork, SriovNodePolicy } from '@plinth/api-node-network';
import { allOf, awaiting, type Result, stalled, waiting } from '@plinth/conditions';
import { beside, type Reader } from '@plinth/runtime';
import type { Network } from '../hosts/networks';

export interface Nic {
  /** As the Net, if KubeVirt takes that. */
  readonly name: string;
  readonly binding: 'bridge' | 'sriov';
  /** The NetworkAttachmentDefinition. */
  readonly multus: string;
}

/** How a Net reaches the nodes. */
export interface Wiring {
  readonly net: string;
  readonly attachments: readonly NetAttachment[];
  /** The NetworkAttachmentDefinition to use, once it or the objects that make it exist. */
  readonly multus: string | undefined;
}

const isSriov = (attachment: NetAttachment | undefined) => attachment?.status?.attachType === 'sriov';

export async function readWiring(read: Reader, net: Net): Promise<Wiring> {
  const { name, namespace } = net.metadata;
  const labels = { [LABELS.attachKey]: net.spec.attachConfiguration };
  const attachments = await read.list(NetAttachment, { namespace, labels });
  const found = (multus: string | undefined) => ({ net: name, attachments, multus });
  if (!isSriov(attachments[0]))
    return found((await read.get(NetworkAttachmentDefinition, beside(net, name)))?.metadata.name);

  // netconfig names the pair after the attachment. The original's VMs look for one named after the Net.
  for (const stem of [name, ...attachments.map(({ metadata }) => metadata.name)]) {
    const [network] = await read.list(SriovNetwork, {
      where: ({ metadata, spec }) =>
        metadata.name === `${stem}-sriov-network` && spec?.networkNamespace === namespace,
    });
    if (network && (await read.get(SriovNodePolicy, beside(network, `${stem}-sriov-policy`))))
      return found(network.metadata.name);
  }
  return found(undefined);
}

/** KubeVirt takes no dot in the name, and `default` is the pod network. No Net's name has an underscore. */
const interfaceName = (net: string) => (net === 'default' ? 'default_' : net.replaceAll('.', '_'));

/** Sorted by subnet, which is what makes `ctlplane` the guest's `enp2s0`. */
export const nicsOf = (networks: readonly Network[], wirings: readonly Wiring[]): Result<Nic[]> =>
  allOf(
    networks
      .toSorted((a, b) => compareText(a.subnet, b.subnet))
      .map(({ net }): Result<Nic> => {
        const { name } = net.metadata;
        const { attachments = [], multus } = wirings.find((wiring) => wiring.net === name) ?? {};
        const [attachment] = attachments;
        const label = `${LABELS.attachKey}=${net.spec.attachConfiguration}`;
        if (attachments.length > 1)
          return {
            problem: stalled('OSNetError', `several OpenStackNetAttachments are labelled ${label}`, {
              remedy: 'keep one',
            }),
          };
        if (attachment?.status?.attachType && multus)
          return {
            value: { name: interfaceName(name), binding: isSriov(attachment) ? 'sriov' : 'bridge', multus },
          };
        const absent = !attachment?.status?.attachType
          ? `a configured OpenStackNetAttachment labelled ${label}`
          : isSriov(attachment)
            ? `the SriovNetwork and SriovNetworkNodePolicy of ${nameOf(attachment)}`
            : `NetworkAttachmentDefinition ${name}`;
        return {
          problem: waiting('OSNetWaiting', `${nameOf(net)} lacks ${absent}`, {
            remedy: 'see its status',
            awaited: awaiting(net),
          }),
        };
      }),
  );
