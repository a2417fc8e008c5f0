import { OpenStackVersion } from '@plinth/api-placement';
import { sectionState } from '@plinth/openstack';
import type { DurableState } from '@plinth/runtime';
import type { Inputs } from './gather';

/** The section's state, and the version where it is ours. */
export function durableState(inputs: Inputs): DurableState {
  const { plane, version, settings } = inputs;
  const { present, expected } = sectionState(inputs);
  const isOurs = settings.mode === 'standalone';
  const ourVersion = isOurs ? [{ kind: OpenStackVersion.kind, name: plane.metadata.name }] : [];
  // Velero's label is never removed, so an object whose status shows that it has run expects nothing.
  const hasRun = plane.status?.containerImages !== undefined;
  return {
    present: [...present, ...(version ? ourVersion : [])],
    expected: hasRun ? [] : [...expected, ...ourVersion],
  };
}
