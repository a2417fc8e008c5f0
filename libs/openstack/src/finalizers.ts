import { digest, isTerminating, type Kind, type KubeObject } from '@plinth/api-kubernetes';
import { changeFinalizers, type Write } from '@plinth/runtime';

/** Our spelling of a finalizer, and then the earlier ones. */
export type FinalizerNames = readonly [string, ...string[]];

export const finalizersOfKind = ({ kind }: Kind): FinalizerNames => [
  `openstack.org/${kind.toLowerCase()}`,
  kind,
];

/** The finalizer that one object puts on others. Kubernetes allows 63 characters after the slash. */
export function finalizersFor([ours, ...earlier]: FinalizerNames, { metadata }: KubeObject): FinalizerNames {
  const room = 63 - ours.slice(ours.indexOf('/') + 1).length - 1;
  const name =
    metadata.name.length > room
      ? `${metadata.name.slice(0, room - 9)}-${digest(metadata.name).slice(0, 8)}`
      : metadata.name;
  return [`${ours}-${name}`, ...earlier.map((spelling) => `${spelling}-${metadata.name}`)];
}

/** Keeps `object` from going while we use it. One that is already going takes no new finalizer. */
export const addFinalizer = (kind: Kind, object: KubeObject, [ours, ...earlier]: FinalizerNames): Write[] =>
  isTerminating(object) ? [] : [changeFinalizers(kind, object, { add: [ours], remove: earlier })];

export const removeFinalizers = (
  kind: Kind,
  objects: readonly KubeObject[],
  spellings: readonly string[],
): Write[] => objects.map((object) => changeFinalizers(kind, object, { remove: spellings }));
