import {
  annotationOf,
  controllerOf,
  isControlledBy,
  type KubeObject,
  type Labels,
  type ObjectMeta,
} from '@plinth/api-kubernetes';
import { childMetadata } from '@plinth/runtime';

/** On the children that a user may supply instead. It outlasts the owner reference, which restores and orphaning drop. */
const MADE_FOR = 'plinth.internal/made-for';

export const generatedMetadata = (plane: KubeObject, name: string, labels?: Labels): ObjectMeta => ({
  ...childMetadata(plane, name, labels),
  annotations: { [MADE_FOR]: plane.metadata.name },
});

export const isMadeFor = (plane: KubeObject, object: KubeObject): boolean =>
  controllerOf(object)
    ? isControlledBy(object, plane)
    : annotationOf(object, MADE_FOR) === plane.metadata.name;
