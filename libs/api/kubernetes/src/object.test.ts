import { mergeMetadata } from './object';

const owner = (name, uid) => ({ apiVersion: 'v1', kind: 'Parent', name, uid });
const ours = { name: 'x', labels: { a: 'new' }, finalizers: ['ours'], ownerReferences: [owner('p', 'new')] };

test("merging keeps other people's metadata and restamps an owner whose UID changed", () => {
  const live = {
    name: 'x',
    resourceVersion: '7',
    labels: { a: 'old', b: 'theirs' },
    finalizers: ['theirs'],
    ownerReferences: [owner('p', 'old'), owner('q', 'q')],
  };
  expect(mergeMetadata(live, ours)).toEqual({
    name: 'x',
    resourceVersion: '7',
    labels: { a: 'new', b: 'theirs' },
    finalizers: ['theirs', 'ours'],
    ownerReferences: [owner('p', 'new'), owner('q', 'q')],
  });
});

test('no finalizer is added to an object that is being deleted', () => {
  const live = { name: 'x', deletionTimestamp: '2026-01-01T00:00:00Z', finalizers: ['theirs'] };
  expect(mergeMetadata(live, ours).finalizers).toEqual(['theirs']);
});
