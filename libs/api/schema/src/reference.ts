import { isList, isRecord } from '@plinth/api-kubernetes';
import { isEmptyObject } from './fields';
import type { Resource } from './resource';

type Schema = Record<string, unknown>;

const code = (value: unknown) => `\`${typeof value === 'string' && value ? value : JSON.stringify(value)}\``;

const LIMITS = new Map([
  ['minimum', 'at least #'],
  ['maximum', 'at most #'],
  ['maxLength', 'at most # characters'],
  ['minItems', 'at least # entry'],
  ['maxItems', 'at most # entries'],
  ['maxProperties', 'at most # entries'],
]);

/** The schema of a list's items or a map's values, and how a path steps into them. */
function element(schema: Schema): { schema: Schema; step: string } | undefined {
  if (isRecord(schema.items)) return { schema: schema.items, step: '[]' };
  if (isRecord(schema.additionalProperties)) return { schema: schema.additionalProperties, step: '.*' };
  return undefined;
}

function typeName(schema: Schema): string {
  const inner = element(schema);
  if (inner) return `${inner.step === '[]' ? 'list' : 'map'} of ${typeName(inner.schema)}`;
  if (isList(schema.enum)) return schema.enum.map(code).join(', ');
  if (typeof schema.type === 'string') return schema.type;
  return schema['x-kubernetes-int-or-string'] ? 'integer or string' : 'any';
}

function constraints(schema: Schema): string[] {
  const rules = schema['x-kubernetes-validations'];
  const inner = element(schema);
  return [
    ...[...LIMITS]
      .filter(([keyword]) => keyword in schema)
      .map(([keyword, words]) => words.replace('#', String(schema[keyword]))),
    ...(isList(rules) ? rules.filter(isRecord).map(({ message }) => String(message)) : []),
    ...(inner ? constraints(inner.schema) : []),
  ];
}

function rows(path: string, schema: Schema): string[] {
  const inner = element(schema);
  if (inner) return rows(path + inner.step, inner.schema);
  return Object.entries(isRecord(schema.properties) ? schema.properties : {}).flatMap(([name, field]) => {
    if (!isRecord(field)) return [];
    const required = isList(schema.required) && schema.required.includes(name);
    const cells = [
      code(`${path}.${name}`),
      typeName(field),
      'default' in field ? code(field.default) : required ? 'required' : '',
      typeof field.description === 'string' ? field.description : '',
      constraints(field).join('; '),
    ];
    return [
      `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`,
      ...rows(`${path}.${name}`, field),
    ];
  });
}

function section(name: string, schema: unknown): string[] {
  if (!isRecord(schema) || isEmptyObject(schema)) return [];
  return [
    `## ${name}`,
    '',
    ...constraints(schema).map((rule) => `Rule: ${rule}.\n`),
    '| Field | Type | Default | Meaning | Rules |',
    '|---|---|---|---|---|',
    ...rows(name, schema),
    '',
  ];
}

/** The kind's reference page, in Markdown. */
export function toReference({ definition }: Resource): string {
  const { kind, group, versions, shortNames, description, spec, status, rules = [] } = definition;
  return [
    `# ${kind}`,
    '',
    description,
    '',
    `Namespaced, in ${versions.map((version) => code(`${group}/${version}`)).join(' and ')}.${shortNames.length > 0 ? ` Short names: ${shortNames.map(code).join(', ')}.` : ''}`,
    '',
    ...rules.map(({ message }) => `Rule: ${message}.\n`),
    ...section('spec', spec),
    ...section('status', status),
  ].join('\n');
}
