import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { isList, isRecord, type KindNames } from '@plinth/api-kubernetes';
import { parse } from 'yaml';

/** The folder with the originals' CRDs and samples and third parties' CRDs, if PLINTH_UPSTREAM names one. */
export function upstreamFolder(): string | undefined {
  const folder = process.env.PLINTH_UPSTREAM;
  if (folder && !existsSync(folder)) throw new Error(`PLINTH_UPSTREAM names ${folder}, which does not exist`);
  return folder ? resolve(folder) : undefined;
}

/** The groups and kinds whose CRDs the folder need not have. */
const OPTIONAL = ['rabbitmq.openstack.org', 'dataplane.openstack.org', 'sriovoperatorconfigs'];

/** The file of a kind's real CRD, in its latest generation. Undefined without PLINTH_UPSTREAM. */
export function upstreamCrd({ group, plural }: KindNames): string | undefined {
  const folder = upstreamFolder();
  if (!folder) return undefined;
  const name = `${group}_${plural}.yaml`;
  const file = readdirSync(folder, { recursive: true, encoding: 'utf8' }).find(
    (path) => basename(path) === name && !path.includes('baseline'),
  );
  if (!file && (OPTIONAL.includes(group) || OPTIONAL.includes(plural))) return undefined;
  if (!file) throw new Error(`PLINTH_UPSTREAM (${folder}) has no ${name}`);
  return join(folder, file);
}

const recordAt = (value: unknown, ...path: string[]): Record<string, unknown> =>
  path.reduce((inner, key) => (isRecord(inner[key]) ? inner[key] : {}), isRecord(value) ? value : {});
const listed = (value: unknown) => (isList(value) ? value : []);

/** Each field with its type. Below a part that keeps unknown fields there is one entry, which ends in `…`. */
function fieldsOf(schema: Record<string, unknown>, path: string): string[] {
  const inner = schema.items ?? schema.additionalProperties;
  const children = inner ? [['*', inner] as const] : Object.entries(recordAt(schema, 'properties'));
  const open = schema['x-kubernetes-preserve-unknown-fields'] ? [`${path}.…`] : [];
  return [
    `${path}: ${String(schema.type)}`,
    ...open,
    ...children.flatMap(([name, child]) => fieldsOf(recordAt(child), `${path}.${name}`)),
  ];
}

function surfaceOf(file: string): string[] {
  const spec = recordAt(parse(readFileSync(file, 'utf8'), { version: '1.1' }), 'spec');
  return [
    ...listed(recordAt(spec, 'names').shortNames).map((name) => `short name ${String(name)}`),
    ...listed(spec.versions).flatMap((version) => {
      const { name, additionalPrinterColumns } = recordAt(version);
      const columns = listed(additionalPrinterColumns).map(
        (column) => `${String(name)} column ${String(recordAt(column).jsonPath)}`,
      );
      return [...columns, ...fieldsOf(recordAt(version, 'schema', 'openAPIV3Schema'), String(name))];
    }),
  ];
}

/** The short names, versions, columns and fields of an original's CRD that our CRD of the same file name would lose. */
export function missingFromOurCrd(theirFile: string): string[] {
  const ourFile = readdirSync('deploy', { recursive: true, encoding: 'utf8' }).find(
    (path) => basename(path) === basename(theirFile),
  );
  const ours = new Set(ourFile ? surfaceOf(join('deploy', ourFile)) : []);
  const open = [...ours].filter((entry) => entry.endsWith('…')).map((entry) => entry.slice(0, -1));
  return surfaceOf(theirFile).filter(
    (entry) => !ours.has(entry) && !open.some((prefix) => entry.startsWith(prefix)),
  );
}
