import { byAge, type Kind, type KubeObject, Secret } from '@plinth/api-kubernetes';
import { Certificate, HttpRoute, Issuer, Route } from '@plinth/api-openstack';
import { CoreControlPlane, OpenStackVersion, PlacementApi } from '@plinth/api-placement';
import { all, isOurs } from '@plinth/openstack';
import type { Sources } from '@plinth/runtime';
import type { Settings } from '../settings';
import { hasRemovedCas } from './bundle';
import { ISSUED, secretOf } from './certificates';
import { authoritiesOf, NAMES, ROOT_CAS, usersSecrets } from './section';
import { gatherServers, type Server } from './served';
import { SELF_SIGNED } from './authorities';

export type Resources = Awaited<ReturnType<typeof gatherResources>>;
export type Inputs = Resources & {
  /** Read only while the bundle has a CA that is to go. */
  readonly servers: readonly Server[];
};

export async function gather(plane: CoreControlPlane, sources: Sources, settings: Settings): Promise<Inputs> {
  const found = await gatherResources(plane, sources, settings);
  const servers = hasRemovedCas(found)
    ? await gatherServers(plane.metadata.namespace, found.route, sources.read)
    : [];
  return { ...found, servers };
}

async function gatherResources(plane: CoreControlPlane, { read, now }: Sources, settings: Settings) {
  const { namespace, name } = plane.metadata;
  const get = <T extends KubeObject>(kind: Kind<T>, name: string) => read.get(kind, { namespace, name });
  const byName = async <T extends KubeObject>(kind: Kind<T>, names: readonly string[]) =>
    new Map(await Promise.all(names.map(async (name) => [name, await get(kind, name)] as const)));
  const issuerNames = [...new Set([...ROOT_CAS, ...authoritiesOf(plane).map(({ issuer }) => issuer)])];

  const { planes, ...found } = await all({
    planes: read.list(CoreControlPlane, { namespace }),
    version: get(OpenStackVersion, name),
    api: get(PlacementApi, NAMES.api),
    route: get(Route, NAMES.route),
    httpRoute: get(HttpRoute, NAMES.route),
    issuers: byName(Issuer, [SELF_SIGNED, ...issuerNames]),
    certificates: byName(Certificate, [...Object.values(ISSUED), ...issuerNames]),
  });
  const bundleName =
    settings.mode === 'standalone' ? NAMES.bundle : (plane.status?.tls?.caBundleSecretName ?? '');
  const secrets = await byName(Secret, [
    bundleName,
    ...ROOT_CAS,
    plane.spec.tls?.caBundleSecretName ?? '',
    ...usersSecrets(plane),
    ...Object.values(ISSUED).map(secretOf),
    ...[...found.issuers.values()].flatMap((issuer) => issuer?.spec.ca?.secretName ?? []),
  ]);
  // Ages have whole seconds, so among equals the one that is at work goes on.
  const works = (owner: KubeObject) => Number(found.api !== undefined && isOurs({ owner }, found.api));
  return {
    ...found,
    plane,
    parent: { owner: plane },
    serving: planes.toSorted((a, b) => byAge(a, b) || works(b) - works(a))[0],
    secrets,
    bundle: secrets.get(bundleName),
    installed: {
      certManager: read.isInstalled(Certificate) && read.isInstalled(Issuer),
      routes: read.isInstalled(Route),
      httpRoutes: read.isInstalled(HttpRoute),
      versions: read.isInstalled(OpenStackVersion),
    },
    settings,
    now,
  };
}
