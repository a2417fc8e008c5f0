import { done, failed, stalled, waiting } from '@plinth/conditions';
import { reportSteps } from './conditions';
import { TEXTS } from './texts';
import { reportFailure } from './unplanned';

const at = (second) => new Date(second * 1000);
const FOREIGN = { type: 'Theirs', status: 'False', message: 'not ours' };
const blip = failed('ReconcileError', 'HTTP 500');
const brief = ({ status }) => status.conditions.map(({ type, status }) => `${type}=${status}`).join(' ');
const said = ({ status }) => status.conditions[0].message;

const planned = (outcome, object = { metadata: { generation: 1 }, status: { conditions: [FOREIGN] } }) => ({
  ...object,
  status: reportSteps(object, [{ step: { id: 'DBReady' }, outcome }], new Map(Object.entries(TEXTS)), at(0)),
});
const failing = (object, failure, second = 1) => ({
  ...object,
  status: reportFailure(object, failure, at(second)),
});

test("one failed read keeps every condition, and the next plan removes its own and no one else's", () => {
  const failedOnce = failing(planned(done), blip);
  expect(brief(failedOnce)).toBe('Ready=True DBReady=True ReconcileReady=False Theirs=False');
  expect(planned(done, failedOnce)).toEqual(planned(done));
});

test('reads that fail for a minute end Ready, whatever their messages, and then cause no write', () => {
  const later = failing(failing(planned(done), blip), failed('ReconcileError', 'HTTP 503'), 61);
  expect([brief(later), said(later)]).toEqual([
    'Ready=False DBReady=True ReconcileReady=False Reconciling=True Theirs=False',
    'HTTP 503',
  ]);
  expect(failing(later, failed('ReconcileError', 'HTTP 503'), 99)).toEqual(later);
});

test.each([
  ['a spec that has not been planned', { ...planned(done), metadata: { generation: 2 } }, blip],
  ['a first pass', { metadata: { generation: 1 } }, blip],
  ['a refusal', planned(done), stalled('ReconcileError', 'forbidden')],
  ['a restore', planned(done), waiting('WaitingForRestore', 'waits for Secret keystone')],
])('Ready is false at once, with the cause, after %s', (_name, object, failure) => {
  expect(failing(object, failure).status.conditions[0]).toMatchObject({
    status: 'False',
    message: failure.cause,
  });
});

test('failed reads never cover a stall', () => {
  const later = failing(failing(planned(stalled('KeysLost', 'keys lost')), blip), blip, 600);
  expect([brief(later), said(later)]).toEqual([
    'Ready=False DBReady=False ReconcileReady=False Stalled=True Theirs=False',
    expect.stringContaining('keys lost'),
  ]);
});

test('the causes follow Ready', () => {
  const lost = planned(stalled('KeysLost', 'keys lost'));
  expect(failing(lost, blip, 600).status.causes).toEqual([{ reason: 'KeysLost', cause: 'keys lost' }]);
  expect(failing(planned(done), blip).status.causes).toBeUndefined();
  expect(failing(failing(planned(done), blip), blip, 61).status.causes).toEqual([
    { reason: 'ReconcileError', cause: 'HTTP 500' },
  ]);
});
