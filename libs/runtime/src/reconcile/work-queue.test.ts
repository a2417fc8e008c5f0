import { WorkQueue } from './work-queue';

beforeEach(() => jest.useFakeTimers());
afterEach(() => jest.useRealTimers());

// A fake turn of the event loop that follows another takes a millisecond.
const tick = (ms = 1) => jest.advanceTimersByTimeAsync(ms);

/** A queue whose work ends when the test says so. */
function manualQueue(concurrency) {
  const started = [];
  const pending = new Map();
  const work = (key) => (
    started.push(key),
    new Promise((resolve, reject) => pending.set(key, { resolve, reject }))
  );
  const finish = (key, next = {}) => (pending.get(key).resolve(next), tick(1));
  return { queue: new WorkQueue({ concurrency, work }), started, pending, finish };
}

test('a key waits once however often it is added, and no more keys run than the limit', async () => {
  const { queue, started, finish } = manualQueue(2);
  for (const key of 'aabacab') queue.add(key);
  await tick(5);
  expect([started, queue.depth]).toEqual([['a', 'b'], 1]);
  await finish('b');
  expect(started).toEqual(['a', 'b', 'c']);
});

test('a key that is added while it runs runs again afterwards, and lets others pass meanwhile', async () => {
  const { queue, started, finish } = manualQueue(4);
  queue.add('a');
  await tick();
  for (const key of 'aab') queue.add(key);
  await tick();
  expect(started).toEqual(['a', 'b']);
  await finish('a');
  await finish('a');
  expect(started).toEqual(['a', 'b', 'a']);
});

test('retries back off to a minute, also when the work throws, and a success starts them over', async () => {
  const times = [];
  let failing = true;
  const queue = new WorkQueue({
    concurrency: 1,
    work: () => (times.push(Date.now()), failing ? Promise.reject(new Error('no')) : Promise.resolve({})),
  });
  queue.add('a');
  await tick(600_000);
  const gaps = times.slice(1).map((time, index) => time - times[index]);
  expect(gaps.slice(0, 10)).toEqual(gaps.slice(0, 10).toSorted((a, b) => a - b));
  expect([gaps[0] <= 21, gaps.at(-1) >= 45_000, Math.max(...gaps) <= 60_001]).toEqual([true, true, true]);

  failing = false;
  await tick(60_001);
  expect(jest.getTimerCount()).toBe(0);
  failing = true;
  times.length = 0;
  queue.add('a');
  await tick(25);
  expect(times).toHaveLength(2);
});

test('what the work throws is reported with its key', async () => {
  const error = new Error('no');
  const onError = jest.fn();
  new WorkQueue({ concurrency: 1, work: () => Promise.reject(error), onError }).add('a');
  await tick();
  expect(onError.mock.calls).toEqual([['a', error]]);
});

test('work that gets further each time is retried at once, however often it has failed', async () => {
  const work = jest.fn(() => Promise.resolve({ retry: true, hasProgressed: true }));
  new WorkQueue({ concurrency: 1, work }).add('a');
  await tick(1000);
  expect(work.mock.calls.length).toBeGreaterThan(40);
});

test('a wake-up comes on time, and one beyond what a timer can hold does not come at once', async () => {
  const { queue, started, finish } = manualQueue(1);
  queue.add('a');
  await tick();
  await finish('a', { wakeInMs: 5000 });
  await tick(4990);
  expect(started).toHaveLength(1);
  await tick(20);
  await finish('a', { wakeInMs: 90 * 86_400_000 });
  await tick(86_400_000);
  expect(started).toHaveLength(2);
});

test('stopping waits for running work, and starts none', async () => {
  const { queue, started, finish } = manualQueue(1);
  for (const key of 'ab') queue.add(key);
  await tick();
  const stopped = jest.fn();
  void queue.stop().then(stopped);
  await tick();
  expect(stopped).not.toHaveBeenCalled();
  await finish('a', { retry: true });
  expect([stopped.mock.calls.length, started, jest.getTimerCount()]).toEqual([1, ['a'], 0]);
});

test('work that is under way gets its turn between the starts of two keys', async () => {
  jest.useRealTimers();
  const order = [];
  const queue = new WorkQueue({
    concurrency: 3,
    async work(key) {
      order.push(`begin ${key}`);
      await new Promise(setImmediate);
      order.push(`end ${key}`);
      return {};
    },
  });
  for (const key of 'abc') queue.add(key);
  while (order.length < 6) await new Promise(setImmediate);
  expect(order.indexOf('end a')).toBeLessThan(order.indexOf('begin c'));
});

test('a key that rests counts as waiting, and lets others pass', async () => {
  const { queue, started, finish } = manualQueue(1);
  queue.add('a');
  await tick();
  await finish('a', { restMs: 300 });
  for (const key of 'ab') queue.add(key);
  await tick();
  await finish('b');
  await tick(280);
  expect([started, queue.depth]).toEqual([['a', 'b'], 1]);
  await tick(30);
  expect(started).toEqual(['a', 'b', 'a']);
});
