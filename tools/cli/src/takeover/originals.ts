import { GROUP as DIRECTOR } from '@plinth/api-director';
import { GROUP as KEYSTONE } from '@plinth/api-keystone';
import type { Deployment } from '@plinth/api-kubernetes';
import { CoreControlPlane, PlacementApi } from '@plinth/api-placement';
import { GROUP as VINO } from '@plinth/api-vino';

/** An operator that Plinth replaces. */
export interface Original {
  readonly name: string;
  readonly group: string;
  readonly apps: readonly string[];
}

export const ORIGINALS: readonly Original[] = [
  { name: 'osp-director-operator', group: DIRECTOR, apps: ['netconfig', 'controlplane'] },
  { name: 'keystone-operator', group: KEYSTONE, apps: ['keystone'] },
  { name: 'placement-operator', group: PlacementApi.group, apps: ['placement'] },
  { name: 'vino', group: VINO, apps: ['vino-bmh'] },
];

/** It counts as an original only if placement is to take its control planes. Its CRDs stay. */
export const UMBRELLA: Original = { name: 'openstack-operator', group: CoreControlPlane.group, apps: [] };

/** Its later versions reconcile PlacementAPIs too, with no switch. */
export const NOVA = 'nova-operator';

/** By the names that the Operator SDK gives a manager's Deployment, or by the image. */
export function runsOperator({ metadata, spec }: Deployment, operator: string): boolean {
  const images = (spec?.template.spec?.containers ?? []).map(({ image = '' }) =>
    image.replace(/^.*\/|[:@].*$/g, ''),
  );
  return metadata.name.startsWith(`${operator}-controller`) || images.includes(operator);
}
