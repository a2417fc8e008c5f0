import { BoundedMap } from './bounded-map';

test('a full map keeps its entries until a new key comes, and then only that', () => {
  const map = new BoundedMap(2).set('a', 1).set('b', 2).set('a', 3);
  expect(Object.fromEntries(map)).toEqual({ a: 3, b: 2 });
  expect(Object.fromEntries(map.set('c', 4))).toEqual({ c: 4 });
});
