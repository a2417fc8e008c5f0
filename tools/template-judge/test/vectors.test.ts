import { readFileSync } from 'node:fs';
import { FUNCTION_NAMES } from '@plinth/templating';
import { randomTemplates } from '../src/random/templates';
import { VECTORS } from '../src/vectors';
import { ourVerdict } from '../src/verdict';

const vectors = readFileSync(VECTORS, 'utf8')
  .trimEnd()
  .split('\n')
  .map((line) => JSON.parse(line));

const namedIn = (templates) => new Set(templates.flatMap((template) => template.match(/\w+/g) ?? []));

test('the library gives what Go gave for every vector', () => {
  const ours = vectors.map(({ template }) => {
    const verdict = ourVerdict(template);
    return { template, ...('error' in verdict ? { fails: true } : verdict) };
  });
  expect(ours).toEqual(vectors);
});

test('every function and keyword is in a vector that renders, unless it can only fail', () => {
  const named = namedIn(vectors.filter(({ fails }) => !fails).map(({ template }) => template));
  const keywords = 'if else with range break continue define template block end nil'.split(' ');
  expect([...FUNCTION_NAMES, ...keywords].filter((name) => !named.has(name))).toEqual(['call']);
});

test('a seed always gives the same random templates, and another seed gives others', () => {
  expect(randomTemplates(7, 50)).toEqual(randomTemplates(7, 50));
  expect(randomTemplates(8, 50)).not.toEqual(randomTemplates(7, 50));
});

test('the docs list exactly the functions that there are', () => {
  const [, table] = /^## Functions\n\n([^]*?)\n\n/m.exec(readFileSync('docs/templates.md', 'utf8'));
  expect([...table.matchAll(/`(\w+)`/g)].map(([, name]) => name).sort()).toEqual(FUNCTION_NAMES.toSorted());
});
