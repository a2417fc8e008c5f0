import type { ControlPlane } from '@plinth/api-director';
import { type Result, stalled } from '@plinth/conditions';

/** The version that each release stands for. */
export const VERSIONS = new Map([
  ['train', '16.2'],
  ['wallaby', '17.1'],
  ['16.2', '16.2'],
  ['17.0', '17.0'],
  ['17.1', '17.1'],
]);

export interface Defaults {
  readonly image: string;
  readonly release: string | undefined;
}

/** The `N.N` that an image's tag starts with, else the `<name>` of a `tripleo<name>` folder in its path. */
function releaseOfImage(image = ''): string | undefined {
  const [reference = ''] = image.split('@');
  return (/:(\d+\.\d+)[^/]*$/.exec(reference) ?? /\/tripleo([a-z]+)\//.exec(reference))?.[1];
}

export function versionOf({ spec }: ControlPlane, defaults: Defaults): Result<string> {
  const release =
    spec.openStackRelease ??
    releaseOfImage(spec.openStackClientImageURL) ??
    defaults.release ??
    releaseOfImage(defaults.image) ??
    '16.2';
  const value = VERSIONS.get(release);
  if (value) return { value };
  const cause = `the client image is of release ${release}, which is not supported`;
  const remedy = `set openStackRelease to one of ${[...VERSIONS.keys()].join(', ')}`;
  return {
    problem: stalled('CtlPlaneNotSupportedVersion', cause, { remedy, field: 'spec.openStackRelease' }),
  };
}
