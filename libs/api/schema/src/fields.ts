import { jsonEqual } from '@plinth/api-kubernetes';
import * as Type from 'typebox';
import type { Static, TObject, TProperties, TSchema, TSchemaOptions, TUnsafe } from 'typebox';

// TypeBox, limited to the forms that the API server accepts in a CRD. Every field takes a description.

export type { Static, TProperties, TSchema };

/** A CEL rule that the API server enforces. */
export interface Rule {
  readonly rule: string;
  readonly message: string;
  readonly fieldPath?: string;
  /** The rule also holds for a new object, where `oldSelf` has no value. */
  readonly optionalOldSelf?: boolean;
}

/** A rule that spares an object which was stored with the fault, so that it can still be edited. */
export const unlessStored = (holds: (self: string) => string, message: string): Rule => ({
  rule: `(${holds('self')}) || (oldSelf.hasValue() && !(${holds('oldSelf.value()')}))`,
  message,
  optionalOldSelf: true,
});

type Options = TSchemaOptions & { readonly rules?: readonly Rule[] };

const keywords = (description: string, { rules, ...options }: Options): TSchemaOptions => ({
  ...(description && { description }),
  ...options,
  ...(rules && { 'x-kubernetes-validations': rules }),
});

export const text = (description: string, options: Options = {}) =>
  Type.String(keywords(description, options));

export const integer = (description: string, options: Options = {}) =>
  Type.Integer(keywords(description, options));

export const flag = (description: string, options: Options = {}) =>
  Type.Boolean(keywords(description, options));

export const choice = <const Value extends string>(
  description: string,
  values: readonly Value[],
  options: Options = {},
) => Type.Unsafe<Value>({ type: 'string', enum: values, ...keywords(description, options) });

export const intOrString = (description: string) =>
  Type.Unsafe<number | string>(keywords(description, { 'x-kubernetes-int-or-string': true }));

/** For a field whose type differs between generations. Whoever reads it has to check it. */
export const anything = (description: string) =>
  Type.Unsafe<unknown>(keywords(description, { 'x-kubernetes-preserve-unknown-fields': true }));

/** Whether an object's schema has no fields, as the status of a kind that reports nothing. */
export const isEmptyObject = (schema: object): boolean =>
  'properties' in schema &&
  jsonEqual(schema.properties, {}) &&
  !('x-kubernetes-preserve-unknown-fields' in schema);

export const list = <Item extends TSchema>(description: string, item: Item, options: Options = {}) =>
  Type.Array(item, keywords(description, options));

export const textList = (description: string, options: Options = {}) => list(description, text(''), options);

export const map = <Value extends TSchema>(
  description: string,
  value: Value,
  options: Options = {},
): TUnsafe<Record<string, Static<Value>>> =>
  Type.Unsafe({ type: 'object', additionalProperties: value, ...keywords(description, options) });

export const textMap = (description: string, options: Options = {}) => map(description, text(''), options);

export const object = <Properties extends TProperties>(
  description: string,
  properties: Properties,
  options: Options = {},
): TObject<Properties> => Type.Object(properties, keywords(description, options));

/** An object that keeps the fields that it does not declare. */
export const openObject = <Properties extends TProperties>(
  description: string,
  properties: Properties,
  options: Options = {},
): TUnsafe<Static<TObject<Properties>> & Record<string, unknown>> =>
  Type.Unsafe(object(description, properties, { ...options, 'x-kubernetes-preserve-unknown-fields': true }));

export const optional = <Field extends TSchema>(field: Field) => Type.Optional(field);

/** An object whose fields are all optional. */
export const optionals = <Properties extends TProperties>(
  description: string,
  properties: Properties,
  options: Options = {},
) => Type.Partial(Type.Object(properties), keywords(description, options));

/** For a large map with one writer: `managedFields` then holds one entry for it instead of one per value. */
export const atomic = { 'x-kubernetes-map-type': 'atomic' };

export const unchanging = (field: string): Rule => ({
  rule: 'self == oldSelf',
  message: `${field} cannot be changed`,
});

/**
 * CEL for `a == b`. The API server prices a comparison of computed strings as if they were megabytes long, and
 * refuses the CRD. It prices one of lists by their length.
 */
export const sameValue = (a: string, b: string): string => `[${a}] == [${b}]`;

/** Makes each of `properties` optional, to be spread into an object beside its required fields. */
export const optionalFields = <Properties extends TProperties>(properties: Properties) =>
  optionals('', properties).properties;
