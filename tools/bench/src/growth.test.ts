import { growthOf, SAMPLES_PER_MINUTE } from './growth';

const tenMinutesOf = (sizeAt) =>
  Array.from({ length: 10 * SAMPLES_PER_MINUTE }, (_, sample) => sizeAt(sample / SAMPLES_PER_MINUTE));
const dip = (minute) => (minute > 2.5 && minute < 5 ? -9 : 0);

test.each([
  ['a leak', (minute) => 100 + 2 * minute, 10],
  ['a leak after a high start', (minute) => (minute < 1 ? 150 : 100 + 2 * minute), 10],
  ['a leak under a sawtooth', (minute) => 100 + 2 * minute + 8 * (minute % 1), 10],
  ['a leak after an early spike', (minute) => (minute > 4.5 && minute < 5 ? 150 : 100 + 2 * minute), 10],
  ['memory that is given back and taken again', (minute) => 113 + dip(minute), 0],
])('%s grows by what its upper sizes do', (_what, sizeAt, growth) => {
  expect(growthOf(tenMinutesOf(sizeAt))).toBeCloseTo(growth);
});
