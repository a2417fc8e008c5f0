import { type ConfigMap, type KubeObject, type Labels, own } from '@plinth/api-kubernetes';
import { ControlPlane } from './compute/control-plane';
import { requestedSubnets } from './labels';

// A consumer's marker outlives an orphaning delete, and then stands for the hosts that were left running.

export interface Orphans {
  readonly marker: ConfigMap;
  readonly roles: readonly string[];
  readonly subnets: readonly string[];
}

/**
 * The data of a consumer's marker. `hosts` is undefined while the consumer has not named them. Until it asks for
 * addresses the result is empty, so the marker keeps the roles and subnets of any orphaned hosts. Roles and subnets
 * are label values, so they have no commas.
 */
export function consumerMarker(
  consumer: KubeObject,
  roles: readonly string[],
  hosts: object | undefined,
): Labels {
  if (hosts && Object.keys(hosts).length === 0) return { roles: '', subnets: '' };
  const subnets = requestedSubnets(consumer).sort();
  return subnets.length > 0 ? { roles: roles.join(','), subnets: subnets.join(',') } : {};
}

const listIn = (marker: ConfigMap, key: string) => (own(marker.data, key) ?? '').split(',').filter(Boolean);

export const namesRoles = (marker: ConfigMap): boolean => listIn(marker, 'roles').length > 0;

/** A namespace has one control plane, whatever its name. */
const isMarkerOf = (marker: ConfigMap, { kind, metadata }: KubeObject) =>
  kind === own(marker.data, 'kind') &&
  (metadata.name === own(marker.data, 'name') || kind === ControlPlane.kind);

/** The roles under which a consumer's hosts were last recorded. Its spec may have another by now. */
export const markedRoles = (markers: readonly ConfigMap[], consumer: KubeObject): string[] =>
  markers.filter((marker) => isMarkerOf(marker, consumer)).flatMap((marker) => listIn(marker, 'roles'));

/** The orphaned hosts that ownerless `markers` record. A marker whose consumer exists again is left out. */
export function orphansOf(markers: readonly ConfigMap[], consumers: readonly KubeObject[]): Orphans[] {
  return markers.flatMap((marker) => {
    const roles = listIn(marker, 'roles');
    const hasConsumer = consumers.some((consumer) => isMarkerOf(marker, consumer));
    return roles.length > 0 && !hasConsumer ? { marker, roles, subnets: listIn(marker, 'subnets') } : [];
  });
}
