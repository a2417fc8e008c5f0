import { done, failed, stalled } from '@plinth/conditions';
import { LOGIN_REFUSED, planCheck } from './check';

const refusal = stalled(LOGIN_REFUSED, 'refused');
const down = failed('DatabaseUnavailable', 'the database does not answer');
const CHECK = {
  condition: 'ServingReady',
  key: 'served',
  probe: {},
  revision: 'one',
  login: { version: 'a', refusal },
};
const PASSED = {
  conditions: [{ type: 'ServingReady', status: 'True', reason: 'Ready', message: 'up' }],
  hash: { served: 'one' },
};
const FAILED = {
  conditions: [{ type: 'ServingReady', status: 'False', severity: 'Warning', message: 'down' }],
  hash: { served: 'one' },
};

/** The result of a check that began at second `at`. */
const result = (at, outcome = done, failures = 0, since = at) => ({
  outcome,
  at: at * 1000,
  failures,
  failingSince: since * 1000,
  revision: 'one',
  loginVersion: 'a',
});

function plan(second, status, last, changes = {}) {
  const checking = { results: new Map([['ServingReady', last]]), intervalMs: 60_000 };
  return planCheck({ ...CHECK, ...changes }, { status }, checking, new Date(second * 1000));
}

const nextOf = ({ step, wakeAt }) => (step.calls?.length ? 'now' : wakeAt && wakeAt.getTime() / 1000);

test.each([
  ['a new object waits for its first check', 0, {}, undefined, {}, 'waiting', 'now'],
  ['a success lasts a minute', 1, {}, result(0), {}, 'ready', 60],
  ['and stands during the next check', 60, PASSED, result(0), {}, 'ready', 'now'],
  ['one failure is tried again after 10 s', 61, PASSED, result(60, down, 1), {}, 'ready', 70],
  ['two are not enough', 71, PASSED, result(70, down, 2, 60), {}, 'ready', 80],
  ['three in 20 s are', 81, PASSED, result(80, down, 3, 60), {}, 'failed', 90],
  ['three in quick succession are not', 3, {}, result(2, down, 3, 0), {}, 'waiting', 'now'],
  ['one success ends a failure', 91, FAILED, result(90), {}, 'ready', 150],
  ['a new process keeps a success', 0, PASSED, undefined, {}, 'ready', 'now'],
  ['and a failure', 0, FAILED, undefined, {}, 'failed', 'now'],
  ['which its own first failure confirms', 1, FAILED, result(0, down, 1), {}, 'failed', 10],
  ['a rollout keeps the result', 1, PASSED, result(0), { revision: undefined }, 'ready', 60],
  ['new pods have to pass', 1, PASSED, result(0), { revision: 'two' }, 'waiting', 'now'],
  [
    'a refusal counts at once, and is not repeated',
    999,
    PASSED,
    result(0, refusal, 1),
    {},
    'stalled',
    undefined,
  ],
  ['not by a new process either', 999, { hash: { servedRefused: 'a' } }, undefined, {}, 'stalled', undefined],
  [
    'until the Secret changes',
    1,
    { ...FAILED, hash: { servedRefused: 'old' } },
    undefined,
    {},
    'failed',
    'now',
  ],
])('%s', (_name, second, status, last, changes, kind, next) => {
  const planned = plan(second, status, last, changes);
  expect([planned.step.outcome.kind, nextOf(planned)]).toEqual([kind, next]);
});

test('a check without a login proves nothing, and still reports a fault', () => {
  const partial = { isPartial: true, login: undefined };
  const found = (...args) => ({ ...result(...args), loginVersion: undefined });
  expect(plan(1, {}, found(0), partial)).toMatchObject({ isUnproved: true, hashes: { served: undefined } });
  expect(plan(21, {}, found(20, down, 3, 0), partial)).toMatchObject({
    isUnproved: false,
    step: { outcome: down },
  });
});
