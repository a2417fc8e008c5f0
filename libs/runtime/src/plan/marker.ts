import {
  ConfigMap,
  controllerReference,
  digest,
  finalizersOf,
  isObjectName,
  type KubeObject,
  type Labels,
  mergeMetadata,
  own,
  type ObjectRef,
} from '@plinth/api-kubernetes';
import { update, type Write } from './write';

// Tells an orphaning delete from a plain one. The garbage collector takes its `orphan` finalizer off quickly, but only
// after it has stripped the owner from every child. So an owner keeps one child, its marker, in its own namespace.

const MARKER_LABEL = 'plinth.internal/marker';

const ORPHANED = 'orphaned';

const groupOf = ({ apiVersion }: KubeObject) => apiVersion.split('/')[0] ?? '';

/** Selects the markers of one API group's objects. */
export const markerLabels = (group: string): Labels => ({ [MARKER_LABEL]: group });

export const isMarker = (object: KubeObject): boolean =>
  ConfigMap.is(object) && object.metadata.labels?.[MARKER_LABEL] !== undefined;

export function markerRef(owner: KubeObject): ObjectRef {
  const { namespace, name } = owner.metadata;
  const prefix = `plinth.${groupOf(owner).split('.')[0] ?? ''}.${owner.kind.toLowerCase()}.`;
  return { namespace, name: prefix + (isObjectName(prefix + name) ? name : digest(name)) };
}

/** The owner has left it behind, by an orphaning delete, or has yet to be restored. */
export const isOwnerless = (marker: ConfigMap): boolean => !marker.metadata.ownerReferences?.length;

/** A key that `data` leaves out keeps its value, also from an earlier owner. */
export function ensureMarker(owner: KubeObject, data: Labels, live: ConfigMap | undefined): Write {
  const metadata = mergeMetadata(live?.metadata, {
    ...markerRef(owner),
    labels: markerLabels(groupOf(owner)),
    ownerReferences: [controllerReference(owner)],
  });
  const kept = Object.fromEntries(Object.entries(live?.data ?? {}).filter(([key]) => key !== ORPHANED));
  return update(
    ConfigMap,
    { metadata, data: { ...kept, ...data, kind: owner.kind, name: owner.metadata.name } },
    live,
  );
}

/** `marker` must have been read from the API server, after `owner`. */
export const isOrphaning = (owner: KubeObject, marker: ConfigMap | undefined): boolean =>
  finalizersOf(owner).includes('orphan') || (marker !== undefined && isOwnerless(marker));

/** It lasts until the next owner adopts the marker. */
export const noteOrphaning = (marker: ConfigMap): Write =>
  update(ConfigMap, { metadata: marker.metadata, data: { ...marker.data, [ORPHANED]: 'true' } }, marker);

export const wasOrphaned = (marker: ConfigMap): boolean => own(marker.data, ORPHANED) === 'true';
