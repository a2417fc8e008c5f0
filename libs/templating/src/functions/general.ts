// Functions of values of any type.
import { type Budget, inside } from '../budget';
import { fail } from '../errors';
import { toJson } from '../format/json';
import { deepEqual } from '../values/compare';
import { is, isTrue, kindOf, type Struct, typeOf, type Value } from '../values/value';
import { type Functions, takes } from './signature';

function deepCopy(value: Value, budget: Budget, depth: number): Value {
  budget.spend(2);
  const copy = (item: Value) => deepCopy(item, budget, inside(depth));
  const copyStruct = (struct: Struct): Struct => ({
    ...struct,
    fields: struct.fields.map((field) => ({ ...field, value: copy(field.value) })),
  });
  if (is('slice', value)) return { ...value, items: value.items.map(copy) };
  if (is('map', value))
    return { ...value, entries: new Map([...value.entries].map(([key, item]) => [key, copy(item)])) };
  if (is('ptr', value)) return { ...value, target: value.target && copyStruct(value.target) };
  return is('struct', value) ? copyStruct(value) : value;
}

export const general: Functions = {
  default: takes.any.anyMore.gives((fallback, [given]) => (isTrue(given) ? given : fallback)),
  empty: takes.any.gives((value) => !isTrue(value)),
  coalesce: takes.anyMore.gives((values) => values.find(isTrue) ?? null),
  ternary: takes.any.any.bool.gives((ifTrue, ifFalse, condition) => (condition ? ifTrue : ifFalse)),
  fail: takes.text.gives((message) => fail(message)),

  toJson: takes.any.gives((value, budget) => toJson(value, '', budget) ?? ''),
  toPrettyJson: takes.any.gives((value, budget) => toJson(value, '  ', budget) ?? ''),

  deepCopy: takes.any.gives((value, budget) =>
    value === null ? fail('cannot copy nil') : deepCopy(value, budget, 0),
  ),
  deepEqual: takes.any.any.gives((a, b, budget) => deepEqual(a, b, budget)),
  typeOf: takes.any.gives(typeOf),
  typeIs: takes.text.any.gives((type, value) => typeOf(value) === type),
  typeIsLike: takes.text.any.gives((type, value) => [type, `*${type}`].includes(typeOf(value))),
  kindOf: takes.any.gives(kindOf),
  kindIs: takes.text.any.gives((kind, value) => kindOf(value) === kind),
};
