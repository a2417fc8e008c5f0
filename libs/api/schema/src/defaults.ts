import type { Static, TArray, TObject, TOptional, TProperties, TSchema } from 'typebox';
import { Default } from 'typebox/value';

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

/** A copy of `value` with the schema's defaults. A predecessor's CRD, if still installed, may not have applied them. */
export function withDefaults<Schema extends TSchema>(schema: Schema, value: Static<Schema>): Filled<Schema>;
export function withDefaults(schema: TSchema, value: unknown): unknown {
  return Default(schema, structuredClone(value));
}
