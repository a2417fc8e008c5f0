import { textOf } from '@plinth/conditions';
import { checkRestore, RESTORED_ANNOTATION, STATE_ANNOTATION } from './restore';

const ledger = (name) => ({ kind: 'Ledger', name });
const VELERO = { 'velero.io/restore-name': 'monday' };

const widget = (uid, annotations, labels) => ({
  kind: 'Widget',
  metadata: { name: 'a', uid, annotations, labels },
});

/** The object with the annotations that the check asks for. */
function checked(object, state) {
  const { wait, annotations } = checkRestore(object, state);
  const kept = Object.entries({ ...object.metadata.annotations, ...annotations }).filter(
    ([, value]) => value,
  );
  const metadata = { ...object.metadata, annotations: Object.fromEntries(kept) };
  return { message: wait && textOf(wait), object: { ...object, metadata } };
}

const restoredWith = (present, labels) =>
  widget('new', checked(widget('old'), { present }).object.metadata.annotations, labels);

const unstamped = ({ metadata }) =>
  widget(metadata.uid, { [RESTORED_ANNOTATION]: metadata.annotations[RESTORED_ANNOTATION] }, metadata.labels);

test('a first install waits for nothing, and is stamped once it has state', () => {
  expect(checked(widget('1'), { present: [], expected: [ledger('a')] })).toEqual({ object: widget('1', {}) });
  expect(checked(widget('1'), { present: [ledger('b'), ledger('a')] }).object.metadata.annotations).toEqual({
    [STATE_ANNOTATION]: '{"uid":"1","Ledger":["a","b"]}',
  });
});

test('a restored object names what it lacks, and takes its UID once all is there', () => {
  const restored = restoredWith([ledger('a'), ledger('b')]);
  const waiting = checked(restored, { present: [ledger('a')], implied: [ledger('c')] });
  expect(waiting.message).toMatch(/waits for Ledger b, Ledger c; .* plinth.internal\/state/);
  expect(waiting.object.metadata.annotations[STATE_ANNOTATION]).toContain('"old"');
  const complete = checked(waiting.object, { present: [ledger('a'), ledger('b')] });
  expect(complete.message).toBeUndefined();
  expect(checked(complete.object, { present: [] }).message).toBeUndefined();
});

test.each([
  ["Velero's label", widget('1', {}, VELERO), {}],
  ['a sign among its children', widget('1'), { showsRestore: true }],
  ['a stamp that cannot be read', widget('1', { [STATE_ANNOTATION]: '{' }), {}],
  ["a stamp and Velero's label", restoredWith([ledger('a')], VELERO), {}],
])('with %s it waits, until the stamp is removed', (_name, object, signs) => {
  const state = { present: [], expected: [ledger('a')], ...signs };
  const waiting = checked(checked(object, state).object, state);
  expect(waiting.message).toContain('waits for Ledger a;');
  expect(checked(unstamped(waiting.object), state).message).toBeUndefined();
});

test('more names than an annotation holds are stamped as a count', () => {
  const all = Array.from({ length: 16_384 }, (_, index) => ledger(`subnet-${index}`));
  const restored = restoredWith(all);
  expect(restored.metadata.annotations[STATE_ANNOTATION]).toBe('{"uid":"old","Ledger":16384}');
  expect(checked(restored, { present: all.slice(2) }).message).toContain('2 more of kind Ledger');
  expect(checked(restored, { present: all }).message).toBeUndefined();
});
