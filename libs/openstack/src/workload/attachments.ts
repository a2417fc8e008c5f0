import {
  annotationOf,
  isList,
  isRecord,
  isTerminating,
  type Labels,
  parsedJson,
  type Pod,
} from '@plinth/api-kubernetes';
import { NetworkAttachmentDefinition } from '@plinth/api-node-network';
import { done, listSome, type Outcome, waiting } from '@plinth/conditions';
import { beside, type Reader } from '@plinth/runtime';
import { missing } from '../outcomes';
import type { Subject } from '../service/subject';

// The Multus networks that the API pods are on.

export interface Attachment {
  readonly name: string;
  readonly definition: NetworkAttachmentDefinition | undefined;
}

export const gatherAttachments = ({ owner }: Subject, read: Reader): Promise<Attachment[]> =>
  Promise.all(
    [...new Set(owner.spec.networkAttachments)].map(async (name) => ({
      name,
      definition: await read.get(NetworkAttachmentDefinition, beside(owner, name)),
    })),
  );

export function checkAttachments(attachments: readonly Attachment[]): Outcome {
  const names = attachments.filter(({ definition }) => !definition).map(({ name }) => name);
  const [name] = names;
  if (name === undefined) return done;
  return missing(listSome(names), {
    field: 'spec.networkAttachments',
    awaited: { kind: NetworkAttachmentDefinition.kind, name },
  });
}

/** Multus' request for the attachments. */
export function networkAnnotations(
  { owner }: Subject,
  attachments: readonly Attachment[],
): Labels | undefined {
  const networks = attachments.map(({ name, definition }) => {
    const config = parsedJson(definition?.spec?.config);
    const gateway = isRecord(config) && isRecord(config.ipam) ? config.ipam.gateway : undefined;
    // An interface's name has at most 15 characters.
    return {
      name,
      namespace: owner.metadata.namespace,
      interface: name.slice(0, 15),
      'default-route': gateway ? [gateway] : undefined,
    };
  });
  return networks.length > 0 ? { 'k8s.v1.cni.cncf.io/networks': JSON.stringify(networks) } : undefined;
}

/** The pods' addresses by `<namespace>/<attachment>`, and whether each of the `readyCount` pods has one on each. */
export function attachedAddresses(
  { owner }: Subject,
  attachments: readonly Attachment[],
  pods: readonly Pod[],
  readyCount: number,
) {
  const reported = pods
    .filter((pod) => !isTerminating(pod))
    .map((pod) => parsedJson(annotationOf(pod, 'k8s.v1.cni.cncf.io/network-status')))
    .flatMap((networks) => (isList(networks) ? networks.filter(isRecord) : []));
  const entries = attachments.map(({ name }) => {
    const key = `${owner.metadata.namespace ?? ''}/${name}`;
    return [
      key,
      reported.flatMap((network) =>
        network.name === key && isList(network.ips) ? network.ips.map(String) : [],
      ),
    ] as const;
  });
  const short = entries.filter(([, addresses]) => addresses.length < readyCount).map(([key]) => key);
  return {
    addresses: entries.length > 0 ? Object.fromEntries(entries) : undefined,
    outcome:
      short.length > 0
        ? waiting('WaitingForMultus', `not every pod has an address on ${listSome(short)}`, {
            remedy: 'check that Multus is running',
          })
        : done,
  };
}
