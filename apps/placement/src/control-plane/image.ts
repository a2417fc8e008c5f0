import { mergeMetadata, nameOf } from '@plinth/api-kubernetes';
import { OpenStackVersion } from '@plinth/api-placement';
import { done, findCondition, type Outcome, stalled, waiting } from '@plinth/conditions';
import { generatedMetadata, isMadeFor, missing } from '@plinth/openstack';
import { createIfAbsent, update, type Work } from '@plinth/runtime';
import type { Inputs } from './gather';

/** The version of a control plane that brings none, where the app has none either. */
const FIRST_VERSION = '0.0.1';

/** Why the OpenStackVersion's image cannot be used yet, if so. */
function check({ version, plane, hasVersionCrd, settings }: Inputs): Outcome {
  if (!hasVersionCrd)
    return missing(`the ${OpenStackVersion.kind} CRD is not installed`, {
      remedy: 'create it from deploy/optional-crds',
    });
  const awaited = { kind: OpenStackVersion.kind, name: plane.metadata.name };
  if (!version) {
    const remedy = settings.mode === 'shared' ? "the control plane's operator makes it" : undefined;
    return waiting('WaitingForVersion', `${awaited.kind} ${awaited.name} does not exist yet`, {
      remedy,
      awaited,
    });
  }
  const {
    observedGeneration = version.metadata.generation,
    conditions,
    containerImages,
  } = version.status ?? {};
  const initialized =
    observedGeneration === version.metadata.generation ? findCondition(conditions, 'Initialized') : undefined;
  if (initialized?.status !== 'True') {
    const message = `${nameOf(version)} is not initialized${initialized?.message ? `: ${initialized.message}` : ''}`;
    return initialized?.reason === 'Error'
      ? stalled('VersionError', message, { awaited })
      : waiting('WaitingForVersion', message, { awaited });
  }
  if (containerImages?.placementAPIImage) return done;
  return settings.mode === 'standalone'
    ? waiting('WaitingForVersion', `${nameOf(version)} has no image yet`, { awaited })
    : stalled('NoImage', `${nameOf(version)} has no status.containerImages.placementAPIImage`, {
        remedy: 'set one in its spec.customContainerImages',
        awaited,
      });
}

/** The image of the target version, once it is known. */
export const targetImage = (inputs: Inputs): string | undefined =>
  check(inputs).kind === 'ready' ? inputs.version?.status?.containerImages?.placementAPIImage : undefined;

/** The image to run now. In another operator's minor update, Placement's turn comes after Keystone's. */
export function imageToRun(inputs: Inputs): string | undefined {
  const { version, api, plane, settings } = inputs;
  const keystone = findCondition(version?.status?.conditions, 'MinorUpdateKeystone');
  const isHeld = settings.mode === 'shared' && keystone !== undefined && keystone.status !== 'True';
  const running = api?.spec.containerImage || plane.status?.containerImages?.placementAPIImage;
  return (isHeld && running) || targetImage(inputs);
}

export function planVersion(inputs: Inputs): Work {
  const { plane, version, hasVersionCrd, settings } = inputs;
  const isOursToMake = settings.mode === 'standalone' && hasVersionCrd;
  const manifest = {
    metadata: generatedMetadata(plane, plane.metadata.name),
    spec: { targetVersion: settings.release ?? FIRST_VERSION },
  };
  // Its spec is the user's once it exists.
  const write =
    version && isMadeFor(plane, version)
      ? update(
          OpenStackVersion,
          { ...version, metadata: mergeMetadata(version.metadata, manifest.metadata) },
          version,
        )
      : createIfAbsent(OpenStackVersion, manifest, version);
  return {
    writes: isOursToMake ? [write] : [],
    outcome: check(inputs),
  };
}
