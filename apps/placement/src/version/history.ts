import { ConfigMap, Deployment } from '@plinth/api-kubernetes';
import { type CoreControlPlane, type OpenStackVersion, PlacementApi } from '@plinth/api-placement';
import { all, recordIn } from '@plinth/openstack';
import { beside, checkRestore, type Reader } from '@plinth/runtime';
import { PLACEMENT } from '../api/profile';
import type { History } from './images';

/** The image that Placement has, or last had, in the namespace of the version and its control plane. */
export async function gatherHistory(
  version: OpenStackVersion,
  plane: CoreControlPlane | undefined,
  read: Reader,
): Promise<History> {
  const { api, record, deployment } = await all({
    api: read.get(PlacementApi, beside(version, PLACEMENT.name)),
    record: read.get(ConfigMap, beside(version, `${PLACEMENT.name}-release`)),
    deployment: read.get(Deployment, beside(version, PLACEMENT.name)),
  });
  const { current, upgrade } = recordIn(record);
  const image =
    api?.spec.containerImage ||
    (upgrade ?? current)?.image ||
    deployment?.spec?.template.spec?.containers[0]?.image ||
    plane?.status?.containerImages?.placementAPIImage;
  if (image) return { image };
  // In a restore, the version may arrive before the control plane, and that before its PlacementAPI.
  return !plane || checkRestore(plane, { present: [] }).isRestored ? 'unknown' : 'none';
}
