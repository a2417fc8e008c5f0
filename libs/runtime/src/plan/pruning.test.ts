import { additionNotes, lossOf, withKeptStatus } from './pruning';

const additions = { spec: ['cache', 'nodes.*.cpus'], status: ['formerIDs'] };
const FULL = { cache: {}, nodes: [{ name: 'a' }, { cpus: 2 }] };
const PRUNED = { nodes: [{ name: 'a' }, {}] };

/** The object as the runtime leaves it after a pass, with the spec and status that the API server then shows. */
const afterPass = (object, spec, status) => {
  const notes = Object.entries(additionNotes(object, object.status, additions)).filter(([, value]) => value);
  return { metadata: { annotations: Object.fromEntries(notes) }, spec, status };
};

const healthy = { metadata: {}, spec: FULL, status: { observedGeneration: 1, formerIDs: ['x'] } };

test('a field that the user removes is no loss', () => {
  expect(lossOf(afterPass(healthy, PRUNED, { observedGeneration: 1 }), additions)).toBeUndefined();
});

test('fields that go together with the generation are lost, until each is back', () => {
  const pruned = afterPass(healthy, PRUNED, {});
  expect(lossOf(pruned, additions).cause).toContain('spec.cache, spec.nodes.*.cpus');
  const underOurCrd = afterPass(pruned, { ...PRUNED, cache: {} }, { observedGeneration: 2 });
  expect(lossOf(underOurCrd, additions).field).toBe('spec.nodes.*.cpus');
  expect(lossOf(afterPass(underOurCrd, FULL, { observedGeneration: 3 }), additions)).toBeUndefined();
});

test("removing the annotation ends the stall, also under the original's CRD", () => {
  const stalled = afterPass(afterPass(healthy, PRUNED, {}), PRUNED, {});
  expect(lossOf(stalled, additions)).toBeDefined();
  delete stalled.metadata.annotations['plinth.internal/lost-fields'];
  expect(lossOf(stalled, additions)).toBeUndefined();
});

test('a status field that was dropped comes back, but a restore without status gets none', () => {
  expect(withKeptStatus(afterPass(healthy, FULL, {}), additions).status).toEqual({ formerIDs: ['x'] });
  expect(withKeptStatus(afterPass(healthy, FULL, undefined), additions).status).toBeUndefined();
});
