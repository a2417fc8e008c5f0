import { type ConfigMap, isRecord, own, remembered } from '@plinth/api-kubernetes';
import { awaiting, type Result, stalled } from '@plinth/conditions';
import { parseDocument } from 'yaml';
import { expandedLength } from '../spec/aliases';

export const FLAVORS = 'vino-flavors';

const KEY = 'flavors.yaml';
const MAX_LENGTH = 64 * 1024;

/** The sizes that the original's builder gave to the set of this name. */
export interface Flavor {
  readonly cpus?: number;
  readonly memoryMiB?: number;
  readonly diskGiB?: number;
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
  const tooLong = invalid(`${KEY} is longer than ${MAX_LENGTH} characters`);
  if (text.length > MAX_LENGTH) return tooLong;
  const document = parseDocument(text.replace(/\r\n?/g, '\n'), {
    version: '1.1',
    uniqueKeys: false,
    logLevel: 'error',
  });
  if (expandedLength(document, text.length) > MAX_LENGTH) return tooLong;
  let content: unknown;
  try {
    if (document.errors[0]) throw document.errors[0];
    content = document.toJS();
  } catch (error) {
    const [cause = ''] = (error instanceof Error ? error.message : '').split(/:?\n/);
    return invalid(`${KEY} is not valid YAML: ${cause}`);
  }
  if (!isRecord(content) || !isRecord(content.flavors)) return invalid(`${KEY} has no map "flavors"`);

  const flavors = new Map<string, Flavor>();
  for (const [set, sizes] of Object.entries(content.flavors)) {
    if (!isRecord(sizes)) return invalid(`flavors.${set} is not a map`);
    const wrong = ['vcpus', 'memory', 'rootSize'].find(
      (key) => sizes[key] !== undefined && !(Number(sizes[key]) > 0 && Number(sizes[key]) < 1e6),
    );
    if (wrong) return invalid(`flavors.${set}.${wrong} is not a positive number`);
    const size = (key: string, unit = 1) => Math.ceil(Number(sizes[key]) * unit) || undefined;
    flavors.set(set, { cpus: size('vcpus'), memoryMiB: size('memory', 1024), diskGiB: size('rootSize') });
  }
  return { value: flavors };
});
