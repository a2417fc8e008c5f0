import { annotationOf, isRecord, nameOf, own, sortedEntries } from '@plinth/api-kubernetes';
import type { CoreControlPlane, OpenStackVersion } from '@plinth/api-placement';
import { done, listSome, type Outcome, stalled } from '@plinth/conditions';
import { isEnabled } from '@plinth/openstack';
import { sectionOf } from '../control-plane/section';
import type { Settings } from '../settings';

export interface Resolution {
  readonly availableVersion: string;
  readonly defaults: NonNullable<NonNullable<OpenStackVersion['status']>['containerImageVersionDefaults']>;
  /** Undefined unless the outcome is ready. */
  readonly image: string | undefined;
  readonly outcome: Outcome;
}

/** The default image of each version, as JSON. The status has them too, but backups leave that out. */
export const DEFAULT_IMAGES = 'plinth.internal/default-images';

function annotatedDefaults(version: OpenStackVersion): Resolution['defaults'] {
  let images: unknown;
  try {
    images = JSON.parse(annotationOf(version, DEFAULT_IMAGES) ?? '{}');
  } catch {
    return {};
  }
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

/** Records the default image under its version, and finds the target's image. */
export function resolveImage(version: OpenStackVersion, { release, defaultImage }: Settings): Resolution {
  const { targetVersion, customContainerImages } = version.spec;
  const recorded = { ...annotatedDefaults(version), ...version.status?.containerImageVersionDefaults };
  const availableVersion = release ?? targetVersion;
  const known = own(recorded, availableVersion);
  // Without --release-version, the recorded image stays. Otherwise a new default image would start an update unasked.
  const placementAPIImage = (release === undefined && known?.placementAPIImage) || defaultImage;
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
