import { parseDocuments, readYaml } from './parse';

const options = { maxLength: 8 * 2 ** 20, version: '1.1' };
const lines = (count, line) => Array.from({ length: count }, (_, index) => line(index)).join('\n');
const doubling = (seed) =>
  `a0: &a0 ${seed}\n${lines(12, (index) => `a${index + 1}: &a${index + 1} [${Array(9).fill(`*a${index}`)}]`)}`;

test.each([
  ['aliases of an empty list', doubling('[]'), 'its aliases expand'],
  ['aliases of a word', doubling('word'), 'its aliases expand'],
  [
    'many aliases of a long text',
    `a: &a ${'x'.repeat(90_000)}\nb: [${Array(4000).fill('*a')}]`,
    'its aliases expand',
  ],
  [
    'merges of merges',
    `a0: &a0 {x: 1}\n${lines(40, (n) => `a${n + 1}: &a${n + 1} {<<: [*a${n}, *a${n}]}`)}`,
    'its aliases expand',
  ],
  [
    'short merges of merges',
    `a0: &a0 {}\n${lines(16, (n) => `a${n + 1}: &a${n + 1} {<<: [*a${n}, *a${n}]}`)}`,
    'its aliases expand',
  ],
  ['an alias inside its own anchor', 'a: &a [*a]', 'its aliases expand'],
  [
    'too many anchors',
    lines(10_001, (index) => `- &a${index} x`),
    'it has more than 10000 anchors and aliases',
  ],
  ['deep brackets', '['.repeat(100_000), 'it is nested more than 100 deep'],
  ['deep lists', '- '.repeat(100_000), 'it is nested more than 100 deep'],
  [
    'aliases that nest',
    `- &a0 []\n${lines(200, (n) => `- &a${n + 1} [*a${n}]`)}`,
    'it is nested more than 100 deep',
  ],
  ['a flat list', `[${'1,'.repeat(600_001)}]`, 'it has more than 600000 items'],
  ['texts with nothing between them', `[${'"" '.repeat(1_500_000)}]`, 'it has more than 3000000 words'],
  ['a long text', 'x'.repeat(options.maxLength + 1), 'it is longer than 8388608 characters'],
])('%s is refused with the limit', (_what, text, limit) => {
  expect(readYaml(text, options).fault).toContain(`is too large: ${limit}`);
});

test('anchors, aliases and merges within the limits are read', () => {
  const text = `base: &base {a: 1, b: [2]}\nall:\n${lines(500, () => '- {<<: *base, a: 3}')}`;
  expect(readYaml(text, options).value.all).toEqual(Array(500).fill({ a: 3, b: [2] }));
  expect(readYaml(`${'['.repeat(100)}${']'.repeat(100)}`, options).fault).toBeUndefined();
});

test('signs inside a text are not counted as anchors', () => {
  expect(readYaml(`a: |\n${lines(10_001, () => '  *x')}`, options).value.a).toHaveLength(30_003);
});

test('a repeated key is an error with its line, unless keys may repeat', () => {
  const text = `${lines(20_000, (index) => `key${index}: 1`)}\nkey7: 2`;
  expect(readYaml(text, options).fault).toBe(
    'is not valid YAML: Map keys must be unique at line 20001, column 1',
  );
  expect(readYaml(text, { ...options, mayRepeatKeys: true }).value.key7).toBe(2);
});

test('the documents of a text share its room, and those before the excess are read', () => {
  const document = `a: &a ${'x'.repeat(100)}\nb: [*a, *a, *a]\n`;
  const documents = parseDocuments(Array(3).fill(document).join('---\n'), { maxLength: 1000 });
  expect(documents.map(({ errors }) => errors.length)).toEqual([0, 0, 1]);
});

test.each([
  ['a: 1\n---\nb: 2', 'multiple documents at line 2'],
  ['a: 1\n]]]]', 'at line 2, column 1'],
  ['a: *nowhere', 'nowhere'],
])('%j is no valid document', (text, cause) => {
  expect(readYaml(text, options).fault).toContain(cause);
});

test('each document has its own allowance of anchors and aliases', () => {
  const documents = parseDocuments('---\n[&a 1, *a, *a]\n'.repeat(3400), options);
  expect([documents.length, documents.flatMap(({ errors }) => errors)]).toEqual([3400, []]);
});

test('an ordered map is read as the list that it is written as', () => {
  expect(readYaml('!!omap [a: 1, b: 2]', options).value).toEqual([{ a: 1 }, { b: 2 }]);
});
