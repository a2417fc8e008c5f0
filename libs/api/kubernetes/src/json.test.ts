import { createHash } from 'node:crypto';
import fc from 'fast-check';
import { digest, jsonEqual, own } from './json';

const shuffled = (value) => {
  if (Array.isArray(value)) return value.map(shuffled);
  if (typeof value !== 'object' || value === null) return value;
  return Object.fromEntries(
    Object.entries(value)
      .reverse()
      .map(([key, item]) => [key, shuffled(item)]),
  );
};

test('key order changes neither equality nor the digest', () => {
  fc.assert(
    fc.property(fc.jsonValue(), (value) => {
      expect(jsonEqual(value, shuffled(value))).toBe(true);
      expect(digest(value)).toBe(digest(shuffled(value)));
    }),
  );
});

test('the digest is that of the JSON with sorted keys, in a list, since stored names rest on it', () => {
  const sorted = (value) => {
    if (Array.isArray(value)) return `[${value.map(sorted)}]`;
    if (typeof value !== 'object' || value === null) return JSON.stringify(value);
    return `{${Object.keys(value)
      .sort()
      .map((key) => `${JSON.stringify(key)}:${sorted(value[key])}`)}}`;
  };
  const text = fc.oneof(
    fc.string(),
    fc.string({ unit: fc.nat({ max: 0x100 }).map((code) => String.fromCharCode(code)), maxLength: 2 }),
    fc.string({ unit: fc.nat({ max: 0xffff }).map((code) => String.fromCharCode(code)) }),
  );
  const wide = fc.dictionary(fc.oneof(text, fc.nat().map(String)), fc.oneof(text, fc.jsonValue()), {
    maxKeys: 30,
    size: 'max',
  });
  fc.assert(
    fc.property(wide, (value) => {
      expect(digest(value)).toBe(
        createHash('sha256')
          .update(sorted([value]))
          .digest('hex'),
      );
    }),
  );
});

test.each([
  [{ a: undefined }, {}, true],
  [{}, { a: undefined }, true],
  [{ a: undefined }, { a: 1 }, false],
  [{ a: null }, {}, false],
  [{}, { constructor: 1 }, false],
  [[1, 2], [2, 1], false],
  [[1], [1, 2], false],
  [[], {}, false],
  [JSON.parse('{"__proto__":{}}'), {}, false],
])('%j equals %j: %s', (a, b, equal) => {
  expect(jsonEqual(a, b)).toBe(equal);
  expect(digest(a) === digest(b)).toBe(equal);
});

test('a lookup never reaches the prototype', () => {
  expect(own({}, 'constructor')).toBeUndefined();
  expect(own(JSON.parse('{"__proto__":"mine"}'), '__proto__')).toBe('mine');
});
