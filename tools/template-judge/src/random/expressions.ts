import type { Random } from '@plinth/lab/random';
import { anyFormat, floatFormat } from './formats';
import { PIECES, SORTS } from './grammar';

/** What may stand for a value of a sort: a variable, or the dot. */
export interface Binding {
  readonly name: string;
  readonly sort: string;
}

/** Sorts whose wrong use can only fail. A wrong count or format could run into our limits instead. */
const MISUSABLE = ['text', 'bool', 'list', 'dict'];

function literal(random: Random, text: string): string {
  return !text.includes('`') && random.oneIn(4) ? `\`${text}\`` : JSON.stringify(text);
}

/** A pipeline that gives a value of `sort`, or now and then of a wrong one. */
export function pipeline(random: Random, sort: string, bindings: readonly Binding[], depth: number): string {
  if (sort === 'format') return literal(random, anyFormat(random));
  if (sort === 'floatFormat') return literal(random, floatFormat(random));
  const pieces = PIECES.get(sort);
  if (pieces) {
    const chosen = random.several(0, sort === 'words' ? 9 : 4, () => random.pick(pieces));
    // Two groups of one name are a listed difference.
    return literal(random, (sort === 'pattern' ? [...new Set(chosen)] : chosen).join(''));
  }

  const bound = bindings.filter((binding) => binding.sort === sort);
  if (bound.length > 0 && random.oneIn(3)) return random.pick(bound).name;
  const { leaves, forms } = SORTS.get(
    MISUSABLE.includes(sort) && random.oneIn(60) ? random.pick(['key', 'small', 'stringMap']) : sort,
  ) ?? { leaves: [], forms: [] };
  const aliases = forms.filter((form) => /^<\w+>$/.test(form));
  const choices = depth > 0 ? forms : aliases;
  if (choices.length === 0 || random.oneIn(sort === 'any' ? 12 : 5)) return random.pick(leaves);

  const form = random.pick(choices);
  if (aliases.includes(form)) return pipeline(random, form.slice(1, -1), bindings, depth);
  const inner = (innerSort: string) => pipeline(random, innerSort, bindings, depth - 1);
  const operand = (innerSort: string) => {
    const text = inner(innerSort);
    return /^[^ ]*$|^"[^"]*"$/.test(text) ? text : `(${text})`;
  };
  const fill = (text: string) =>
    text.replace(/<(\w+)(\*?)>/g, (_, innerSort: string, many: string) =>
      many ? random.several(0, 3, () => operand(innerSort)).join(' ') : operand(innerSort),
    );
  const [, start, lastSort] = /^(.*) <(\w+)>$/.exec(form) ?? [];
  return start && lastSort && random.oneIn(3) ? `${inner(lastSort)} | ${fill(start)}` : fill(form);
}
