import { isRecord, type KubeObject, nameOf } from '@plinth/api-kubernetes';
import { RESOURCES } from '../apps';
import { groupOf, keyOf, kindOf, resourceOf } from '../kinds';
import { type Path, recordAt, showPath, textAt } from '../paths';
import { admit, type Fault } from '../schema/admit';
import { suggestion } from '../suggest';
import { type Entry, parseSource, type Problem } from './parse';
import type { Source } from './sources';

/** An object that an app would read, with its defaults, and where it was written. */
export interface Manifest extends Pick<Entry, 'file' | 'lineOf'> {
  readonly object: KubeObject;
}

export interface Loaded {
  readonly manifests: readonly Manifest[];
  readonly problems: readonly Problem[];
  /** How many objects are of Plinth's kinds, and how many of others. */
  readonly counts: { readonly ours: number; readonly others: number };
}

export const problemIn = ({ file, lineOf, object }: Manifest, { path, message }: Fault): Problem => ({
  file,
  line: lineOf(path),
  object: nameOf(object).trim(),
  field: showPath(path) || undefined,
  message,
});

/** Kinds that the originals have and Plinth does not. */
const UNMANAGED =
  /^OpenStack(Backup|BackupRequest|ConfigGenerator|ConfigVersion|Deploy|EphemeralHeat|PlaybookGenerator)$/;

/** A kind or group that is nearly ours would otherwise be passed over as someone else's. */
function misspelling(object: KubeObject): Fault | undefined {
  const group = groupOf(object);
  const kinds = RESOURCES.filter((resource) => resource.group === group).map(({ kind }) => kind);
  const groups = RESOURCES.filter(({ kind }) => kind === object.kind).map((resource) => resource.group);
  const [path, hint]: [Path, string] =
    kinds.length > 0
      ? [['kind'], suggestion(object.kind, kinds)]
      : [['apiVersion'], suggestion(group, groups)];
  return hint && !UNMANAGED.test(object.kind)
    ? { path, message: `${group} has no kind ${object.kind}${hint}` }
    : undefined;
}

/** As the API server stores a Secret. */
function withoutStringData(object: KubeObject): KubeObject {
  const texts = Object.entries(recordAt(object, 'stringData')).map(
    ([key, text]) => [key, Buffer.from(String(text)).toString('base64')] as const,
  );
  const fields = {
    stringData: undefined,
    data: { ...recordAt(object, 'data'), ...Object.fromEntries(texts) },
  };
  return object.kind === 'Secret' ? { ...object, ...fields } : object;
}

/** Checks each object against its schema. `namespace` is for those that name none. */
export function load(sources: readonly Source[], namespace: string): Loaded {
  const parsed = sources.map(parseSource);
  const problems = parsed.flatMap((each) => each.problems);
  const manifests = new Map<string, Manifest>();
  const counts = { ours: 0, others: 0 };

  for (const { value, file, lineOf } of parsed.flatMap(({ entries }) => entries)) {
    const apiVersion = textAt(value, 'apiVersion');
    const kind = textAt(value, 'kind');
    if (!isRecord(value) || !apiVersion || !kind) {
      const lack = isRecord(value) ? `it has no ${apiVersion ? 'kind' : 'apiVersion'}` : 'it is not a map';
      problems.push({ file, line: lineOf([]), message: `this document is no Kubernetes object: ${lack}` });
      continue;
    }
    const known = kindOf({ apiVersion, kind });
    const resource = resourceOf({ apiVersion, kind });
    const metadata = {
      ...recordAt(value, 'metadata'),
      name: textAt(value, 'metadata', 'name') ?? '',
      namespace:
        known?.namespaced === false ? undefined : textAt(value, 'metadata', 'namespace') || namespace,
    };
    const given: Manifest = { file, lineOf, object: { ...value, apiVersion, kind, metadata } };
    counts[resource ? 'ours' : 'others']++;

    const { object, faults } = resource
      ? admit(resource, value)
      : { object: value, faults: known ? [] : [misspelling(given.object) ?? []].flat() };
    const twin = resource && manifests.get(keyOf(given.object));
    if (twin)
      faults.push({
        path: ['metadata', 'name'],
        message: `it is also in ${twin.file}, line ${twin.lineOf([])}, which this would replace`,
      });
    problems.push(...faults.map((fault) => problemIn(given, fault)));
    if (known && faults.length === 0)
      manifests.set(keyOf(given.object), {
        ...given,
        object: withoutStringData({ ...object, apiVersion: known.apiVersion, kind, metadata }),
      });
  }
  return { manifests: [...manifests.values()], problems, counts };
}
