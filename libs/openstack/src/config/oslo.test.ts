import { osloSyntaxFault, readOsloOption, toOsloConfig } from './oslo';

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

test.each([
  '',
  '# only a comment\n; and another',
  '[a]\r\nb = 1\r\nc: 2\r\n',
  '[a]\nb =\n  one\n\ttwo\n \n[c]  \nd=[1]',
])('%j parses', (text) => {
  expect(osloSyntaxFault(text)).toBeUndefined();
});

test.each([
  ['[token]\nexpiration 3600', 2, 'is no option'],
  ['[token]\r\r= 1', 3, 'is no option'],
  ['[token\nexpiration = 1', 1, 'is no section'],
  ['[token] # why', 1, 'is no section'],
  ['[]', 1, 'is no section'],
  ['debug = true', 1, 'before the first section'],
  ['[token]\n  expiration = 1', 2, 'is indented'],
  ['[a]\nb = 1\n\n  c', 4, 'is indented'],
  ['[a]\nb = 1\n# why\n  c', 4, 'is indented'],
])('%j is refused at line %d', (text, line, fault) => {
  expect(osloSyntaxFault(text)).toEqual({ line, fault: expect.stringContaining(fault) });
});
