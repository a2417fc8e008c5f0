import { isOwnedBy, type NetConfig, ownerLabels } from '@plinth/api-director';
import type { KubeObject, Labels, ObjectMeta } from '@plinth/api-kubernetes';
import { childMetadata } from '@plinth/runtime';
import { CONTROLLERS } from './names';

export const belongsTo = (child: KubeObject, config: NetConfig): boolean =>
  isOwnedBy(child, config, CONTROLLERS.netConfig);

/** The metadata of a child, with the originals' owner labels and the finalizer of the child's kind. */
export const labelledChild = (
  owner: KubeObject,
  child: { name: string; controller: string; finalizer: string; labels?: Labels },
): ObjectMeta => ({
  ...childMetadata(owner, child.name, { ...ownerLabels(owner, child.controller), ...child.labels }),
  finalizers: [child.finalizer],
});
