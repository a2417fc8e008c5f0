import { ApiError, messageOf } from './client/errors';
import { createLogger } from './process/log';
import { withoutSecrets, withoutSecretsOf } from './redact';

function logged(fields) {
  const lines = [];
  createLogger('toy', 'info', { write: (line) => lines.push(line) }).info(fields, 'hello');
  return lines.join('');
}

test.each([
  ['a Secret', { object: { kind: 'Secret', data: { a: 'hunter2' }, stringData: { b: 'hunter2' } } }],
  [
    "kubectl's copy of one",
    { metadata: { annotations: { 'kubectl.kubernetes.io/last-applied-configuration': 'hunter2' } } },
  ],
  ['a password deep in a list', { a: [{ b: { c: [{ AdminPassword: 'hunter2' }] } }] }],
  ['a header', { headers: { Authorization: 'hunter2', 'X-Auth-Token': 'hunter2' } }],
  [
    'the request that an error carries',
    { error: Object.assign(new Error('no'), { request: { body: 'hunter2' } }) },
  ],
  ['bytes', { bytes: Buffer.from('hunter2') }],
])('the log leaves out %s', (_name, fields) => {
  const line = logged({ ...fields, namespace: 'shown' });
  expect(line).not.toMatch(/hunter2|104,117/);
  expect(JSON.parse(line)).toMatchObject({ level: 'info', msg: 'hello', namespace: 'shown' });
});

test('a cycle is logged, not followed for ever', () => {
  const loop = { list: [1] };
  loop.self = loop;
  expect(JSON.parse(logged(loop)).self.self.list).toEqual([1]);
});

test("an error about a Secret loses the Secret's values, in each of their spellings", () => {
  const secret = {
    kind: 'Secret',
    data: { a: Buffer.from('pa"ss').toString('base64') },
    stringData: { b: 'other' },
  };
  expect(withoutSecretsOf(secret, 'cGEic3M= pa"ss pa\\"ss other b3RoZXI=').split(' ')).toEqual(
    Array(5).fill('[redacted]'),
  );
});

test.each([
  ['one starts with the other', ['pass', 'pass-db-9f8e7d'], 'as pass-db-9f8e7d.'],
  ['two overlap', ['one-shared', 'shared-two'], 'as one-shared-two.'],
  ['one is part of the word that replaces them', ['act', 'hunter2'], 'as hunter2.'],
  ['a URL has encoded one', ['p@ss/word', ''], 'as p%40ss%2Fword.'],
])('nothing of a secret is left where %s', (_name, secrets, text) => {
  expect(withoutSecrets(text, secrets)).toBe('as [redacted].');
});

test("a proxy's page is redacted before it is cut", () => {
  const error = ApiError.from(502, `${'x'.repeat(190)}long-secret-value${'y'.repeat(100)}`);
  expect(messageOf(error, (text) => withoutSecrets(text, ['long-secret-value']))).toBe(
    `${'x'.repeat(190)}[redacted]`,
  );
});
