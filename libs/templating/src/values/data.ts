// Builds a template's data. What is absent becomes Go's zero value, as when Go decodes JSON.
import { bytesOf } from '../text/bytes';
import { type Dict, dict, type Field, type Int, int as intOf, type List, list, nilList } from './value';
import type { Pointer, Struct, Value } from './value';

export const string = (text = ''): Value => bytesOf(text);

export const bool = (value = false): Value => value;

export const int = (value = 0): Int => intOf(value);

/** `of` names the Go type of the items. */
export const slice = (of: string, items: readonly Value[] | undefined): List =>
  items ? list([...items], of) : nilList(of);

export const strings = (texts: readonly string[] | undefined): List => slice('string', texts?.map(string));

export const stringMap = (record: Readonly<Record<string, string>> | undefined): Dict => ({
  ...dict(
    Object.entries(record ?? {}).map(([key, text]) => [bytesOf(key), string(text)]),
    'string',
  ),
  nil: record === undefined,
});

/** A `map[string]interface {}`. */
export const anyMap = (record: Readonly<Record<string, Value>>): Dict =>
  dict(Object.entries(record).map(([key, value]) => [bytesOf(key), value]));

export const struct = (type: string, fields: readonly Field[]): Struct => ({ kind: 'struct', type, fields });

export const pointer = (of: string, target: Struct | undefined): Pointer => ({ kind: 'ptr', of, target });

export const field = (name: string, value: Value, json?: string): Field => ({ name, value, json });

/** As in Go, the field is named after the type. */
export const embedded = (value: Struct): Field => ({
  name: value.type.slice(value.type.lastIndexOf('.') + 1),
  value,
  embedded: true,
});

export const hidden = (visible: Field): Field => ({ ...visible, hidden: true });
