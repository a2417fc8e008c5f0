import { ensureMarker } from '../plan/marker';
import { isRedundant } from '../plan/write';
import { keepMarker } from './marker';

const controller = { kind: { kind: 'Widget' }, hasState: true, finalizersFor: () => ['ours'] };
const widget = {
  apiVersion: 'example.org/v1',
  kind: 'Widget',
  metadata: { namespace: 'cloud', name: 'a', uid: '1', finalizers: ['ours'] },
};

test.each([
  ['no marker was restored', undefined, [{ 'plinth.internal/state': '{"uid":""}' }]],
  ['a marker that the cache lacks was not restored', ensureMarker(widget, {}, undefined).object, []],
])('a new object with our finalizer and %s', async (_name, stored, expected) => {
  const writes = [];
  const write = async (next) => (writes.push(next), {});
  const read = { get: async (_kind, _ref, { fresh } = {}) => (fresh ? stored : undefined) };
  await keepMarker(controller, widget, {}, { read, writer: { write, writeDeclared: write } });
  expect(writes.filter((each) => !isRedundant(each)).flatMap(({ annotations }) => annotations ?? [])).toEqual(
    expected,
  );
});
