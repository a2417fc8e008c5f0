import { createLogger } from './process/log';
import { withoutSecretsOf } from './redact';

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
