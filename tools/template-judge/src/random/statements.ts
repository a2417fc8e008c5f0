import type { Random } from '@plinth/lab/random';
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

export const action = (random: Random, content: string): string =>
  random.pick(['{{', '{{ ', '{{ ', '{{- ', '{{\n']) +
  content +
  random.pick(['}}', ' }}', ' }}', ' -}}', '\t -}}']);

const bind = (place: Place, ...added: Binding[]): Place => ({
  ...place,
  bindings: [...place.bindings.filter(({ name }) => !added.some((other) => other.name === name)), ...added],
});

export function body(random: Random, outer: Place): string {
  let place = { ...outer, depth: outer.depth - 1 };
  const value = (sort: string) => pipeline(random, sort, place.bindings, place.callDepth);
  const statement = (): string => {
    const variables = place.bindings.filter(({ name }) => name !== '.');
    const roll = random.below(place.depth >= 0 ? 16 : 12);
    if (roll < 2) return random.pick(TEXTS);
    if (roll < 4) {
      const binding = { name: random.pick(['$a', '$b', '$_', '$é1']), sort: random.pick(VARIABLE_SORTS) };
      const declaration = action(random, `${binding.name} := ${value(binding.sort)}`);
      place = bind(place, binding);
      return declaration;
    }
    if (roll === 4 && variables.length > 0) {
      const { name, sort } = random.pick(variables);
      return action(random, `${name} = ${value(sort)}`);
    }
    if (roll === 5 && place.inLoop)
      return (
        action(random, `if ${value('bool')}`) +
        action(random, random.pick(['break', 'continue'])) +
        action(random, 'end')
      );
    if (roll === 6 && place.templates.length > 0)
      return action(random, `template "${random.pick(place.templates)}"${random.oneIn(6) ? '' : ' $'}`);
    if (roll === 7 && random.oneIn(3))
      return `${random.pick(['{{', '{{- '])}/* a }} note */${random.pick(['}}', ' -}}'])}`;
    if (roll < 12)
      return action(random, value(random.pick(['text', 'text', 'any', 'any', 'bool', 'list', 'number'])));
    return roll < 14 ? choice(random, place) : loop(random, place);
  };
  return random.several(1, 3, statement).join('');
}

const ending = (random: Random, place: Place): string =>
  (random.oneIn(2) ? action(random, 'else') + body(random, place) : '') + action(random, 'end');

function choice(random: Random, place: Place): string {
  const keyword = random.pick(['if', 'with']);
  const branch = () => {
    const sort = random.pick(VARIABLE_SORTS);
    const inner = keyword === 'with' ? bind(place, { name: '.', sort }) : place;
    const condition = pipeline(random, sort, place.bindings, place.callDepth);
    return random.oneIn(4)
      ? {
          head: `${keyword} $c := ${condition}`,
          text: body(random, bind(inner, { name: '$c', sort: 'any' })),
        }
      : { head: `${keyword} ${condition}`, text: body(random, inner) };
  };
  const branches = random.several(1, 2, branch);
  return (
    branches
      .map(({ head, text }, index) => action(random, index > 0 ? `else ${head}` : head) + text)
      .join('') + ending(random, place)
  );
}

function loop(random: Random, place: Place): string {
  const collection = pipeline(
    random,
    random.pick(['list', 'list', 'dict', 'stringMap', 'small']),
    place.bindings,
    place.callDepth,
  );
  const names = random.pick([[], ['$v'], ['$k', '$v']]);
  const inner = bind(place, ...['.', ...names].map((name) => ({ name, sort: 'any' })));
  const head = `range ${names.length > 0 ? `${names.join(', ')} := ` : ''}${collection}`;
  return action(random, head) + body(random, { ...inner, inLoop: true }) + ending(random, place);
}
