import { KeystoneApi, KeystoneEndpoint, KeystoneService } from '@plinth/api-keystone';
import {
  ConfigMap,
  CronJob,
  Deployment,
  isTerminating,
  Job,
  type Kind,
  type KubeObject,
  Pod,
  PodDisruptionBudget,
  Secret,
} from '@plinth/api-kubernetes';
import { Memcached, Route } from '@plinth/api-openstack';
import {
  apiPodsAmong,
  gatherConfig,
  gatherDatabase,
  gatherPlacement,
  gatherRbac,
  gatherServices,
  gatherTls,
  hostOf,
  type Http,
} from '@plinth/openstack';
import type { Sources } from '@plinth/runtime';
import { gatherKeys } from '../keys/gather';
import { exposuresFor } from './expose';
import { isOlderStyle, NAMES, subjectOf } from './profile';

export interface Options {
  readonly http: Http;
  readonly defaultImage: string;
}

export type Inputs = Awaited<ReturnType<typeof gather>>;

/** Awaits the values of an object, all at once. */
async function all<T extends Record<string, unknown>>(
  reads: T,
): Promise<{ [Key in keyof T]: Awaited<T[Key]> }>;
async function all(reads: Record<string, unknown>): Promise<Record<string, unknown>> {
  return Object.fromEntries(
    await Promise.all(Object.entries(reads).map(async ([key, read]) => [key, await read] as const)),
  );
}

export async function gather(api: KeystoneApi, sources: Sources, { http, defaultImage }: Options) {
  const { read, now } = sources;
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

  const found = await all({
    apis: read.list(KeystoneApi, { namespace }),
    secret: get(Secret, spec.secret),
    database: gatherDatabase(subject, sources, sharedLogin, isOlderStyle(api)),
    caches: read.list(Memcached, { namespace }),
    config: gatherConfig(subject, read),
    tls: gatherTls(subject, read),
    placement: gatherPlacement(subject, read),
    rbac: gatherRbac(subject, read),
    services: gatherServices(subject, exposures, read),
    route: get(Route, NAMES.route),
    dbSync: get(Job, NAMES.dbSync),
    bootstrap: get(Job, NAMES.bootstrap),
    deployment: get(Deployment, NAMES.deployment),
    budget: get(PodDisruptionBudget, NAMES.deployment),
    cronJob: get(CronJob, NAMES.cronJob),
    clouds: get(ConfigMap, NAMES.clouds),
    cloudsSecret: get(Secret, NAMES.cloudsSecret),
    pods: read.list(Pod, { namespace }),
    // Only deletion waits for them.
    catalog: isTerminating(api)
      ? Promise.all([read.list(KeystoneService, { namespace }), read.list(KeystoneEndpoint, { namespace })])
      : undefined,
  });
  const apiPods = apiPodsAmong(found.pods);
  const [host = ''] = exposures
    .filter(({ endpoint }) => endpoint === 'internal')
    .map((exposure) => hostOf(subject, exposure));
  const keys = await gatherKeys(api, apiPods, { http, host, tls: found.tls }, sources);
  return {
    ...found,
    api,
    subject,
    exposures,
    apiPods,
    keys,
    now,
    image: spec.containerImage || defaultImage,
    hasRoutes: read.isInstalled(Route),
  };
}
