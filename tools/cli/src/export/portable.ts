import { isConsumerFinalizer } from '@plinth/api-keystone';
import { isList, isRecord, type KubeObject, Namespace, PersistentVolumeClaim } from '@plinth/api-kubernetes';
import { BareMetalHost } from '@plinth/api-machines';
import { recordAt } from '../paths';

/**
 * Also the labels that carry an owner's UID, in a VM's template too, a claim's reference to its set, a volume's binding,
 * and the copies that kubectl, kapp and Fleet keep of an earlier manifest, which may have an earlier password.
 */
const TIED_TO_CLUSTER =
  /(^|\/)uid$|\/last-applied|^kapp\.k14s\.io\/original|^objectset\.rio\.cattle\.io\/applied$|^(pv|volume(\.beta)?)\.kubernetes\.io\/(bind|bound|selected|storage-provisioner)/;
const MAY_BE_TIED = ['labels', 'annotations', 'consumerRef'];

function untied(value: unknown, field = ''): unknown {
  if (isList(value)) return value.map((item) => untied(item));
  if (!isRecord(value)) return value;
  const kept = Object.entries(value).filter(
    ([key]) => !(MAY_BE_TIED.includes(field) && TIED_TO_CLUSTER.test(key)),
  );
  return MAY_BE_TIED.includes(field) && kept.length === 0
    ? undefined
    : Object.fromEntries(kept.map(([key, inner]) => [key, untied(inner, key)]));
}

/** The object without what ties it to this cluster. Its stamp stays, and shows the next cluster that it was restored. */
export function portable(object: KubeObject): KubeObject {
  const { apiVersion, kind, metadata, status, ...content } = object;
  const { name, namespace, labels } = metadata;
  // Without its status, metal3 would take a provisioned machine for a new one, and wipe it.
  const state = kind === BareMetalHost.kind &&
    status !== undefined && { 'baremetalhost.metal3.io/status': JSON.stringify(status) };
  const annotations = { ...metadata.annotations, ...state };
  // Without them, a credential that a service still uses could be revoked before that service is restored.
  const finalizers = metadata.finalizers?.filter(isConsumerFinalizer) ?? [];
  return {
    apiVersion,
    kind,
    metadata: {
      name,
      ...recordAt(untied({ namespace, labels, annotations })),
      ...(finalizers.length > 0 && { finalizers }),
    },
    ...(kind !== Namespace.kind && recordAt(untied(content))),
    ...(PersistentVolumeClaim.is(object) && { spec: { ...object.spec, volumeName: undefined } }),
  };
}
