import { type ConfigMap, type KubeObject, type Labels, own } from '@plinth/api-kubernetes';
import { ControlPlane } from './compute/control-plane';
import { requestedSubnets } from './labels';

// A consumer's marker outlives an orphaning delete, and then stands for the hosts that were left running.

export interface Orphans {
  readonly marker: ConfigMap;
  readonly roles: readonly string[];
  readonly subnets: readonly string[];
}

/** `hosts` is undefined while the consumer has not named them. Roles and subnets are label values, without commas. */
export function consumerMarker(
  consumer: KubeObject,
  roles: readonly string[],
  hosts: object | undefined,
): Labels {
  const subnets = requestedSubnets(consumer).sort();
  const mayHaveHosts = subnets.length > 0 && (hosts === undefined || Object.keys(hosts).length > 0);
  return mayHaveHosts ? { roles: roles.join(','), subnets: subnets.join(',') } : {};
}

/** `markers` have no owner. One stands for nothing once its object exists, or the namespace has a control plane again. */
export function orphansOf(markers: readonly ConfigMap[], consumers: readonly KubeObject[]): Orphans[] {
  return markers.flatMap((marker) => {
    const field = (key: string) => own(marker.data, key);
    const roles = field('roles')?.split(',');
    const hasConsumer = consumers.some(
      ({ kind, metadata }) =>
        kind === field('kind') && (metadata.name === field('name') || kind === ControlPlane.kind),
    );
    return roles && !hasConsumer ? { marker, roles, subnets: field('subnets')?.split(',') ?? [] } : [];
  });
}
