import { checkName, deeper } from '../budget';
import { at, fail } from '../errors';
import { findFunction } from '../functions/table';
import type { Bytes } from '../text/bytes';
import { readChar, readNumber, readString } from './literals';
import type { Names } from './names';
import type { Action, Token } from './scan';
import type { Command, Operand, Pipeline, Term } from './tree';

const KEYWORDS = new Set([
  'block',
  'break',
  'continue',
  'define',
  'else',
  'end',
  'if',
  'range',
  'template',
  'with',
]);

const isLiteral = ({ term, fields }: Operand): boolean =>
  ['constant', 'numeral', 'nil'].includes(term.type) || (term.type === 'dot' && fields.length === 0);

/** Reads what stands between one pair of braces, from left to right. */
export class ActionReader {
  #position = 0;

  constructor(
    private readonly action: Action,
    private readonly variables: Names<unknown>,
  ) {}

  get offset(): number {
    return this.#peek()?.offset ?? this.action.closesAt;
  }

  get isDone(): boolean {
    return this.#peek() === undefined;
  }

  /** Takes the next token if it is one of these keywords or symbols. */
  take<const Text extends string>(...texts: Text[]): Text | undefined {
    const found = texts.find((text) => text === this.#peek()?.text);
    if (found) this.#position++;
    return found;
  }

  finish(): void {
    if (!this.isDone) this.#unexpected();
  }

  templateName(): Bytes {
    const token = this.#peek();
    if (token?.type !== 'string') fail("expected a template's name in quotes", this.offset);
    this.#position++;
    const name = readString(token);
    checkName(name, token.offset);
    return name;
  }

  /** The rest of the action. Only `range` may set two variables. */
  pipeline(maxTargets: 1 | 2 = 1): Pipeline {
    const pipeline = this.#pipeline(maxTargets, 0);
    this.finish();
    return pipeline;
  }

  #peek(ahead = 0): Token | undefined {
    return this.action.tokens[this.#position + ahead];
  }

  #unexpected(): never {
    return fail(`unexpected ${this.#peek()?.text ?? '}}'}`, this.offset);
  }

  #atEndOfPipeline(): boolean {
    return this.isDone || this.#peek()?.text === ')';
  }

  #pipeline(maxTargets: number, depth: number): Pipeline {
    const { offset } = this;
    const { targets, assigns } = this.#targets(maxTargets);
    const commands: Command[] = [];
    while (!this.#atEndOfPipeline()) {
      const command = this.#command(depth);
      if (commands.length > 0 && isLiteral(command.head))
        fail('a value can be piped only into a function', command.head.offset);
      commands.push(command);
      this.take('|');
    }
    if (commands.length === 0) fail('a value is missing here', this.offset);
    return { offset, targets, assigns, commands };
  }

  #targets(max: number): Pick<Pipeline, 'targets' | 'assigns'> {
    const targets: Bytes[] = [];
    for (;;) {
      const variable = this.#peek();
      const operator = this.#peek(1)?.text ?? '';
      if (variable?.type !== 'variable' || ![':=', '=', ','].includes(operator))
        return { targets, assigns: false };
      this.#position += 2;
      targets.push(variable.text);
      // Go lets `=` name an unknown variable, and fails only if that action runs.
      this.variables.declare(variable.text, undefined);
      if (operator !== ',') return { targets, assigns: operator === '=' };
      if (targets.length === max) fail('too many variables are set here', variable.offset);
      if (this.#peek()?.type !== 'variable') this.#unexpected();
    }
  }

  #command(depth: number): Command {
    const head = this.#operand(depth);
    const args: Operand[] = [];
    while (!this.#atEndOfPipeline() && this.#peek()?.text !== '|') {
      if (!this.#peek()?.spaced) this.#unexpected();
      args.push(this.#operand(depth));
    }
    return { head, args };
  }

  #operand(depth: number): Operand {
    const { offset } = this;
    const startsAtDot = this.#peek()?.type === 'field';
    const term: Term = startsAtDot ? { type: 'dot' } : this.#term(depth);
    const fields: Bytes[] = [];
    if (!startsAtDot && isLiteral({ offset, term, fields })) return { offset, term, fields };
    for (let next = this.#peek(); next?.type === 'field'; next = this.#peek()) {
      if (next.spaced && next.offset !== offset) break;
      fields.push(next.text.slice(1));
      this.#position++;
    }
    return { offset, term, fields };
  }

  #term(depth: number): Term {
    const token = this.#peek();
    if (!token || KEYWORDS.has(token.text)) return this.#unexpected();
    if (this.take('.')) return { type: 'dot' };
    if (this.take('nil')) return { type: 'nil' };
    if (this.take('true', 'false')) return { type: 'constant', value: token.text === 'true' };
    if (this.take('(')) {
      const pipeline = this.#pipeline(
        1,
        at(token.offset, () => deeper(depth, 'parentheses')),
      );
      if (!this.take(')')) fail('this ( is never closed', token.offset);
      return { type: 'group', pipeline };
    }
    const term = this.#word(token);
    this.#position++;
    return term;
  }

  #word(token: Token): Term {
    const { text: name, offset } = token;
    switch (token.type) {
      case 'string':
        return { type: 'constant', value: readString(token) };
      case 'char':
        return { type: 'numeral', ...readChar(token) };
      case 'number':
        return { type: 'numeral', ...readNumber(token) };
      case 'variable':
        return this.variables.find(name)
          ? { type: 'variable', name }
          : fail(`${name} is not declared`, offset);
      case 'word':
        return { type: 'function', name, func: at(offset, () => findFunction(name)) };
      case 'field':
      case 'symbol':
        return this.#unexpected();
    }
  }
}
