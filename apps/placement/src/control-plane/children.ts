import {
  annotationOf,
  controllerOf,
  type KubeObject,
  type Labels,
  type ObjectMeta,
} from '@plinth/api-kubernetes';
import { childMetadata, isOurs, type Parent } from '@plinth/openstack';

/** On the children that a user may supply instead. It outlasts the owner reference, which restores and orphaning drop. */
const MADE_FOR = 'plinth.internal/made-for';

export const generatedMetadata = (parent: Parent, name: string, labels?: Labels): ObjectMeta => ({
  ...childMetadata(parent, name, labels),
  annotations: { [MADE_FOR]: parent.owner.metadata.name },
});

export const isMadeFor = (parent: Parent, object: KubeObject): boolean =>
  controllerOf(object)
    ? isOurs(parent, object)
    : annotationOf(object, MADE_FOR) === parent.owner.metadata.name;
