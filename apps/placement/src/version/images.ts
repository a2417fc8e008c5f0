import { annotationOf, isRecord, nameOf, own, parsedJson, sortedEntries } from '@plinth/api-kubernetes';
import type { CoreControlPlane, OpenStackVersion } from '@plinth/api-placement';
import { done, listSome, type Outcome, stalled } from '@plinth/conditions';
import { isEnabled } from '@plinth/openstack';
import { sectionOf } from '../control-plane/section';
import type { Settings } from '../settings';

export interface Resolution {
  readonly availableVersion: string;
  readonly defaults: NonNullable<NonNullable<OpenStackVersion['status']>['containerImageVersionDefaults']>;
  /** Undefined unless the outcome is ready, and while it rests on a history that is unknown. */
  readonly image: string | undefined;
  readonly outcome: Outcome;
}

/** The default image of each version, as JSON. The status has them too, but backups leave that out. */
export const DEFAULT_IMAGES = 'plinth.internal/default-images';

function annotatedDefaults(version: OpenStackVersion): Resolution['defaults'] {
  const images = parsedJson(annotationOf(version, DEFAULT_IMAGES));
  return Object.fromEntries(
    Object.entries(isRecord(images) ? images : {}).flatMap(([name, placementAPIImage]) =>
      typeof placementAPIImage === 'string' ? [[name, { placementAPIImage }] as const] : [],
    ),
  );
}

export const formatDefaults = (defaults: Resolution['defaults']): string =>
  JSON.stringify(
    Object.fromEntries(sortedEntries(defaults).map(([name, images]) => [name, images.placementAPIImage])),
  );

/** What the control plane has run: an image, nothing, or something that a restore has yet to bring. */
export type History = { readonly image: string } | 'none' | 'unknown';

/** Records the default image under its version, and finds the target's image. */
export function resolveImage(
  version: OpenStackVersion,
  { release, images: { given, initial } }: Settings,
  history: History,
): Resolution {
  const { targetVersion, customContainerImages } = version.spec;
  const availableVersion = release ?? targetVersion;
  let recorded = { ...annotatedDefaults(version), ...version.status?.containerImageVersionDefaults };
  // A version whose record was lost must not move a running Placement to the image for new ones.
  if (Object.keys(recorded).length === 0 && !given && !customContainerImages?.placementAPIImage) {
    if (history === 'unknown') return { availableVersion, defaults: {}, image: undefined, outcome: done };
    if (history !== 'none') recorded = { [targetVersion]: { placementAPIImage: history.image } };
  }
  const known = own(recorded, availableVersion);
  // Only both flags together replace a recorded image. Otherwise a new default would start an update unasked.
  const placementAPIImage = (release && given) || known?.placementAPIImage || given || initial;
  const defaults = { ...recorded, [availableVersion]: { ...known, placementAPIImage } };
  const target = own(defaults, targetVersion);
  const image = target && (customContainerImages?.placementAPIImage || target.placementAPIImage);
  const choices = listSome(Object.keys(defaults).sort());
  const unknown = stalled(
    'UnknownVersion',
    `spec.targetVersion ${targetVersion} of ${nameOf(version)} has no known image`,
    { remedy: `choose one of ${choices}`, field: 'spec.targetVersion' },
  );
  return { availableVersion, defaults, image, outcome: image ? done : unknown };
}

/** Whether the control plane runs `image`. Its status has an image only once that is ready. */
export const runsImage = (plane: CoreControlPlane, image: string | undefined): boolean =>
  image !== undefined &&
  (!isEnabled(sectionOf(plane)) || plane.status?.containerImages?.placementAPIImage === image);
