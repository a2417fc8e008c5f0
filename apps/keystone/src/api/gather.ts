import { type KeystoneApiWithDefaults, KeystoneEndpoint, KeystoneService } from '@plinth/api-keystone';
import {
  ConfigMap,
  CronJob,
  isTerminating,
  Job,
  type Kind,
  type KubeObject,
  Secret,
} from '@plinth/api-kubernetes';
import { Memcached, Route } from '@plinth/api-openstack';
import type { Http } from '@plinth/keystone-client';
import { all, gatherMountedContent, hostOf, type Layout, type ServiceInputs } from '@plinth/openstack';
import { beside, type Sources } from '@plinth/runtime';
import { gatherKeys } from '../keys/gather';
import { withServedTokens } from '../keys/schedule';
import { cacheSecretName } from './cache';
import { exposuresFor } from './expose';
import type { KeystoneInputs } from './inputs';
import { gatherBus } from './notifications';
import { extraMounts } from './pods';
import { isOlderStyle, NAMES } from './profile';

export function layoutOf(api: KeystoneApiWithDefaults): Layout {
  const { passwordSelectors, databaseUser } = api.spec;
  const key = passwordSelectors.database || 'KeystoneDatabasePassword';
  return {
    names: NAMES,
    exposures: exposuresFor(api),
    sharedLogin: { key, user: databaseUser, isPreferred: isOlderStyle(api) },
  };
}

export async function gather(
  { api, exposures, apiPods, tls, revisions }: ServiceInputs<KeystoneApiWithDefaults>,
  sources: Sources,
  http: Http,
): Promise<KeystoneInputs> {
  const { read } = sources;
  const { namespace } = api.metadata;
  const get = <T extends KubeObject>(kind: Kind<T>, name: string | undefined) =>
    read.get(kind, beside(api, name));
  const [host = ''] = exposures
    .filter(({ endpoint }) => endpoint === 'internal')
    .map((exposure) => hostOf(api, exposure));
  const dependantKinds: Kind[] = isTerminating(api) ? [KeystoneService, KeystoneEndpoint] : [];
  const named = async (name: string) => ({ name, secret: await get(Secret, name) });
  const caches = await read.list(Memcached, { namespace });
  const cacheSecret = cacheSecretName({ api, caches });
  const volumes = extraMounts(api).flatMap((extra) => extra.volumes);
  return all({
    keys: gatherKeys(withServedTokens(api, revisions), apiPods, { http, host, tls }, sources),
    caches,
    cacheTls: cacheSecret ? named(cacheSecret) : undefined,
    ldapSecrets: Promise.all(
      (api.spec.ldapDomains ?? []).flatMap(({ secret }) => (secret ? named(secret) : [])),
    ),
    domainsJob: get(Job, NAMES.domains),
    mountedContent: gatherMountedContent(api, volumes, read, [NAMES.keys]),
    route: get(Route, NAMES.route),
    hasRoutes: read.isInstalled(Route),
    bootstrap: get(Job, NAMES.bootstrap),
    credentialJob: get(Job, NAMES.credentialMigrate),
    cronJob: get(CronJob, NAMES.cronJob),
    httpdSecret: get(Secret, api.spec.httpdCustomization.customConfigSecret),
    realmSecret: get(Secret, api.spec.federatedRealmConfig),
    clouds: get(ConfigMap, NAMES.clouds),
    cloudsSecret: get(Secret, NAMES.cloudsSecret),
    bus: gatherBus(api, read),
    dependants: Promise.all(dependantKinds.map((kind) => read.list(kind, { namespace }))).then((lists) =>
      lists.flat(),
    ),
  });
}
