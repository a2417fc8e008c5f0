// What an original gave a running machine stays until what it follows from changes. Ours would do as well, but a VM
// would need a restart for it, and a guest would run other commands at its next boot.
import { annotationOf, digest, type KubeObject, type Labels } from '@plinth/api-kubernetes';

/** A digest of what was asked for at the takeover, or `REPLACED`. */
export const INHERITED_ANNOTATION = 'plinth.internal/inherited';
const REPLACED = 'replaced';

export interface Inheritance {
  /** The content of the live object stays as it is. */
  readonly stays: boolean;
  /** For the object's manifest. They tell the next pass. */
  readonly annotations: Labels | undefined;
}

/** `wanted` is whatever the content follows from. Content that has been replaced never stays again. */
export function inheritance(live: KubeObject | undefined, wanted: unknown, mayStay: boolean): Inheritance {
  const noted = live && annotationOf(live, INHERITED_ANNOTATION);
  if (noted === undefined && !mayStay) return { stays: false, annotations: undefined };
  const current = digest(wanted);
  const stays = live !== undefined && mayStay && (noted ?? current) === current;
  return { stays, annotations: { [INHERITED_ANNOTATION]: stays ? current : REPLACED } };
}
