import { OutageDetector } from './outage-detector';

test('an outage is a lost request and a second without answers, and ends once', () => {
  const detector = new OutageDetector();
  detector.answered(0);
  const afterIdling = detector.answered(60_000);
  detector.unanswered();
  const amongAnswers = detector.answered(60_100);
  detector.unanswered();
  expect([afterIdling, amongAnswers, detector.answered(64_000), detector.answered(70_000)]).toEqual([
    false,
    false,
    true,
    false,
  ]);
});

test('a slow server that keeps losing requests counts as one outage in 30 seconds', () => {
  const detector = new OutageDetector();
  const seconds = Array.from({ length: 35 }, (_, index) => 2 * index);
  expect(seconds.filter((second) => (detector.unanswered(), detector.answered(second * 1000)))).toEqual([
    0, 30, 60,
  ]);
});

test('an outage soon after another is reported once the 30 seconds are over', () => {
  const detector = new OutageDetector();
  const lost = new Set([0, 6]);
  const seconds = Array.from({ length: 25 }, (_, index) => 3 * index);
  const reported = seconds.filter((second) => {
    if (lost.has(second)) detector.unanswered();
    return detector.answered(second * 1000);
  });
  expect(reported).toEqual([0, 30]);
});
