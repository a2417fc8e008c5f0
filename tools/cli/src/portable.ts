import { isList, isRecord, type KubeObject, Namespace } from '@plinth/api-kubernetes';
import { BareMetalHost } from '@plinth/api-machines';

/** Also the labels that carry an owner's UID, in a VM's template too, and a claim's reference to its set. */
const TIED_TO_CLUSTER = /(^|\/)uid$|^kubectl\.kubernetes\.io\/last-applied/;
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

/** The object without what ties it to this cluster. */
export function portable({ apiVersion, kind, metadata, status, ...content }: KubeObject): unknown {
  const { name, namespace, labels } = metadata;
  // Without its status, metal3 would take a provisioned machine for a new one, and wipe it.
  const state = kind === BareMetalHost.kind &&
    status !== undefined && { 'baremetalhost.metal3.io/status': JSON.stringify(status) };
  const annotations = { ...metadata.annotations, ...state };
  return untied({
    apiVersion,
    kind,
    metadata: { name, namespace, labels, annotations },
    ...(kind !== Namespace.kind && content),
  });
}
