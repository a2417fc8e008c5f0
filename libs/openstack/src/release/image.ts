import type { ServiceInputs } from '../service/inputs';
import { recordIn } from './record';

/** The images for an object that names none. */
export interface DefaultImages {
  /** The user's choice for all such objects. */
  readonly given: string | undefined;
  /** Otherwise, the one that a new object starts with. */
  readonly initial: string;
}

/** An object keeps the image that it has run, so that a new release of Plinth migrates no schema by itself. */
export function imageFor(
  { subject, release, deployment }: Pick<ServiceInputs, 'subject' | 'release' | 'deployment'>,
  { given, initial }: DefaultImages,
): string {
  const { current, examined, renewed } = recordIn(release.record);
  // While a new schema is allowed, the record has its image as the one that was examined.
  const recorded = current ?? (renewed ? examined : undefined);
  const ran = recorded?.image ?? deployment?.spec?.template.spec?.containers[0]?.image;
  return subject.owner.spec.containerImage || (given ?? ran ?? initial);
}
