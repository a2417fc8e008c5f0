import type { Func } from '../functions/signature';
import type { Bytes } from '../text/bytes';
import type { Value } from '../values/value';

interface Placed {
  /** In bytes from the start of the source. */
  readonly offset: number;
}

/** Like Go's constants, a numeral takes the type that its place asks for. */
export interface Numeral {
  readonly asInt: bigint | undefined;
  readonly asFloat: number;
  /** Where any type will do. Undefined if it overflows an int. */
  readonly untyped: Value;
}

export type Term =
  | { readonly type: 'constant'; readonly value: boolean | Bytes }
  | ({ readonly type: 'numeral' } & Numeral)
  | { readonly type: 'nil' }
  | { readonly type: 'dot' }
  | { readonly type: 'variable'; readonly name: Bytes }
  | { readonly type: 'function'; readonly name: string; readonly func: Func }
  | { readonly type: 'group'; readonly pipeline: Pipeline };

/** A term and the fields that are selected from it: `$host.Node.Name`. */
export interface Operand extends Placed {
  readonly term: Term;
  readonly fields: readonly Bytes[];
}

export interface Command {
  readonly head: Operand;
  readonly args: readonly Operand[];
}

export interface Pipeline extends Placed {
  readonly targets: readonly Bytes[];
  /** Whether the targets are set with `=`, not declared with `:=`. */
  readonly assigns: boolean;
  readonly commands: readonly Command[];
}

export interface Branch {
  readonly pipeline: Pipeline;
  readonly body: Body;
}

export type Statement = Placed &
  (
    | { readonly type: 'text'; readonly text: Bytes }
    | { readonly type: 'action'; readonly pipeline: Pipeline }
    | { readonly type: 'if' | 'with'; readonly branches: readonly Branch[]; readonly otherwise: Body }
    | ({ readonly type: 'range'; readonly otherwise: Body } & Branch)
    | { readonly type: 'template'; readonly name: Bytes; readonly pipeline: Pipeline | undefined }
    | { readonly type: 'break' | 'continue' }
  );

export type Body = readonly Statement[];

export interface Program {
  readonly main: Body;
  readonly templates: ReadonlyMap<Bytes, Body>;
}
