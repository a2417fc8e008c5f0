import { Pacer } from './pacing';

afterEach(() => jest.restoreAllMocks());

/** The order in which three pieces of work and a waiting callback run, and the rest that follows. */
async function paced(msEach) {
  let now = 0;
  jest.spyOn(performance, 'now').mockImplementation(() => now);
  const order = [];
  const pacer = new Pacer();
  const other = new Promise((resolve) => setImmediate(() => resolve(order.push('other'))));
  await Promise.all([
    other,
    ...[1, 2, 3].map((piece) => pacer.run(() => ((now += msEach), order.push(piece)))),
  ]);
  return [order, pacer.restMs];
}

test.each([
  ['a short pass neither pauses nor rests', 3, [[1, 2, 3, 'other'], 0]],
  ['a long pass lets others run, and rests three times as long as it took', 30, [[1, 'other', 2, 3], 270]],
  ['a pass that was suspended does not rest for minutes', 60_000, [[1, 'other', 2, 3], 3000]],
])('%s', async (_what, msEach, expected) => {
  expect(await paced(msEach)).toEqual(expected);
});
