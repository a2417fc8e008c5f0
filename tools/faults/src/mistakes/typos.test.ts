import { misspelt, typosOf } from './typos';

test.each([
  ['worker', 'workes'],
  ['10.23.0.0/22', '10.23.0.0/23'],
  ['192.0.2.199', '192.0.2.198'],
  ['http://host/', 'http://hosu/'],
  ['', 'x'],
])('%j is misspelt as %j', (text, expected) => {
  expect(misspelt(text)).toBe(expected);
});

test('each key and each scalar gets one typo, which leaves the rest as it is', () => {
  expect(typosOf({ count: 2, sets: [{ on: true }] }, 'spec').map(({ value }) => value)).toEqual([
    { counu: 2, sets: [{ on: true }] },
    { count: 1, sets: [{ on: true }] },
    { count: 2, sett: [{ on: true }] },
    { count: 2, sets: [{ oo: true }] },
    { count: 2, sets: [{ on: false }] },
  ]);
});
