import type { Dice } from '@plinth/dice';
import { type Binding, pipeline } from './expressions';

export interface Place {
  readonly bindings: readonly Binding[];
  /** How many more blocks may open. */
  readonly depth: number;
  /** How deep calls may go. With none, a template uses no function that takes a count or a format. */
  readonly callDepth: number;
  readonly inLoop: boolean;
  readonly templates: readonly string[];
}

const TEXTS = ['a', ' ', '\n', '  x: ', '\n\t- ', 'é ', '}}', '{', ' -', '\r\n'];
const VARIABLE_SORTS = ['text', 'int', 'bool', 'list', 'dict', 'any'];

export const action = (dice: Dice, content: string): string =>
  dice.pick(['{{', '{{ ', '{{ ', '{{- ', '{{\n']) +
  content +
  dice.pick(['}}', ' }}', ' }}', ' -}}', '\t -}}']);

const bind = (place: Place, ...added: Binding[]): Place => ({
  ...place,
  bindings: [...place.bindings.filter(({ name }) => !added.some((other) => other.name === name)), ...added],
});

export function body(dice: Dice, outer: Place): string {
  let place = { ...outer, depth: outer.depth - 1 };
  const value = (sort: string) => pipeline(dice, sort, place.bindings, place.callDepth);
  const statement = (): string => {
    const variables = place.bindings.filter(({ name }) => name !== '.');
    const roll = dice.below(place.depth >= 0 ? 16 : 12);
    if (roll < 2) return dice.pick(TEXTS);
    if (roll < 4) {
      const binding = { name: dice.pick(['$a', '$b', '$_', '$é1']), sort: dice.pick(VARIABLE_SORTS) };
      const declaration = action(dice, `${binding.name} := ${value(binding.sort)}`);
      place = bind(place, binding);
      return declaration;
    }
    if (roll === 4 && variables.length > 0) {
      const { name, sort } = dice.pick(variables);
      return action(dice, `${name} = ${value(sort)}`);
    }
    if (roll === 5 && place.inLoop)
      return (
        action(dice, `if ${value('bool')}`) +
        action(dice, dice.pick(['break', 'continue'])) +
        action(dice, 'end')
      );
    if (roll === 6 && place.templates.length > 0)
      return action(dice, `template "${dice.pick(place.templates)}"${dice.oneIn(6) ? '' : ' $'}`);
    if (roll === 7 && dice.oneIn(3))
      return `${dice.pick(['{{', '{{- '])}/* a }} note */${dice.pick(['}}', ' -}}'])}`;
    if (roll < 12)
      return action(dice, value(dice.pick(['text', 'text', 'any', 'any', 'bool', 'list', 'number'])));
    return roll < 14 ? choice(dice, place) : loop(dice, place);
  };
  return dice.several(1, 3, statement).join('');
}

const ending = (dice: Dice, place: Place): string =>
  (dice.oneIn(2) ? action(dice, 'else') + body(dice, place) : '') + action(dice, 'end');

function choice(dice: Dice, place: Place): string {
  const keyword = dice.pick(['if', 'with']);
  const branch = () => {
    const sort = dice.pick(VARIABLE_SORTS);
    const inner = keyword === 'with' ? bind(place, { name: '.', sort }) : place;
    const condition = pipeline(dice, sort, place.bindings, place.callDepth);
    return dice.oneIn(4)
      ? { head: `${keyword} $c := ${condition}`, text: body(dice, bind(inner, { name: '$c', sort: 'any' })) }
      : { head: `${keyword} ${condition}`, text: body(dice, inner) };
  };
  const branches = dice.several(1, 2, branch);
  return (
    branches.map(({ head, text }, index) => action(dice, index > 0 ? `else ${head}` : head) + text).join('') +
    ending(dice, place)
  );
}

function loop(dice: Dice, place: Place): string {
  const collection = pipeline(
    dice,
    dice.pick(['list', 'list', 'dict', 'stringMap', 'small']),
    place.bindings,
    place.callDepth,
  );
  const names = dice.pick([[], ['$v'], ['$k', '$v']]);
  const inner = bind(place, ...['.', ...names].map((name) => ({ name, sort: 'any' })));
  const head = `range ${names.length > 0 ? `${names.join(', ')} := ` : ''}${collection}`;
  return action(dice, head) + body(dice, { ...inner, inLoop: true }) + ending(dice, place);
}
