import { blocksOf, encloses, formatRange, parseCidr } from './range';

test.each([
  ['10.0.0.0/16', '10.0.255.0/24', true],
  ['10.0.0.0/16', '10.0.0.0/16', true],
  ['10.0.0.0/16', '10.0.0.0/15', false],
  ['::/0', '10.0.0.0/8', false],
])('%s encloses %s: %s', (outer, inner, expected) => {
  expect(encloses(parseCidr(outer), parseCidr(inner))).toBe(expected);
});

test('a range is cut into whole blocks', () => {
  const blocks = (size) => [...blocksOf(parseCidr('10.0.0.0/29'), size)].map(formatRange);
  expect(blocks(4n)).toEqual(['10.0.0.0-10.0.0.3', '10.0.0.4-10.0.0.7']);
  expect(blocks(5n)).toEqual(['10.0.0.0-10.0.0.4']);
  expect(blocks(9n)).toEqual([]);
});
