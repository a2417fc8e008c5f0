import { stalled, textOf } from '@plinth/conditions';
import { judgeServing } from './judge';

const circumstances = (profile) => ({
  subject: { profile, owner: { spec: { externalDatabase: { secret: 'login' } } } },
  connection: { host: 'db', schema: 'nova' },
  refusal: stalled('LoginRefused', 'refused'),
});
const [ok, error, unauthorized] = [201, 500, 401].map((status) => ({ status }));

test.each([
  [{ login: ok }, 'ready', ''],
  [{ pod: { databaseError: 2003 } }, 'failed', 'the database at db does not answer'],
  [{ pod: { databaseError: 1040 } }, 'failed', 'the database at db answers with error 1040'],
  [{ pod: { databaseError: 1045 } }, 'stalled', 'Secret login'],
  [{ pod: { databaseError: 1049 } }, 'stalled', 'has no schema nova'],
  [{ pod: { databaseError: 2026 } }, 'stalled', 'offers no TLS'],
  [{ pod: { schema: 'empty' } }, 'stalled', 'allow-new-schema'],
  [{ pod: { schema: 'current', hasData: false }, login: unauthorized }, 'stalled', 'is empty'],
  [{ pod: { schema: 'current', hasData: true }, login: unauthorized }, 'stalled', 'refused'],
  [{ pod: { schema: 'older' }, login: ok }, 'ready', ''],
  [{ pod: { schema: 'older' }, login: error }, 'stalled', 'of an older release'],
  [{ pod: { cachesDown: ['a:1'] }, login: ok }, 'ready', 'the cache at a:1 does not answer'],
  [{ pod: { cachesDown: ['a:1'] }, login: error }, 'failed', 'the cache at a:1 does not answer'],
  [{ pod: { unknownOptions: ['[a] b'] }, login: ok }, 'ready', 'does not know [a] b'],
  [{ login: { error: 'nobody is there' } }, 'failed', 'nobody is there'],
])('for Keystone, %j is %s', (findings, kind, words) => {
  const outcome = judgeServing(findings, circumstances({ name: 'keystone' }));
  expect([outcome.kind, textOf(outcome)]).toEqual([kind, expect.stringContaining(words)]);
});

test.each([
  [200, 'ready'],
  [403, 'ready'],
  [401, 'failed'],
  [503, 'failed'],
])("another service's answer %d to a request with a token is %s", (status, kind) => {
  const findings = { pod: { hasData: false }, login: ok, request: { status } };
  expect(judgeServing(findings, circumstances({ name: 'nova', checkPath: '/' })).kind).toBe(kind);
});
