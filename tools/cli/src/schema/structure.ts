// A CRD's schema as the API server applies it: nulls are dropped, defaults are filled in, and unknown fields are refused.
import { isList, isRecord, jsonEqual, own } from '@plinth/api-kubernetes';
import { listAt, parsePath, type Path, recordAt, textAt, valueAt } from '../paths';
import { suggestion } from '../suggest';
import { holds, matches } from './cel';

export interface Fault {
  readonly path: Path;
  readonly message: string;
}

export const UNKNOWN_FIELD = 'there is no such field';

const TYPES = new Map<unknown, { name: string; is: (value: unknown) => boolean }>([
  ['string', { name: 'text', is: (value) => typeof value === 'string' }],
  ['integer', { name: 'a whole number', is: Number.isInteger }],
  ['boolean', { name: 'true or false', is: (value) => typeof value === 'boolean' }],
  ['array', { name: 'a list', is: isList }],
  ['object', { name: 'a map', is: isRecord }],
]);

const INT_OR_STRING = {
  name: 'text or a whole number',
  is: (value: unknown) => typeof value === 'string' || Number.isInteger(value),
};

/** Names the value's type and never the value, which may be a password. */
function typeProblem(schema: unknown, value: unknown): string | undefined {
  const type = valueAt(schema, 'x-kubernetes-int-or-string')
    ? INT_OR_STRING
    : TYPES.get(valueAt(schema, 'type'));
  if (!type || type.is(value)) return undefined;
  const found =
    value === null ? 'empty' : ([...TYPES.values()].find(({ is }) => is(value))?.name ?? 'a number');
  const needsQuotes = type.name === 'text' && ['boolean', 'number'].includes(typeof value);
  return `must be ${type.name}, and YAML reads it as ${found}${needsQuotes ? '; put it in quotes' : ''}`;
}

function valueProblems(schema: unknown, value: unknown): string[] {
  const choices = listAt(schema, 'enum').map(String);
  const pattern = textAt(schema, 'pattern');
  const [size, least, most, unit] =
    typeof value === 'number'
      ? [value, 'minimum', 'maximum', '']
      : typeof value === 'string'
        ? [Array.from(value).length, 'minLength', 'maxLength', ' characters long']
        : isList(value)
          ? [value.length, 'minItems', 'maxItems', ' entries long']
          : [Object.keys(recordAt(value)).length, 'minProperties', 'maxProperties', ' entries long'];
  const widest = valueAt(schema, 'format') === 'int32' ? 2 ** 31 : 2 ** 63;
  const min = Number(valueAt(schema, least) ?? -widest);
  const max = Number(valueAt(schema, most) ?? widest - 1);
  const text = typeof value === 'string' ? value : undefined;
  return [
    size < min && `must be at least ${min}${unit}`,
    size > max && `must be at most ${max}${unit}`,
    text !== undefined &&
      choices.length > 0 &&
      !choices.includes(text) &&
      `must be one of ${choices.filter(Boolean).join(', ')}${suggestion(text, choices)}`,
    text !== undefined && pattern !== undefined && !matches(pattern, text) && `must match ${pattern}`,
  ].filter((problem) => problem !== false);
}

/** The value as it would be stored. `old` is the stored one, for the rules about changes. Faults are added to `faults`. */
export function conform(schema: unknown, given: unknown, old: unknown, path: Path, faults: Fault[]): unknown {
  const wrongType = typeProblem(schema, given);
  if (wrongType) {
    faults.push({ path, message: wrongType });
    return given;
  }
  const earlier = faults.length;
  const value = isRecord(given)
    ? conformFields(schema, given, old, path, faults)
    : isList(given)
      ? given.map((item, index) =>
          conform(valueAt(schema, 'items'), item, undefined, [...path, index], faults),
        )
      : given;
  faults.push(...valueProblems(schema, value).map((message) => ({ path, message })));
  // Rules are skipped on a malformed value, as they would only repeat that fault.
  // The API server also spares a value that has not changed.
  if (faults.length > earlier || jsonEqual(value, old)) return value;
  for (const rule of listAt(schema, 'x-kubernetes-validations')) {
    if (holds(textAt(rule, 'rule') ?? '', value, old)) continue;
    faults.push({
      path: [...path, ...parsePath(textAt(rule, 'fieldPath') ?? '')],
      message: textAt(rule, 'message') ?? '',
    });
  }
  return value;
}

function conformFields(
  schema: unknown,
  given: Record<string, unknown>,
  old: unknown,
  path: Path,
  faults: Fault[],
): object {
  const properties = recordAt(schema, 'properties');
  const rest = valueAt(schema, 'additionalProperties');
  if (valueAt(schema, 'type') === undefined) return given;
  const fields = new Map<string, unknown>();
  for (const name of new Set([...Object.keys(given), ...Object.keys(properties)])) {
    const field = own(properties, name) ?? rest;
    const value = own(given, name) ?? valueAt(field, 'default');
    if (field === undefined && !valueAt(schema, 'x-kubernetes-preserve-unknown-fields'))
      faults.push({
        path: [...path, name],
        message: `${UNKNOWN_FIELD}${suggestion(name, Object.keys(properties))}`,
      });
    else if (value !== undefined)
      fields.set(name, conform(field, value, valueAt(old, name), [...path, name], faults));
    else if (listAt(schema, 'required').includes(name))
      faults.push({ path: [...path, name], message: 'is required' });
  }
  return Object.fromEntries(fields);
}
