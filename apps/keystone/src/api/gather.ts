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
import { all, hostOf, type Layout, type ServiceInputs } from '@plinth/openstack';
import { beside, type Sources } from '@plinth/runtime';
import { gatherKeys } from '../keys/gather';
import { exposuresFor } from './expose';
import type { KeystoneInputs } from './inputs';
import { gatherBus } from './notifications';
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
  { api, exposures, apiPods, tls }: ServiceInputs<KeystoneApiWithDefaults>,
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
  return all({
    keys: gatherKeys(api, apiPods, { http, host, tls }, sources),
    caches: read.list(Memcached, { namespace }),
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
