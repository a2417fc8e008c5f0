import { type Kind, type KubeObject, Secret } from '@plinth/api-kubernetes';
import { Certificate, ENDPOINTS, HttpRoute, Issuer, Route } from '@plinth/api-openstack';
import { beside, type Sources } from '@plinth/runtime';
import { all } from '../all';
import { SELF_SIGNED } from './authorities';
import { hasRemovedCas } from './bundle';
import type { SectionInputs, SectionResources, SectionSettings } from './inputs';
import { certificateNames, routeName, secretOf, type Section, usersSecrets } from './section';
import { gatherServers } from './served';
import { authoritiesOf, BUNDLE_NAME, issuerLabel, ROOT_CAS } from './tls-levels';

export async function gatherSection(
  section: Section,
  settings: SectionSettings,
  sources: Sources,
): Promise<SectionInputs> {
  const found = await gatherResources(section, settings, sources);
  const servers = hasRemovedCas(found) ? await gatherServers(section, found.route, sources.read) : [];
  return { ...found, servers };
}

async function gatherResources(
  section: Section,
  settings: SectionSettings,
  { read, now, publicRoots }: Sources,
): Promise<SectionResources> {
  const { profile, plane } = section;
  const get = <T extends KubeObject>(kind: Kind<T>, name: string) => read.get(kind, beside(plane, name));
  const byName = async <T extends KubeObject>(kind: Kind<T>, names: readonly string[]) =>
    new Map(await Promise.all(names.map(async (name) => [name, await get(kind, name)] as const)));
  const issuerNames = [...new Set([...ROOT_CAS, ...authoritiesOf(plane).map(({ issuer }) => issuer)])];
  const issued = Object.values(certificateNames(section));

  const found = await all({
    api: get(profile.kind, profile.name),
    route: get(Route, routeName(section)),
    httpRoute: get(HttpRoute, routeName(section)),
    issuers: byName(Issuer, [SELF_SIGNED, ...issuerNames]),
    labelledIssuers: Promise.all(
      ENDPOINTS.map((endpoint) =>
        read.list(Issuer, { namespace: plane.metadata.namespace, labels: { [issuerLabel(endpoint)]: '' } }),
      ),
    ).then((lists) => lists.flat()),
    certificates: byName(Certificate, [...issued, ...issuerNames]),
  });
  const bundleName = settings.keepsAuthorities ? BUNDLE_NAME : (plane.status?.tls?.caBundleSecretName ?? '');
  const secrets = await byName(Secret, [
    bundleName,
    ...ROOT_CAS,
    plane.spec.tls?.caBundleSecretName ?? '',
    ...usersSecrets(section),
    ...issued.map(secretOf),
    ...[...found.issuers.values()].flatMap((issuer) => issuer?.spec.ca?.secretName ?? []),
  ]);
  return {
    ...section,
    ...found,
    secrets,
    bundle: secrets.get(bundleName),
    publicRoots,
    installed: {
      certManager: read.isInstalled(Certificate) && read.isInstalled(Issuer),
      routes: read.isInstalled(Route),
      httpRoutes: read.isInstalled(HttpRoute),
    },
    settings,
    now,
  };
}
