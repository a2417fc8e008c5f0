import {
  introducedBy,
  invalidField,
  quoting,
  ready,
  reportedCauses,
  summarize,
  textOf,
  waiting,
  withReason,
} from './index';

const faults = summarize([invalidField('spec.a', 'is empty', 'set it'), invalidField('spec.b', 'is odd')]);
const child = (status) => ({ kind: 'Net', metadata: { name: 'a', namespace: 'ns' }, status });
const awaited = { kind: 'Net', name: 'a', namespace: 'ns' };

test('several faults are one message, and a cause each in the status', () => {
  const outcome = withReason('NetError', introducedBy('refused: ', faults));
  expect(textOf(outcome)).toBe('refused: spec.a: is empty; set it; spec.b: is odd');
  expect(reportedCauses(outcome)).toEqual([
    { reason: 'NetError', cause: 'refused: spec.a: is empty', field: 'spec.a', remedy: 'set it' },
    { reason: 'NetError', cause: 'spec.b: is odd', field: 'spec.b' },
  ]);
});

test('an object that is ready reports no causes', () => {
  expect(reportedCauses(ready('Ready', 'all is well'))).toBeUndefined();
});

test('quoted causes name the other object and keep its remedies, but not its fields', () => {
  expect(reportedCauses(quoting(waiting, 'Child', child({ causes: reportedCauses(faults) })))).toEqual([
    { reason: 'Child', cause: 'Net a: spec.a: is empty', remedy: 'set it', awaited },
    { reason: 'Child', cause: 'Net a: spec.b: is odd', awaited },
  ]);
});

test('an object without causes is quoted by its Ready message', () => {
  const conditions = [{ type: 'Ready', status: 'False', message: 'broken; mend it' }];
  expect(reportedCauses(quoting(waiting, 'Child', child({ conditions })))).toEqual([
    { reason: 'Child', cause: 'Net a: broken; mend it', awaited },
  ]);
});
