import { type Budget, deeper } from '../budget';
import { at, fail } from '../errors';
import type { Func, Parameter } from '../functions/signature';
import type { Names } from '../syntax/names';
import type { Operand, Pipeline, Term } from '../syntax/tree';
import type { Bytes } from '../text/bytes';
import { int, is, type Struct, typeOf, type Value } from '../values/value';

export interface Scope {
  readonly dot: Value;
  readonly variables: Names<Value>;
  readonly budget: Budget;
  readonly depth: number;
}

/** The result of the command before, as a list: there may be none, and one that there is may be `undefined`. */
type Piped = readonly [] | readonly [Value];

export function evaluate({ offset, targets, assigns, commands }: Pipeline, scope: Scope): Value {
  let piped: Piped = [];
  for (const { head, args } of commands) {
    if (head.term.type === 'nil') fail('nil is not a command', head.offset);
    // A stored nil turns into no value as it leaves a command.
    piped = [operate(head, args, piped, scope) ?? undefined];
  }
  const [value] = piped;
  for (const name of targets) {
    if (assigns) at(offset, () => (variable(name, scope).value = value));
    else scope.variables.declare(name, value);
  }
  return value;
}

export const variable = (name: Bytes, { variables }: Scope): { value: Value } =>
  variables.find(name) ?? fail(`${name} is not declared`);

function operate(
  { offset, term, fields }: Operand,
  args: readonly Operand[],
  piped: Piped,
  scope: Scope,
): Value {
  return at(offset, () => {
    scope.budget.spend(1 + fields.length);
    if (term.type === 'function' && fields.length === 0)
      return call(term.name, term.func, args, piped, scope);
    const last = fields.at(-1);
    const holder = fields.slice(0, -1).reduce(select, valueOf(term, scope));
    if (last !== undefined && holder === undefined) return undefined;
    if (args.length + piped.length > 0) fail('only a function takes arguments');
    return last === undefined ? holder : select(holder, last);
  });
}

function valueOf(term: Term, scope: Scope): Value {
  switch (term.type) {
    case 'constant':
      return term.value;
    case 'numeral':
      return term.untyped ?? fail('this number overflows an int');
    case 'nil':
      return undefined;
    case 'dot':
      return scope.dot;
    case 'variable':
      return variable(term.name, scope).value;
    case 'function':
      return call(term.name, term.func, [], [], scope);
    case 'group':
      return evaluate(term.pipeline, { ...scope, depth: deeper(scope.depth, 'blocks and parentheses') });
  }
}

function select(holder: Value, name: Bytes): Value {
  if (holder === undefined) return undefined;
  if (is('map', holder)) return holder.entries.get(name);
  const struct = is('ptr', holder) ? holder.target : holder;
  if (struct === undefined || struct === null) return fail(`cannot read .${name} of nil`);
  return (
    (is('struct', struct) ? fieldOf(struct, name) : undefined) ??
    fail(`${typeOf(holder)} has no field ${name}`)
  );
}

function fieldOf({ fields }: Struct, name: Bytes): Value {
  const own = fields.find((field) => field.name === name);
  if (own) return own.value;
  for (const { value, embedded } of fields) {
    const promoted = embedded && is('struct', value) ? fieldOf(value, name) : undefined;
    if (promoted !== undefined) return promoted;
  }
  return undefined;
}

function call(name: string, func: Func, args: readonly Operand[], piped: Piped, scope: Scope): Value {
  const { parameters, rest, stopsAt } = func;
  const count = args.length + piped.length;
  if (rest ? count < parameters.length : count !== parameters.length)
    fail(`${name} takes ${rest ? 'at least ' : ''}${parameters.length} argument(s), not ${count}`);

  const values: Value[] = [];
  for (const [index, operand] of args.entries()) {
    const value = argument(operand, parameters[index] ?? rest, scope);
    if (stopsAt?.(value)) return value;
    values.push(value);
  }
  return func.call(name, [...values, ...piped], scope.budget);
}

function argument(operand: Operand, parameter: Parameter<unknown> | undefined, scope: Scope): Value {
  const { term } = operand;
  if (term.type === 'numeral') {
    scope.budget.spend();
    if (parameter?.type === 'float64') return term.asFloat;
    if (parameter?.type === 'int' && term.asInt !== undefined) return int(term.asInt);
  }
  return operate(operand, [], [], scope);
}
