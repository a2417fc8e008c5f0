import { Dice } from '@plinth/dice';
import { action, body, type Place } from './statements';

const TYPOS = [
  ...Array.from(' .,|()"`\'$:=-+_{}\\\n0e'),
  '{{',
  '}}',
  ':=',
  '{{end}}',
  '{{else}}',
  '{{break}}',
  '/*',
  ' nil ',
];

function wellFormed(dice: Dice, callDepth: number): string {
  const top: Place = { bindings: [], depth: dice.below(3), callDepth, inLoop: false, templates: [] };
  if (!dice.oneIn(6)) return body(dice, top);
  const head = dice.pick(['define "t"', 'block "t" $']);
  const definition = action(dice, head) + body(dice, { ...top, depth: 1 }) + action(dice, 'end');
  const main = body(dice, { ...top, templates: ['t'] });
  return dice.oneIn(2) ? definition + main : main + definition;
}

/** With one character dropped, or something put in. */
function mistyped(dice: Dice): string {
  const chars = Array.from(wellFormed(dice, 0));
  const drops = dice.oneIn(2);
  chars.splice(dice.below(chars.length), drops ? 1 : 0, ...(drops ? [] : [dice.pick(TYPOS)]));
  const text = chars.join('');
  // Neither a lone `$` nor a lone dot may be the whole sample, whose pointer Go would print as an address.
  return /\$(?![\w.é])/.test(text) ? mistyped(dice) : `{{ with .Spare }}${text}{{ end }}`;
}

/** Distinct templates for the sample. About one in six has a typing mistake. */
export function randomTemplates(seed: number, count: number): string[] {
  const dice = new Dice(seed);
  const templates = new Set<string>();
  while (templates.size < count)
    templates.add(dice.oneIn(6) ? mistyped(dice) : wellFormed(dice, 1 + dice.below(3)));
  return [...templates];
}
