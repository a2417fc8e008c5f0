import type { Budget } from '../budget';
import { type Bytes, bytesOf, runesOf, textOf } from '../text/bytes';
import { is, isNothing, typeOf, type Value } from '../values/value';
import type { Directive } from './directive';
import { format, show } from './print';

/** Go takes a larger width or precision for a mistake. */
const MAX_SIZE = 1_000_000;

/** `fmt.Sprintf`. Like Go, it reports a bad format in its result, as `%!d(MISSING)`, and does not fail. */
export function sprintf(template: Bytes, values: readonly Value[], budget: Budget): Bytes {
  const args = new Arguments(values);
  let output = '';
  for (let offset = 0; offset < template.length;) {
    const found = template.indexOf('%', offset);
    if (found < 0) {
      output += template.slice(offset);
      break;
    }
    budget.spend(4);
    const reader = new DirectiveReader(template, found + 1, args, budget);
    output += template.slice(offset, found) + reader.expand();
    offset = reader.offset;
  }
  const extra = args
    .unused()
    .map((value) => (isNothing(value) ? '<nil>' : `${typeOf(value)}=${show(value, budget)}`));
  return extra.length > 0 ? `${output}%!(EXTRA ${extra.join(', ')})` : output;
}

class Arguments {
  #next = 0;
  #isReordered = false;

  constructor(private readonly values: readonly Value[]) {}

  get isExhausted(): boolean {
    return this.#next >= this.values.length;
  }

  take(): Value {
    return this.isExhausted ? undefined : this.values[this.#next++];
  }

  /** Counts from 1. False if there is no such argument. */
  moveTo(position: number): boolean {
    this.#isReordered = true;
    const exists = position >= 1 && position <= this.values.length;
    if (exists) this.#next = position - 1;
    return exists;
  }

  unused(): readonly Value[] {
    return this.#isReordered ? [] : this.values.slice(this.#next);
  }
}

/** Reads flags, width, precision and verb. An `[n]` before any of the last three picks the argument for it. */
class DirectiveReader {
  #complaints = '';
  #hasBadIndex = false;
  /** An `[n]` has been read, and nothing has used it yet. */
  #hasIndex = false;

  constructor(
    private readonly template: Bytes,
    public offset: number,
    private readonly args: Arguments,
    private readonly budget: Budget,
  ) {}

  expand(): Bytes {
    const flags = this.#take(/[-+# 0]*/y) ?? '';
    this.#index();
    const width = this.#width();
    const precision = this.#precision();
    if (!this.#hasIndex) this.#index();
    const rune = runesOf(this.template.slice(this.offset, this.offset + 4))[0];
    if (rune === undefined) return `${this.#complaints}%!(NOVERB)`;
    this.offset += rune.length;
    return this.#complaints + this.#apply(directiveOf(bytesOf(textOf(rune)), flags, width, precision));
  }

  #apply(directive: Directive): Bytes {
    const { verb } = directive;
    if (verb === '%') return '%';
    if (this.#hasBadIndex) return `%!${verb}(BADINDEX)`;
    return this.args.isExhausted ? `%!${verb}(MISSING)` : format(this.args.take(), directive, this.budget);
  }

  #take(pattern: RegExp): string | undefined {
    pattern.lastIndex = this.offset;
    const text = pattern.exec(this.template)?.[0];
    this.offset += text?.length ?? 0;
    return text;
  }

  #index(): void {
    this.#hasIndex = false;
    if (this.template.charAt(this.offset) !== '[') return;
    this.budget.spend((this.template.length - this.offset) / 64);
    const text = this.#take(/\[(?=[^]{2})[^\]]*\]|\[/y) ?? '';
    this.#hasIndex = /^\[\d+\]$/.test(text);
    if (!this.args.moveTo(this.#hasIndex ? Number(text.slice(1, -1)) : 0)) this.#hasBadIndex = true;
  }

  #width(): number | undefined {
    if (this.#take(/\*/y)) return this.#sizeFromArgument('BADWIDTH', -MAX_SIZE);
    const width = this.#digits();
    if (width !== undefined && this.#hasIndex) this.#hasBadIndex = true;
    return width;
  }

  #precision(): number | undefined {
    if (!this.#take(/\.(?=[^])/y)) return undefined;
    if (this.#hasIndex) this.#hasBadIndex = true;
    this.#index();
    return this.#take(/\*/y) ? this.#sizeFromArgument('BADPREC', 0) : (this.#digits() ?? 0);
  }

  #digits(): number | undefined {
    const digits = this.#take(/\d+/y);
    if (digits === undefined) return undefined;
    if (Number(digits.slice(0, -1)) <= MAX_SIZE) return Number(digits);
    // Go gives up on the rest of the format.
    this.offset = this.template.length;
    return undefined;
  }

  #sizeFromArgument(complaint: string, least: number): number | undefined {
    this.#hasIndex = false;
    const value = this.args.take();
    if (is('int', value) && value.value >= least && value.value <= MAX_SIZE) return Number(value.value);
    this.#complaints += `%!(${complaint})`;
    return undefined;
  }
}

function directiveOf(verb: Bytes, flags: string, width = 0, precision?: number): Directive {
  const plus = flags.includes('+');
  const sharp = flags.includes('#');
  return {
    verb,
    width: Math.abs(width),
    precision,
    minus: flags.includes('-') || width < 0,
    space: flags.includes(' '),
    zero: flags.includes('0'),
    ...(verb === 'v' ? { style: sharp ? 'source' : plus ? 'named' : undefined } : { plus, sharp }),
  };
}
