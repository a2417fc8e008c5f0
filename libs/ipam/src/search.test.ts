import fc from 'fast-check';
import { contains, overlaps } from './range';
import { overlapping, searchByAddress } from './search';

const family = fc.constantFrom(4, 6);
const value = fc.bigInt(0n, 40n);
const range = fc
  .tuple(family, value, fc.bigInt(0n, 6n))
  .map(([family, first, more]) => ({ family, first, last: first + more }));

test('a search finds exactly the items in a range', () => {
  fc.assert(
    fc.property(fc.array(fc.record({ address: fc.record({ family, value }) })), range, (items, within) => {
      expect(new Set(searchByAddress(items)(within))).toEqual(
        new Set(items.filter(({ address }) => contains(within, address))),
      );
    }),
  );
});

test('the overlapping items are exactly those that overlap another', () => {
  fc.assert(
    fc.property(fc.array(fc.record({ range })), (items) => {
      expect(overlapping(items)).toEqual(
        new Set(
          items.filter((item) => items.some((other) => other !== item && overlaps(item.range, other.range))),
        ),
      );
    }),
  );
});
