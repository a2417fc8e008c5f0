import type { Budget } from '../budget';
import { fail, Fault } from '../errors';
import type { Bytes } from '../text/bytes';
import { ANY, type Dict, dict, is, type List, typeOf, type Value } from '../values/value';

export interface Parameter<T> {
  /** The name of the Go type. */
  readonly type: string;
  /** Undefined for a value of another type. Go converts nothing. */
  accept(value: Value): T | undefined;
}

export interface Func {
  readonly parameters: readonly Parameter<unknown>[];
  /** The type of any further arguments. */
  readonly rest?: Parameter<unknown>;
  /** An argument that this picks is the result, and those after it are not evaluated. */
  readonly stopsAt?: (argument: Value) => boolean;
  call(name: string, args: readonly Value[], budget: Budget): Value;
}

export type Functions = Readonly<Record<string, Func>>;

const parameter = <T>(type: string, accept: (value: Value) => T | undefined): Parameter<T> => ({
  type,
  accept,
});

const exactInt = parameter('int', (value) =>
  is('int', value) && value.type === 'int' ? value.value : undefined,
);

const TYPES = {
  any: parameter<Exclude<Value, undefined>>(ANY, (value) => value ?? null),
  text: parameter<Bytes>('string', (value) => (typeof value === 'string' ? value : undefined)),
  bool: parameter('bool', (value) => (typeof value === 'boolean' ? value : undefined)),
  float: parameter('float64', (value) => (typeof value === 'number' ? value : undefined)),
  exactInt,
  int: parameter('int', (value) => {
    const exact = exactInt.accept(value);
    return exact === undefined ? undefined : Number(exact);
  }),
  list: parameter<List>('a list', (value) => (is('slice', value) ? value : undefined)),
  dict: parameter<Dict>(`map[string]${ANY}`, (value) => {
    if (value === undefined) return { ...dict([]), nil: true };
    return is('map', value) && value.of === ANY ? value : undefined;
  }),
};

function read<T>(type: Parameter<T>, value: Value, index: number): T {
  const accepted = type.accept(value);
  if (accepted !== undefined) return accepted;
  return fail(
    `argument ${index + 1} must be ${type.type}, not ${value === undefined ? 'missing' : typeOf(value)}`,
  );
}

const sizeOf = (value: Value): number => (typeof value === 'string' ? value.length : 0);

/** Declares a function's parameters once, for both Go's checks and TypeScript's: `takes.int.text.gives(…)`. */
class Signature<Args extends unknown[]> {
  constructor(
    private readonly parameters: readonly Parameter<unknown>[],
    private readonly readAll: (values: readonly Value[]) => Args,
    private readonly rest?: Parameter<unknown>,
  ) {}

  get any() {
    return this.#one(TYPES.any);
  }
  get text() {
    return this.#one(TYPES.text);
  }
  get bool() {
    return this.#one(TYPES.bool);
  }
  get int() {
    return this.#one(TYPES.int);
  }
  get exactInt() {
    return this.#one(TYPES.exactInt);
  }
  get list() {
    return this.#one(TYPES.list);
  }
  get dict() {
    return this.#one(TYPES.dict);
  }
  get anyMore() {
    return this.#many(TYPES.any);
  }
  get texts() {
    return this.#many(TYPES.text);
  }
  get floats() {
    return this.#many(TYPES.float);
  }
  get lists() {
    return this.#many(TYPES.list);
  }
  get dicts() {
    return this.#many(TYPES.dict);
  }

  /** Reading the strings that go in and come out is paid for here. The body pays for any work beyond that. */
  gives(body: (...args: [...Args, Budget]) => Value): Func {
    const { parameters, rest, readAll } = this;
    return {
      parameters,
      rest,
      call(name, args, budget) {
        try {
          for (const value of args) budget.spendOnBytes(sizeOf(value));
          const result = body(...readAll(args), budget);
          budget.spendOnBytes(sizeOf(result));
          return result;
        } catch (error) {
          throw error instanceof Fault ? new Fault(`${name}: ${error.message}`) : error;
        }
      },
    };
  }

  #one<T>(type: Parameter<T>): Signature<[...Args, T]> {
    const index = this.parameters.length;
    return new Signature([...this.parameters, type], (values) => [
      ...this.readAll(values),
      read(type, values[index], index),
    ]);
  }

  #many<T>(type: Parameter<T>): Signature<[...Args, T[]]> {
    const first = this.parameters.length;
    const readRest = (values: readonly Value[]) =>
      values.slice(first).map((value, index) => read(type, value, first + index));
    return new Signature(this.parameters, (values) => [...this.readAll(values), readRest(values)], type);
  }
}

export const takes = new Signature<[]>([], () => []);
