import { done, waiting } from '@plinth/conditions';
import { ApiError } from '../client/errors';
import { inOrder } from '../plan/step';
import { OutdatedError } from '../write/writer';
import { execute } from './execute';

/** A write here is what the writer is to do: throw an error, or report whether it changed something. */
const write = (given) =>
  given instanceof Error ? Promise.reject(given) : Promise.resolve({ changed: given });
const step = (id, more = {}) => ({ id, outcome: done, ...more });
const kinds = async (steps) => (await execute(steps, write)).results.map(({ outcome }) => outcome?.kind);

test('the first step that is not ready ends a sequence, and leaves other steps alone', async () => {
  expect(
    await kinds([...inOrder([step('a'), step('b', { outcome: waiting('W', '') }), step('c')]), step('d')]),
  ).toEqual(['ready', 'waiting', undefined, 'ready']);
});

test.each([
  [new ApiError(500, 'later'), 'failed'],
  [new Error('reset'), 'failed'],
  [new ApiError(422, 'never'), 'stalled'],
  [new OutdatedError('again'), undefined],
])('a write that throws %s ends its step as %s', async (error, kind) => {
  const writer = jest.fn(write);
  const { results, errors } = await execute([step('a', { writes: [true, error, true] })], writer);
  expect([results[0].outcome?.kind, errors, writer.mock.calls.length]).toEqual([kind, [error], 2]);
});

test('a step whose write changed something takes its other outcome', async () => {
  const ifChanged = waiting('W', '');
  expect(
    await kinds([step('a', { writes: [false, true], ifChanged }), step('b', { writes: [false], ifChanged })]),
  ).toEqual(['waiting', 'ready']);
});

test('independent steps run at once, up to a limit', async () => {
  let active = 0;
  let peak = 0;
  const slow = async () => {
    peak = Math.max(peak, ++active);
    await new Promise(setImmediate);
    active--;
    return { changed: true };
  };
  const { results } = await execute(
    Array.from({ length: 30 }, (_, n) => step(`${n}`, { writes: [true] })),
    slow,
  );
  expect([peak, results.filter(({ changed }) => changed).length]).toEqual([16, 30]);
});

test('a plan with a misnamed step is refused before any write', async () => {
  const writer = jest.fn(write);
  await expect(
    execute([step('a', { writes: [true] }), step('b', { needs: ['typo'] })], writer),
  ).rejects.toThrow('needs "typo"');
  await expect(execute([step('a', { writes: [true] }), step('a')], writer)).rejects.toThrow('two steps');
  expect(writer).not.toHaveBeenCalled();
});
