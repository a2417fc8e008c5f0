import { type ConfigMap, isRecord, own, remembered } from '@plinth/api-kubernetes';
import { awaiting, type Result, stalled } from '@plinth/conditions';
import { readYaml } from '@plinth/yaml';

export const FLAVORS = 'vino-flavors';

const KEY = 'flavors.yaml';
const MAX_LENGTH = 64 * 1024;

/** The sizes that the original's builder gave to the set of this name. */
export interface Flavor {
  readonly cpus?: number;
  readonly memoryMiB?: number;
  readonly diskGiB?: number;
}

/** The limits of a set's own fields. Memory and disk are in GiB. */
const RANGES = new Map<string, readonly [number, number]>([
  ['vcpus', [1, 255]],
  ['memory', [0.125, 999_999]],
  ['rootSize', [1, 999_999]],
]);

/** A flavour may have other keys for the original's builder, so only those that look like a size are refused. */
function sizeFault(key: string, value: unknown): string | undefined {
  const range = RANGES.get(key);
  if (!range)
    return /^(v?cpus?$|mem|root|disk)/i.test(key)
      ? `${key} is unknown; the sizes are vcpus, memory and rootSize`
      : undefined;
  const [least, most] = range;
  const isWithin = typeof value !== 'boolean' && Number(value) >= least && Number(value) <= most;
  return isWithin ? undefined : `${key} is not a positive number from ${least} to ${most}`;
}

export const flavorsIn = remembered((configMap: ConfigMap): Result<ReadonlyMap<string, Flavor>> => {
  const { namespace = '', name } = configMap.metadata;
  const invalid = (fault: string) => ({
    problem: stalled('InvalidFlavors', `ConfigMap ${namespace}/${name}: ${fault}`, {
      awaited: awaiting(configMap),
    }),
  });
  const text = own(configMap.data, KEY);
  if (text === undefined) return invalid(`it has no key "${KEY}"`);
  const read = readYaml(text.replace(/\r\n?/g, '\n'), {
    version: '1.1',
    mayRepeatKeys: true,
    maxLength: MAX_LENGTH,
  });
  if (read.fault !== undefined) return invalid(`${KEY} ${read.fault}`);
  const content = read.value;
  if (!isRecord(content) || !isRecord(content.flavors)) return invalid(`${KEY} has no map "flavors"`);

  const flavors = new Map<string, Flavor>();
  for (const [set, sizes] of Object.entries(content.flavors)) {
    if (!isRecord(sizes)) return invalid(`flavors.${set} is not a map`);
    const [fault] = Object.entries(sizes).flatMap(([key, value]) => sizeFault(key, value) ?? []);
    if (fault) return invalid(`flavors.${set}.${fault}`);
    const size = (key: string, unit = 1) => Math.ceil(Number(sizes[key]) * unit) || undefined;
    flavors.set(set, { cpus: size('vcpus'), memoryMiB: size('memory', 1024), diskGiB: size('rootSize') });
  }
  return { value: flavors };
});
