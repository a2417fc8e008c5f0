import { getEventListeners } from 'node:events';
import { Cancellation } from './cancellation';

const HOUR_MS = 3_600_000;

test('one listener on a signal cancels the requests that are not over, with its reason', () => {
  const permit = new AbortController();
  const requests = Array.from({ length: 20 }, () => new Cancellation(HOUR_MS, permit.signal));
  const interrupted = [];
  requests.forEach((request, index) => (request.interrupt = () => interrupted.push(index)));
  expect(getEventListeners(permit.signal, 'abort')).toHaveLength(1);
  for (const request of requests.slice(2)) request.release();
  permit.abort(new Error('lost the Lease'));
  for (const request of requests.slice(0, 2)) request.release();
  expect(interrupted).toEqual([0, 1]);
  expect(() => requests[0].throwIfCancelled()).toThrow('lost the Lease');
  expect(() => requests[2].throwIfCancelled()).not.toThrow();
  expect(() => new Cancellation(HOUR_MS, permit.signal)).toThrow('lost the Lease');
});

test('the deadline ends a pause, and any later one, and stays the reason', async () => {
  const request = new Cancellation(1);
  await request.pause(HOUR_MS);
  request.cancel(new Error('later'));
  await request.pause(HOUR_MS);
  expect(() => request.throwIfCancelled()).toThrow('did not answer within 1 ms');
});
