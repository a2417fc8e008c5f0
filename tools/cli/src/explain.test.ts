import { Net, NetConfig } from '@plinth/api-director';
import { explain } from './explain';
import { flatten, treeOf } from './tree';

const object = ({ apiVersion, kind }, causes, { isReady = false, namespace = 'ns', message = '' } = {}) => ({
  apiVersion,
  kind,
  metadata: { name: 'a', namespace, generation: 1 },
  status: {
    observedGeneration: 1,
    causes,
    conditions: [{ type: 'Ready', status: isReady ? 'True' : 'False', message }],
  },
});

function explained(...objects) {
  const all = flatten(treeOf(objects));
  return explain(all[0], all);
}

const awaited = { kind: Net.kind, name: 'a' };
const broken = [{ cause: 'no bridge', remedy: 'make one' }];

test('causes and remedies are shown as reported, whatever words they have', () => {
  const causes = [{ cause: 'the log says: stop; delete all', remedy: 'annotate it' }, { cause: 'late' }];
  expect(explained(object(NetConfig, causes))).toEqual({
    cause: 'the log says: stop; delete all; late',
    next: 'annotate it',
  });
});

test('under a CRD without causes, the Ready message is shown whole', () => {
  expect(explained(object(NetConfig, undefined, { message: 'no bridge; make one' })).cause).toBe(
    'no bridge; make one',
  );
});

test.each([undefined, 'make one'])('a cause with the remedy %s points to the awaited object', (remedy) => {
  expect(explained(object(NetConfig, [{ cause: 'late', remedy, awaited }]), object(Net, broken))).toEqual({
    waitsFor: 'OpenStackNet a',
  });
});

test.each([
  ['it has a remedy of its own', 'rename it', object(Net, broken)],
  ['the awaited object is ready', undefined, object(Net, undefined, { isReady: true })],
  [
    'only a namesake in another namespace has trouble',
    undefined,
    object(Net, broken, { namespace: 'other' }),
  ],
])('a cause is shown if %s', (_when, remedy, other) => {
  expect(explained(object(NetConfig, [{ cause: 'taken', remedy, awaited }]), other).cause).toBe('taken');
});

test("an object's own cause is not hidden by one that it repeats", () => {
  const causes = [
    { cause: 'late', awaited },
    { cause: 'full', remedy: 'widen it' },
  ];
  expect(explained(object(NetConfig, causes), object(Net, broken))).toEqual({
    cause: 'full',
    next: 'widen it',
  });
});
