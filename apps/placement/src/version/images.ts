import { nameOf, own } from '@plinth/api-kubernetes';
import type { CoreControlPlane, OpenStackVersion } from '@plinth/api-placement';
import { done, listSome, type Outcome, stalled } from '@plinth/conditions';
import { isEnabled } from '../control-plane/section';
import type { Settings } from '../settings';

export interface Resolution {
  readonly availableVersion: string;
  readonly defaults: NonNullable<NonNullable<OpenStackVersion['status']>['containerImageVersionDefaults']>;
  /** Undefined unless the outcome is ready. */
  readonly image: string | undefined;
  readonly outcome: Outcome;
}

/** Records the default image under its version, and finds the target's image. */
export function resolveImage(version: OpenStackVersion, { release, defaultImage }: Settings): Resolution {
  const { targetVersion, customContainerImages } = version.spec;
  const recorded = version.status?.containerImageVersionDefaults;
  const availableVersion = release ?? targetVersion;
  const known = own(recorded, availableVersion);
  // With no release to tell them apart, a new default would otherwise be an update that nobody asked for.
  const placementAPIImage = (release === undefined && known?.placementAPIImage) || defaultImage;
  const defaults = { ...recorded, [availableVersion]: { ...known, placementAPIImage } };
  const target = own(defaults, targetVersion);
  const image = target && (customContainerImages?.placementAPIImage || target.placementAPIImage);
  const choices = listSome(Object.keys(defaults).sort());
  const problem = `spec.targetVersion ${targetVersion} of ${nameOf(version)} has no known image; choose one of ${choices}`;
  return { availableVersion, defaults, image, outcome: image ? done : stalled('UnknownVersion', problem) };
}

/** Whether the control plane runs `image`. Its status has an image only once that is ready. */
export const runsImage = (plane: CoreControlPlane, image: string | undefined): boolean =>
  image !== undefined && (!isEnabled(plane) || plane.status?.containerImages?.placementAPIImage === image);
