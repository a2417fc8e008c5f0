// Data plane nodes get credentials inside other Secrets, and hold no finalizer. They use the old ones until they are deployed again.
import {
  annotationOf,
  defineKind,
  type KubeObject,
  nameOf,
  Secret,
  sortedEntries,
} from '@plinth/api-kubernetes';
import { beside, type Reader } from '@plinth/runtime';
import { objectHash } from './object-hash';

export interface NodeSet extends KubeObject {
  status?: { secretHashes?: Record<string, string> };
}
export const NodeSet = defineKind<NodeSet>({
  group: 'dataplane.openstack.org',
  version: 'v1beta1',
  kind: 'OpenStackDataPlaneNodeSet',
  plural: 'openstackdataplanenodesets',
  namespaced: true,
});

/** `false` on a credential that no node is given. */
const ON_NODES = 'keystone.openstack.org/edpm-service';

function hashOf({ data, type }: Secret): string {
  const entries = sortedEntries(data);
  // Not an object, which would put keys such as `10` and `9` in numeric order.
  const ordered = new Proxy(data ?? {}, { ownKeys: () => entries.map(([key]) => key) });
  return objectHash({ data: entries.length > 0 ? ordered : undefined, type });
}

/** The name of a node set that was deployed with Secrets that have changed since. */
export async function findOutdatedNodeSet(credential: KubeObject, read: Reader): Promise<string | undefined> {
  if (annotationOf(credential, ON_NODES) === 'false') return undefined;
  for (const nodeSet of await read.list(NodeSet, { namespace: credential.metadata.namespace })) {
    for (const [name, deployed] of sortedEntries(nodeSet.status?.secretHashes)) {
      const secret = await read.get(Secret, beside(credential, name));
      if (!secret || hashOf(secret) !== deployed) return nameOf(nodeSet);
    }
  }
  return undefined;
}
