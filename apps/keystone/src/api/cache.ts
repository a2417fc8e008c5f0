import { nameOf, Secret, secretValue } from '@plinth/api-kubernetes';
import { Memcached } from '@plinth/api-openstack';
import { awaiting, done, isTrue, type Outcome, ready, summarize, waiting } from '@plinth/conditions';
import {
  absent,
  addFinalizer,
  joinMounts,
  mounted,
  type Mounts,
  PATHS,
  pemProblem,
  removeFinalizers,
  type Sections,
  secretVolume,
} from '@plinth/openstack';
import type { Work, Write } from '@plinth/runtime';
import type { Inputs } from './inputs';
import { KEYSTONE } from './profile';

const chosen = ({ api: { spec }, caches }: Pick<Inputs, 'api' | 'caches'>) =>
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
    hasTls: tlsSupport || Boolean(inputs.api.spec.externalCache?.tlsSecret),
  };
}

/** The Secret with the client certificate, or for servers of the user's with their CA alone. */
export function cacheSecretName(inputs: Pick<Inputs, 'api' | 'caches'>): string | undefined {
  const { sslVerifyMode = '', authCertSecret } = chosen(inputs)?.spec?.tls?.mtls ?? {};
  const asked = ['Request', 'Require'].includes(sslVerifyMode) ? authCertSecret?.secretName : undefined;
  return inputs.api.spec.externalCache?.tlsSecret || asked || undefined;
}

const TLS_MOUNT = 'cache';

function checkCacheSecret({ api, cacheTls }: Inputs): Outcome {
  if (!cacheTls) return done;
  const { name, secret } = cacheTls;
  if (!secret)
    return absent(
      Secret,
      name,
      'create it with ca.crt, and with tls.crt and tls.key for a client certificate',
    );
  const pair = ['tls.crt', 'tls.key'];
  const hasPair = !api.spec.externalCache || pair.some((key) => secretValue(secret, key));
  return pemProblem(name, secret, hasPair ? pair : ['ca.crt']) ?? done;
}

function tlsOptions({ api, cacheTls }: Inputs): Sections[string] {
  const has = (key: string) => Boolean(secretValue(cacheTls?.secret, key));
  const own = has('ca.crt') ? `${PATHS.certificate(TLS_MOUNT)}/ca.crt` : undefined;
  const bundle = api.spec.tls?.caBundleSecretName ? PATHS.caBundle : undefined;
  const certificate = has('tls.key') ? PATHS.checkedCertificate(TLS_MOUNT) : undefined;
  return {
    // The only backend that both speaks TLS and has misses while memcached is down.
    backend: 'oslo_cache.memcache_pool',
    tls_enabled: true,
    // infra-operator's client certificate may come from another CA than the server's.
    tls_cafile: api.spec.externalCache ? (own ?? bundle) : (bundle ?? own),
    tls_certfile: certificate,
    tls_keyfile: certificate,
  };
}

function awaitCache(inputs: Inputs): Work {
  const { spec } = inputs.api;
  if (spec.externalCache) return { outcome: done };
  const cache = chosen(inputs);
  if (!cache)
    return { outcome: absent(Memcached, spec.memcachedInstance, 'create it, or set spec.externalCache') };
  const isUp = isTrue(cache.status?.conditions, 'Ready') && cacheServers(inputs).withInet.length > 0;
  const cause = `${nameOf(cache)} is not ready`;
  // Keystone works without its cache, so only a first install waits for it.
  const hasServed = inputs.deployment !== undefined && cacheServers(inputs).withInet.length > 0;
  const meanwhile = hasServed
    ? ready('Ready', cause)
    : waiting('WaitingForMemcached', cause, { awaited: awaiting(cache) });
  return { writes: addFinalizer(Memcached, cache, KEYSTONE.finalizers), outcome: isUp ? done : meanwhile };
}

/** The `[cache]` options, which hold once the outcome is ready. */
export function planCache(
  inputs: Inputs,
): Work & { options: Sections[string]; mounts: Mounts; ports: number[] } {
  const { plain, withInet, hasTls } = cacheServers(inputs);
  const options = {
    enabled: true,
    backend: BACKEND,
    memcache_servers: (hasTls ? plain : withInet).join(','),
    memcache_dead_retry: 30,
    ...(hasTls && tlsOptions(inputs)),
  };
  const { writes, outcome } = awaitCache(inputs);
  const volume = inputs.cacheTls && secretVolume('cache-tls', inputs.cacheTls.name);
  return {
    writes,
    outcome: summarize([outcome, checkCacheSecret(inputs)], outcome),
    options: withInet.length > 0 ? options : { enabled: false },
    mounts: volume ? mounted(volume, { mountPath: PATHS.certificate(TLS_MOUNT) }) : joinMounts(),
    ports: (hasTls ? plain : withInet).map((server) => Number(server.split(':').at(-1))),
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
