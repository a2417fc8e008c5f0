import { phaseLimit } from './phase-limit';

test('an app that runs on is cut off after five minutes', () => {
  const limit = phaseLimit(3, 1000);
  expect([limit(3, 301_000), limit(3, 301_001)]).toEqual([undefined, 'cut off after 300 s']);
});

test('slow restarts do not end a phase, and endless ones do', () => {
  const limit = phaseLimit(3, 0);
  const verdicts = Array.from({ length: 101 }, (_, index) => limit(4 + index, (index + 1) * 10_000));
  expect(verdicts).toEqual([...Array(100).fill(undefined), 'cut off after 100 crashes']);
});
