// Kubeconfigs as kubectl reads them. client-node alone ignores `tokenFile` and the proxy variables, and refuses a list
// of files that has a repeated name or a missing file.
import { existsSync, readFileSync } from 'node:fs';
import { BlockList, isIP } from 'node:net';
import { delimiter, dirname, resolve } from 'node:path';
import { KubeConfig, loadYaml } from '@kubernetes/client-node';
import { isList, isRecord } from '@plinth/api-kubernetes';
import { getProxyForUrl } from 'proxy-from-env';

export type KubeConfigLoader = () => KubeConfig;

function readFile(path: string): KubeConfig {
  const document = loadYaml<unknown>(readFileSync(path, 'utf8').trim() || '{}');
  const users = isRecord(document) && isList(document.users) ? document.users.filter(isRecord) : [];
  // kubectl prefers the file to `token`.
  for (const { user } of users)
    if (isRecord(user) && typeof user.tokenFile === 'string' && user.tokenFile)
      user.token = readFileSync(resolve(dirname(path), user.tokenFile), 'utf8').trim();
  const config = new KubeConfig();
  config.loadFromString(JSON.stringify(document));
  config.makePathsAbsolute(dirname(resolve(path)));
  return config;
}

export const kubeConfigFromFile =
  (path: string): KubeConfigLoader =>
  () =>
    readFile(path);

const familyOf = (address: string) => (isIP(address) === 6 ? 'ipv6' : 'ipv4');

/** Go never sends loopback through a proxy, and takes CIDRs in `NO_PROXY`. */
function proxyFor(server: string): string | undefined {
  const host = new URL(server).hostname.replace(/^\[|\]$/g, '');
  const direct = new BlockList();
  const exceptions = `127.0.0.0/8,::1/128,${process.env.no_proxy || process.env.NO_PROXY || ''}`;
  for (const [, base = '', prefix] of exceptions.matchAll(/([\da-f.:]+)\/(\d+)/gi))
    if (isIP(base)) direct.addSubnet(base, Number(prefix), familyOf(base));
  if (host === 'localhost' || direct.check(host, familyOf(host))) return undefined;
  return getProxyForUrl(server) || undefined;
}

/** Merges a list such as `KUBECONFIG`. The first file that has a name, or a current context, decides. */
export function kubeConfigFromFiles(list: string): KubeConfig {
  const parts = list
    .split(delimiter)
    .filter((path) => existsSync(path))
    .map(readFile);
  if (parts.length === 0) throw new Error(`there is no file ${list}`);
  const config = new KubeConfig();
  // A name is looked up from the start of its list.
  config.loadFromOptions({
    clusters: parts
      .flatMap(({ clusters }) => clusters)
      .map((cluster) => ({ ...cluster, proxyUrl: cluster.proxyUrl || proxyFor(cluster.server) })),
    users: parts.flatMap(({ users }) => users),
    contexts: parts.flatMap(({ contexts }) => contexts),
    currentContext: parts.find(({ currentContext }) => currentContext)?.currentContext,
  });
  return config;
}

/** `KUBECONFIG`, else the pod's service account. Never `~/.kube/config`: a controller must be pointed at its cluster. */
export const kubeConfigFromEnvironment: KubeConfigLoader = () => {
  if (process.env.KUBECONFIG) return kubeConfigFromFiles(process.env.KUBECONFIG);
  if (!process.env.KUBERNETES_SERVICE_HOST)
    throw new Error('there is no cluster to talk to: set KUBECONFIG, or run in a pod');
  const config = new KubeConfig();
  config.loadFromCluster();
  return config;
};
