import fc from 'fast-check';
import { formatAddress, parseAddress } from './address';
import { countFree, freeAddresses } from './pool';
import { rangeBetween } from './range';

const range = (start, end) => rangeBetween(parseAddress(start), parseAddress(end));

test('a range needs ends of one family, in order', () => {
  expect(range('10.0.0.2', '10.0.0.1')).toBeUndefined();
  expect(range('10.0.0.1', 'fd00::1')).toBeUndefined();
});

test('a range of nearly 2^127 addresses is counted and drawn from at once', () => {
  const pool = {
    range: range('8000::100', 'ffff:ffff:ffff:ffff:ffff:ffff:ffff:ffff'),
    skipZeroLastByte: true,
  };
  const taken = [parseAddress('8000::101')];
  expect(formatAddress(freeAddresses(pool, taken).next().value)).toBe('8000::102');
  expect(countFree(pool, taken)).toBe(((2n ** 127n - 256n) / 256n) * 255n - 1n);
});

test('drawing carries across the middle of an IPv6 address', () => {
  const pool = { range: range('fd00::ffff:ffff:ffff:ffff', 'fd00:0:0:1::') };
  expect([...freeAddresses(pool, [])].map(formatAddress)).toEqual([
    'fd00::ffff:ffff:ffff:ffff',
    'fd00:0:0:1::',
  ]);
});

test('the free addresses, and their count, are those that a plain scan finds', () => {
  const offsets = fc.array(fc.nat(700), { maxLength: 60 });
  const family = fc.constantFrom([4, 0n], [6, 0xfd00n << 112n]);
  fc.assert(
    fc.property(
      family,
      fc.nat(300),
      fc.nat(300),
      offsets,
      offsets,
      fc.boolean(),
      ([family, base], start, length, excluded, taken, skip) => {
        const at = (offset) => ({ family, value: base + BigInt(offset) });
        const pool = {
          range: rangeBetween(at(start), at(start + length)),
          excluded: excluded.map(at),
          skipZeroLastByte: skip,
        };
        const expected = Array.from({ length: length + 1 }, (_, index) => start + index).filter(
          (offset) => !excluded.includes(offset) && !taken.includes(offset) && !(skip && offset % 256 === 0),
        );
        expect([...freeAddresses(pool, taken.map(at))]).toEqual(expected.map(at));
        expect(countFree(pool, taken.map(at))).toBe(BigInt(expected.length));
      },
    ),
  );
});
