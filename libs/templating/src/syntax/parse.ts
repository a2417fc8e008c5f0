import { deeper } from '../budget';
import { at, fail } from '../errors';
import { type Bytes, trimRunes } from '../text/bytes';
import { isSpace } from '../text/unicode';
import { ActionReader } from './action-reader';
import { Names } from './names';
import { type Piece, scan } from './scan';
import type { Body, Branch, Program, Statement } from './tree';

/** Where in the source the parser is. */
interface Context {
  readonly variables: Names<unknown>;
  readonly depth: number;
  readonly inLoop: boolean;
}

/** The `else` or `end` that closed a body, with the rest of its action. */
interface Closer {
  readonly keyword: 'else' | 'end';
  readonly offset: number;
  readonly reader: ActionReader;
}

const isBlank = (body: Body): boolean =>
  body.every((statement) => statement.type === 'text' && trimRunes(statement.text, isSpace) === '');

export function parse(name: Bytes, source: Bytes): Program {
  const parser = new Parser(scan(source));
  const { body, closer } = parser.body({ variables: new Names(undefined), depth: 0, inLoop: false });
  if (closer) fail(`this ${closer.keyword} has nothing to close`, closer.offset);
  return { main: parser.define(name, body, 0), templates: parser.templates };
}

class Parser {
  readonly templates = new Map<Bytes, Body>();
  /** The templates that a later definition may still replace. */
  readonly #blank = new Set<Bytes>();

  constructor(private readonly pieces: Iterator<Piece, undefined>) {}

  /** Gives the definition that stands. A blank one neither replaces another nor conflicts with it. */
  define(name: Bytes, body: Body, offset: number): Body {
    const earlier = this.templates.get(name);
    if (earlier && !this.#blank.delete(name))
      return isBlank(body) ? earlier : fail(`template "${name}" is defined twice`, offset);
    if (isBlank(body)) this.#blank.add(name);
    this.templates.set(name, body);
    return body;
  }

  /** Statements up to the next `else` or `end` at this level, or to the end of the source. */
  body(context: Context): { body: Body; closer?: Closer } {
    const body: Statement[] = [];
    for (let piece = this.pieces.next().value; piece; piece = this.pieces.next().value) {
      if (piece.type === 'text') {
        body.push(piece);
        continue;
      }
      const reader = new ActionReader(piece, context.variables);
      const { offset } = reader;
      const keyword = reader.take('else', 'end');
      if (keyword) return { body, closer: { keyword, offset, reader } };
      if (context.depth === 0 && reader.take('define')) {
        const name = reader.templateName();
        reader.finish();
        this.#definition(name, offset, context);
      } else body.push(this.#statement(reader, context));
    }
    return { body };
  }

  #statement(reader: ActionReader, context: Context): Statement {
    const { offset } = reader;
    const type = reader.take('if', 'with', 'range', 'template', 'block', 'break', 'continue');
    switch (type) {
      case 'if':
      case 'with':
        return context.variables.scoped(() => this.#choice(type, offset, reader, context));
      case 'range':
        return context.variables.scoped(() => {
          const pipeline = reader.pipeline(2);
          const { body, closer } = this.#block(offset, { ...context, inLoop: true });
          return { type, offset, pipeline, body, otherwise: this.#otherwise(closer, context) };
        });
      case 'template':
        return {
          type,
          offset,
          name: reader.templateName(),
          pipeline: reader.isDone ? undefined : reader.pipeline(),
        };
      case 'block': {
        const call = { name: reader.templateName(), pipeline: reader.pipeline() };
        this.#definition(call.name, offset, context);
        return { type: 'template', offset, ...call };
      }
      case 'break':
      case 'continue':
        reader.finish();
        return context.inLoop ? { type, offset } : fail(`${type} is allowed only inside range`, offset);
      case undefined:
        return { type: 'action', offset, pipeline: reader.pipeline() };
    }
  }

  /** An `if` with all its `else if`s, or a `with` with its `else with`s. */
  #choice(type: 'if' | 'with', offset: number, first: ActionReader, context: Context): Statement {
    const branches: Branch[] = [];
    for (let reader = first; ;) {
      const pipeline = reader.pipeline();
      const { body, closer } = this.#block(offset, context);
      branches.push({ pipeline, body });
      if (closer.keyword === 'end' || !closer.reader.take(type))
        return { type, offset, branches, otherwise: this.#otherwise(closer, context) };
      reader = closer.reader;
    }
  }

  #otherwise({ keyword, offset, reader }: Closer, context: Context): Body {
    reader.finish();
    return keyword === 'end' ? [] : this.#lastBlock(offset, context);
  }

  #definition(name: Bytes, offset: number, { depth }: Context): void {
    this.define(
      name,
      this.#lastBlock(offset, { variables: new Names(undefined), depth, inLoop: false }),
      offset,
    );
  }

  #lastBlock(offset: number, context: Context): Body {
    const { body, closer } = this.#block(offset, context);
    if (closer.keyword === 'else') fail('expected end, not else', closer.offset);
    closer.reader.finish();
    return body;
  }

  #block(offset: number, context: Context): { body: Body; closer: Closer } {
    const { body, closer } = this.body({
      ...context,
      depth: at(offset, () => deeper(context.depth, 'blocks')),
    });
    return { body, closer: closer ?? fail('this block is never closed with {{ end }}', offset) };
  }
}
