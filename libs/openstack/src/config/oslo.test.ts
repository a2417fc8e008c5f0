import { readOsloOption, toOsloConfig } from './oslo';

test('values are escaped for oslo.config, and what it cannot carry is refused', () => {
  expect(
    toOsloConfig({
      a: { cost: '$5', spaced: ' x', quoted: '"x"', off: false, unset: undefined },
      empty: { unset: undefined },
    }),
  ).toBe('[a]\ncost=$$5\nspaced=" x"\nquoted=""x""\noff=false\n');
  expect(() => toOsloConfig({ a: { b: 'x\n[c]' } })).toThrow('the value of b has a line break');
});

test.each([
  ['[token]\nexpiration = 5', '5'],
  ['[TOKEN]\r\nexpiration: "5"\r\n', '5'],
  ['[token]\nexpiration=1\n[other]\n[token]\nexpiration=5', '5'],
  ['[token]\n#expiration=5\n[other]\nexpiration=5', undefined],
])('%j sets the option to %s', (text, value) => {
  expect(readOsloOption(text, 'token', 'expiration')).toBe(value);
});
