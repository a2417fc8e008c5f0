import { byAge, isControlledBy, type KubeObject } from '@plinth/api-kubernetes';
import { CoreControlPlane, OpenStackVersion, PlacementApi } from '@plinth/api-placement';
import { all, gatherSection, type SectionInputs, type SectionSettings } from '@plinth/openstack';
import { beside, type Sources } from '@plinth/runtime';
import type { Settings } from '../settings';
import { sectionOf } from './section';

export interface Inputs extends SectionInputs {
  readonly plane: CoreControlPlane;
  readonly api: PlacementApi | undefined;
  /** The control plane that serves the namespace. */
  readonly serving: CoreControlPlane | undefined;
  readonly version: OpenStackVersion | undefined;
  readonly hasVersionCrd: boolean;
  readonly settings: SectionSettings & Settings;
}

export async function gather(plane: CoreControlPlane, sources: Sources, given: Settings): Promise<Inputs> {
  const { read } = sources;
  const settings = { ...given, keepsAuthorities: given.mode === 'standalone' };
  const { section, planes, version } = await all({
    section: gatherSection(sectionOf(plane), settings, sources),
    planes: read.list(CoreControlPlane, { namespace: plane.metadata.namespace }),
    version: read.get(OpenStackVersion, beside(plane, plane.metadata.name)),
  });
  const api = section.api && PlacementApi.is(section.api) ? section.api : undefined;
  // Ages have whole seconds, so among equals the one that has the PlacementAPI goes on.
  const hasApi = (owner: KubeObject) => Number(api !== undefined && isControlledBy(api, owner));
  const [serving] = planes.toSorted((a, b) => byAge(a, b) || hasApi(b) - hasApi(a));
  return {
    ...section,
    plane,
    api,
    serving,
    version,
    hasVersionCrd: read.isInstalled(OpenStackVersion),
    settings,
  };
}
