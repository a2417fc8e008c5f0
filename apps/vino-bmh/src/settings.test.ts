import { UsageError } from '@plinth/runtime';
import { settingsOf } from './settings';

const given = (flags) => settingsOf(new Map(Object.entries(flags)));

test("the defaults are the original's namespaces", () => {
  expect(given({})).toEqual({ namespace: 'vino-system', templateNamespaces: ['default'] });
});

test('the list of template namespaces may have spaces, or be empty', () => {
  expect(given({ 'template-namespaces': 'a, b' }).templateNamespaces).toEqual(['a', 'b']);
  expect(given({ 'template-namespaces': '' }).templateNamespaces).toEqual([]);
});

test.each(['runtime-namespace', 'template-namespaces'])('a bad name in --%s is a usage error', (flag) => {
  expect(() => given({ [flag]: 'Not_One' })).toThrow(UsageError);
  expect(() => given({ [flag]: 'Not_One' })).toThrow(`--${flag}: "Not_One"`);
});
