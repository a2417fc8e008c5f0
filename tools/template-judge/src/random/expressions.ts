import type { Dice } from '@plinth/dice';
import { anyFormat, floatFormat } from './formats';
import { PIECES, SORTS } from './grammar';

/** What may stand for a value of a sort: a variable, or the dot. */
export interface Binding {
  readonly name: string;
  readonly sort: string;
}

/** Sorts whose wrong use can only fail. A wrong count or format could run into our limits instead. */
const MISUSABLE = ['text', 'bool', 'list', 'dict'];

function literal(dice: Dice, text: string): string {
  return !text.includes('`') && dice.oneIn(4) ? `\`${text}\`` : JSON.stringify(text);
}

/** A pipeline that gives a value of `sort`, or now and then of a wrong one. */
export function pipeline(dice: Dice, sort: string, bindings: readonly Binding[], depth: number): string {
  if (sort === 'format') return literal(dice, anyFormat(dice));
  if (sort === 'floatFormat') return literal(dice, floatFormat(dice));
  const pieces = PIECES.get(sort);
  if (pieces) {
    const chosen = dice.several(0, sort === 'words' ? 9 : 4, () => dice.pick(pieces));
    // Two groups of one name are a listed difference.
    return literal(dice, (sort === 'pattern' ? [...new Set(chosen)] : chosen).join(''));
  }

  const bound = bindings.filter((binding) => binding.sort === sort);
  if (bound.length > 0 && dice.oneIn(3)) return dice.pick(bound).name;
  const { leaves, forms } = SORTS.get(
    MISUSABLE.includes(sort) && dice.oneIn(60) ? dice.pick(['key', 'small', 'stringMap']) : sort,
  ) ?? { leaves: [], forms: [] };
  const aliases = forms.filter((form) => /^<\w+>$/.test(form));
  const choices = depth > 0 ? forms : aliases;
  if (choices.length === 0 || dice.oneIn(sort === 'any' ? 12 : 5)) return dice.pick(leaves);

  const form = dice.pick(choices);
  if (aliases.includes(form)) return pipeline(dice, form.slice(1, -1), bindings, depth);
  const inner = (innerSort: string) => pipeline(dice, innerSort, bindings, depth - 1);
  const operand = (innerSort: string) => {
    const text = inner(innerSort);
    return /^[^ ]*$|^"[^"]*"$/.test(text) ? text : `(${text})`;
  };
  const fill = (text: string) =>
    text.replace(/<(\w+)(\*?)>/g, (_, innerSort: string, many: string) =>
      many ? dice.several(0, 3, () => operand(innerSort)).join(' ') : operand(innerSort),
    );
  const [, start, lastSort] = /^(.*) <(\w+)>$/.exec(form) ?? [];
  return start && lastSort && dice.oneIn(3) ? `${inner(lastSort)} | ${fill(start)}` : fill(form);
}
