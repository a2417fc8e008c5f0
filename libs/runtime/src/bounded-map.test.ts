import { BoundedMap } from './bounded-map';

test('a full map keeps its entries until a new key comes, and then only that', () => {
  const map = new BoundedMap(2).set('a', 1).set('b', 2).set('a', 3);
  expect(Object.fromEntries(map)).toEqual({ a: 3, b: 2 });
  expect(Object.fromEntries(map.set('c', 4))).toEqual({ c: 4 });
});

test('a value is computed once, even a zero, and again after it was forgotten', () => {
  const map = new BoundedMap(2);
  const lengthOf = jest.fn((key) => key.length);
  expect(['', 'a', '', 'bb', ''].map((key) => map.getOrCompute(key, lengthOf))).toEqual([0, 1, 0, 2, 0]);
  expect(lengthOf.mock.calls.flat()).toEqual(['', 'a', 'bb', '']);
});
