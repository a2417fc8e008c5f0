import { digest } from '@plinth/api-kubernetes';
import { recurringDigest } from './recurring-digest';

test('it is the digest, whatever the order of keys and however often a value comes up or changes', () => {
  const value = { b: [1, undefined], a: { text: 'é\n' }, absent: undefined };
  const first = [recurringDigest(value), recurringDigest(value), recurringDigest({ a: value.a, b: value.b })];
  expect(new Set(first)).toEqual(new Set([digest(value)]));
  value.a.text = 'other';
  expect(recurringDigest(value)).toBe(digest(value));
  expect(first).not.toContain(digest(value));
});
