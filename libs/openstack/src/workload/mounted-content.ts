import { ConfigMap, isList, isRecord, type KubeObject, Secret } from '@plinth/api-kubernetes';
import { beside, type Reader } from '@plinth/runtime';

const field = (value: unknown, name: string): unknown => (isRecord(value) ? value[name] : undefined);

/** The sources of a projected volume call a Secret by `name`, and other volumes by `secretName`. */
function namesIn(volumes: readonly unknown[], kind: 'secret' | 'configMap'): string[] {
  const sources = volumes.flatMap((volume) => {
    const projected = field(field(volume, 'projected'), 'sources');
    return isList(projected) ? projected : [volume];
  });
  return sources
    .map((source) => field(field(source, kind), 'secretName') ?? field(field(source, kind), 'name'))
    .filter((name) => typeof name === 'string');
}

/** The content of the Secrets and ConfigMaps in a user's volumes, but for the Secrets in `live`, which roll nothing. */
export async function gatherMountedContent(
  owner: KubeObject,
  volumes: readonly unknown[],
  read: Reader,
  live: readonly string[] = [],
): Promise<unknown[]> {
  const secrets = namesIn(volumes, 'secret')
    .filter((name) => !live.includes(name))
    .map(async (name) => (await read.get(Secret, beside(owner, name)))?.data);
  const maps = namesIn(volumes, 'configMap').map(async (name) => {
    const map = await read.get(ConfigMap, beside(owner, name));
    return [map?.data, map?.binaryData];
  });
  return Promise.all([...secrets, ...maps]);
}
