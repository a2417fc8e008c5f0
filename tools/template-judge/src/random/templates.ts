import { Random } from '@plinth/lab/random';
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

function wellFormed(random: Random, callDepth: number): string {
  const top: Place = { bindings: [], depth: random.below(3), callDepth, inLoop: false, templates: [] };
  if (!random.oneIn(6)) return body(random, top);
  const head = random.pick(['define "t"', 'block "t" $']);
  const definition = action(random, head) + body(random, { ...top, depth: 1 }) + action(random, 'end');
  const main = body(random, { ...top, templates: ['t'] });
  return random.oneIn(2) ? definition + main : main + definition;
}

/** With one character dropped, or something put in. */
function mistyped(random: Random): string {
  const chars = Array.from(wellFormed(random, 0));
  const drops = random.oneIn(2);
  chars.splice(random.below(chars.length), drops ? 1 : 0, ...(drops ? [] : [random.pick(TYPOS)]));
  const text = chars.join('');
  // Neither a lone `$` nor a lone dot may be the whole sample, whose pointer Go would print as an address.
  return /\$(?![\w.é])/.test(text) ? mistyped(random) : `{{ with .Spare }}${text}{{ end }}`;
}

/** Distinct templates for the sample. About one in six has a typing mistake. */
export function randomTemplates(seed: number, count: number): string[] {
  const random = new Random(seed);
  const templates = new Set<string>();
  while (templates.size < count)
    templates.add(random.oneIn(6) ? mistyped(random) : wellFormed(random, 1 + random.below(3)));
  return [...templates];
}
