import { execFileSync } from 'node:child_process';
import { withSharedShapes } from './shared-shapes.mjs';

const printed = (source) =>
  execFileSync(process.execPath, ['--allow-natives-syntax', '--print', source], { encoding: 'utf8' }).trim();

test.each([
  '({ ...{ a: 1, b: 2 }, a: 3, c: { ...null, ...{ d: 4 } } })',
  `({ ...JSON.parse('{"__proto__":{"a":1}}'), b: 2 })`,
  '({ ...{ a: 1 }, __proto__: null })',
  '(({ ...rest }) => ({ /* { ...a, b } */ ...rest, text: "😀 { ...a, b }" }))({ a: 1 })',
])('%s keeps its meaning', (source) => {
  expect(printed(withSharedShapes(source))).toBe(printed(source));
});

test('the objects that one literal makes share a hidden class', () => {
  const make = withSharedShapes('const make = (object) => ({ ...object, b: 2 });');
  const made = 'const made = Array.from({ length: 1000 }, () => make({ a: 1 }));';
  expect(printed(`${make} ${made} %HaveSameMap(made[998], made[999])`)).toBe('true');
});
