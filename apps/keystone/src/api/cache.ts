import { nameOf } from '@plinth/api-kubernetes';
import { Memcached } from '@plinth/api-openstack';
import { awaiting, done, isTrue, stalled, waiting } from '@plinth/conditions';
import { absent, addFinalizer, PATHS, removeFinalizers, type Sections } from '@plinth/openstack';
import type { Work, Write } from '@plinth/runtime';
import type { Inputs } from './inputs';
import { KEYSTONE } from './profile';

const chosen = ({ api: { spec }, caches }: Inputs) =>
  spec.externalCache ? undefined : caches.find(({ metadata }) => metadata.name === spec.memcachedInstance);

const withFamily = (server: string) => `${server.startsWith('[') ? 'inet6' : 'inet'}:${server}`;

/** While memcached is down, this backend has misses, where `dogpile.cache.pymemcache` fails the request. */
const BACKEND = 'dogpile.cache.memcached';

export function cacheServers(inputs: Inputs) {
  const external = inputs.api.spec.externalCache?.servers;
  const { serverList = [], serverListWithInet, tlsSupport = false } = chosen(inputs)?.status ?? {};
  return {
    plain: external ?? serverList,
    withInet: external?.map(withFamily) ?? serverListWithInet ?? serverList.map(withFamily),
    hasTls: tlsSupport,
  };
}

/** The `[cache]` options, which hold once the outcome is ready. */
export function planCache(inputs: Inputs): Work & { options: Sections[string] } {
  const { api } = inputs;
  const using = (backend: string, servers: readonly string[] = []) => ({
    enabled: true,
    backend,
    memcache_servers: servers.join(','),
    memcache_dead_retry: 30,
  });
  const { withInet } = cacheServers(inputs);
  const external = api.spec.externalCache?.servers;
  if (external)
    return {
      outcome: done,
      options: external.length > 0 ? using(BACKEND, withInet) : { enabled: false },
    };

  const cache = chosen(inputs);
  if (!cache)
    return {
      outcome: absent(Memcached, api.spec.memcachedInstance, 'create it, or set spec.externalCache'),
      options: {},
    };
  if (cache.spec?.tls?.mtls?.sslVerifyMode === 'Require') {
    return {
      outcome: stalled(
        'Unsupported',
        `${nameOf(cache)} requires client certificates, which are not supported`,
        { awaited: awaiting(cache) },
      ),
      options: {},
    };
  }
  const { serverList, tlsSupport, conditions } = cache.status ?? {};
  const trust = api.spec.tls?.caBundleSecretName ? PATHS.caBundle : undefined;
  const options = tlsSupport
    ? { ...using('oslo_cache.memcache_pool', serverList), tls_enabled: true, tls_cafile: trust }
    : using(BACKEND, withInet);
  const isUp = isTrue(conditions, 'Ready') && options.memcache_servers !== '';
  return {
    writes: addFinalizer(Memcached, cache, KEYSTONE.finalizers),
    outcome: isUp
      ? done
      : waiting('WaitingForMemcached', `${nameOf(cache)} is not ready`, { awaited: awaiting(cache) }),
    options,
  };
}

export function removeCacheFinalizers(inputs: Inputs, which: 'unused' | 'all'): Write[] {
  const kept = which === 'unused' ? chosen(inputs) : undefined;
  return removeFinalizers(
    Memcached,
    inputs.caches.filter((cache) => cache !== kept),
    KEYSTONE.finalizers,
  );
}
