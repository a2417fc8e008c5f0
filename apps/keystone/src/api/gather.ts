import { KeystoneApi, KeystoneEndpoint, KeystoneService } from '@plinth/api-keystone';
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
import { all, gatherService, hostOf, type Http } from '@plinth/openstack';
import type { Sources } from '@plinth/runtime';
import { gatherKeys } from '../keys/gather';
import { exposuresFor } from './expose';
import { gatherBus } from './notifications';
import { isOlderStyle, NAMES, subjectOf } from './profile';

export interface Options {
  readonly http: Http;
  readonly defaultImage: string;
}

export type Inputs = Awaited<ReturnType<typeof gather>>;

export async function gather(api: KeystoneApi, sources: Sources, { http, defaultImage }: Options) {
  const { read } = sources;
  const { metadata, spec } = api;
  const { namespace } = metadata;
  const subject = subjectOf(api);
  const exposures = exposuresFor(api);
  const get = <T extends KubeObject>(kind: Kind<T>, name: string) => read.get(kind, { namespace, name });
  const sharedLogin = {
    secretName: spec.secret,
    key: spec.passwordSelectors?.database || 'KeystoneDatabasePassword',
    user: spec.databaseUser,
  };

  const layout = { subject, exposures, names: NAMES, image: spec.containerImage || defaultImage };
  const { service, ...found } = await all({
    service: gatherService(layout, sources, sharedLogin, isOlderStyle(api)),
    apis: read.list(KeystoneApi, { namespace }),
    caches: read.list(Memcached, { namespace }),
    route: get(Route, NAMES.route),
    bootstrap: get(Job, NAMES.bootstrap),
    credentialJob: get(Job, NAMES.credentialMigrate),
    httpdSecret: get(Secret, spec.httpdCustomization?.customConfigSecret ?? ''),
    realmSecret: get(Secret, spec.federatedRealmConfig ?? ''),
    bus: gatherBus(api, read),
    cronJob: get(CronJob, NAMES.cronJob),
    clouds: get(ConfigMap, NAMES.clouds),
    cloudsSecret: get(Secret, NAMES.cloudsSecret),
    // Only deletion waits for them.
    catalog: isTerminating(api)
      ? Promise.all([read.list(KeystoneService, { namespace }), read.list(KeystoneEndpoint, { namespace })])
      : undefined,
  });
  const [host = ''] = exposures
    .filter(({ endpoint }) => endpoint === 'internal')
    .map((exposure) => hostOf(subject, exposure));
  const keys = await gatherKeys(api, service.apiPods, { http, host, tls: service.tls }, sources);
  return { ...service, ...found, api, keys, hasRoutes: read.isInstalled(Route) };
}
