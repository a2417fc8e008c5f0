import { isList, isRecord } from '@plinth/api-kubernetes';
import type { Static, TArray, TObject, TOptional, TProperties, TSchema } from 'typebox';

/** A field that the API server, and `withDefaults`, give `value` where it is absent. */
export const defaulted = <Field extends TSchema>(value: NoInfer<Static<Field>>, field: Field) =>
  Object.assign(field, { default: value });

type MayBeAbsent<Field> = Field extends { default: unknown } ? false : Field extends TOptional ? true : false;

type FilledProperties<P extends TProperties> = {
  [Key in keyof P as MayBeAbsent<P[Key]> extends true ? never : Key]: Filled<P[Key]>;
} & {
  [Key in keyof P as MayBeAbsent<P[Key]> extends true ? Key : never]?: Filled<P[Key]>;
};

/** The type of a schema's values once each field with a default is present. */
export type Filled<Schema extends TSchema> =
  Schema extends TArray<infer Item>
    ? Filled<Item>[]
    : Schema extends TObject<infer P>
      ? FilledProperties<P>
      : Static<Schema>;

/**
 * A copy of `value` with the schema's defaults. The API server leaves out those that a predecessor's CRD lacks, and
 * does not replace the empty strings that the Go originals write for fields that are not set.
 */
export function withDefaults<Schema extends TSchema>(schema: Schema, value: Static<Schema>): Filled<Schema>;
export function withDefaults(schema: TSchema, value: unknown): unknown {
  return fill(schema, value);
}

function fill(schema: unknown, value: unknown): unknown {
  if (!isRecord(schema)) return value;
  const given = value === undefined || value === '' ? (schema.default ?? value) : value;
  if (isList(given)) return given.map((item) => fill(schema.items, item));
  if (!isRecord(given) || !isRecord(schema.properties)) return given;
  const fields = Object.entries(schema.properties).map(
    ([name, field]) => [name, fill(field, given[name])] as const,
  );
  return { ...given, ...Object.fromEntries(fields.filter(([, filled]) => filled !== undefined)) };
}
