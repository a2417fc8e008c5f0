import { isOwnedBy, type NetConfig, ownerLabels } from '@plinth/api-director';
import { controllerReference, type KubeObject, type Labels, type ObjectMeta } from '@plinth/api-kubernetes';
import { CONTROLLERS } from './names';

export const belongsTo = (child: KubeObject, config: NetConfig): boolean =>
  isOwnedBy(child, config, CONTROLLERS.netConfig);

/** The metadata of a child in its owner's namespace. */
export function childMetadata(
  owner: KubeObject,
  child: { name: string; controller: string; finalizer: string; labels?: Labels },
): ObjectMeta {
  return {
    name: child.name,
    namespace: owner.metadata.namespace,
    labels: { ...ownerLabels(owner, child.controller), ...child.labels },
    ownerReferences: [controllerReference(owner)],
    finalizers: [child.finalizer],
  };
}
