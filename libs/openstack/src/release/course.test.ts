import fc from 'fast-check';
import { afterStep, chooseCourse } from './course';
import { releaseOf, stepName, stepsTo, versionIn } from './path';
import { recordIn, store } from './record';

const path = {
  firstSkipLevel: 23,
  before: [{ name: 'expand' }, { name: 'migrate', until: 21 }],
  after: [{ name: 'contract' }],
};
const build = (version) => ({ image: `image:${version}`, version });
const at = (version, step) => ({ ...build(version), step, started: 'then' });
const choose = (record, version, more = {}) =>
  chooseCourse({
    path,
    image: `image:${version}`,
    isForced: false,
    now: 'now',
    record: { examined: build(version), ...record },
    ...more,
  });

test.each([
  ['23.0.0', '23.0.2', 'keep'],
  ['23.0.2', '23.0.0', 'keep'],
  ['23.0.0', '24.0.0', 'upgrade'],
  ['23.0.0', '25.0.0', 'upgrade'],
  ['24.0.0', '25.0.0', 'upgrade'],
  ['24.0.0', '26.0.0', 'refuse'],
  ['21.0.0', '23.0.0', 'refuse'],
  ['23.0.0', '27.0.0', 'refuse'],
  ['24.0.0', '23.0.0', 'refuse'],
])('from %s to %s the course is to %s', (from, to, kind) => {
  const course = choose({ current: build(from) }, to);
  expect([course.kind, course.serving.version]).toEqual([kind, kind === 'keep' ? to : from]);
});

test('a refusal names the releases that are allowed, and the annotation that overrides it', () => {
  const record = { current: build('23.0.0') };
  expect(choose(record, '26.0.0').refusal.remedy).toMatch(
    /release 23 or 24 or 25, .*allow-image=image:26.0.0$/,
  );
  expect(choose(record, '26.0.0', { isForced: true })).toMatchObject({ upgrade: { step: 'expand' } });
  expect(choose(record, '22.0.0').refusal.remedy).toMatch(
    /restore a backup .* release 22 .*allow-image=image:22.0.0$/,
  );
  // The record changes only once that release's own migration has accepted the schema.
  expect(choose(record, '22.0.0', { isForced: true })).toMatchObject({ kind: 'install', record });
});

test.each([
  ['expand', '23.0.0', 'keep', '23.0.0'],
  ['roll', '23.0.0', 'keep', '23.0.0'],
  ['contract', '23.0.0', 'refuse', '24.0.0'],
  ['expand', '25.0.0', 'refuse', '23.0.0'],
  ['roll', '24.1.0', 'upgrade', '24.1.0'],
  ['nonsense', '24.0.0', 'upgrade', '23.0.0'],
])(
  'at the step %s of an upgrade to 24, for %s the course is to %s with %s serving',
  (step, to, kind, serving) => {
    const course = choose({ current: build('23.0.0'), upgrade: at('24.0.0', step) }, to);
    expect([course.kind, course.serving.version]).toEqual([kind, serving]);
    expect(course.record.abandoned).toBe(kind === 'keep' ? '24.0.0' : undefined);
  },
);

test('with no record, the image that has served is examined first', () => {
  expect(choose({}, '24.0.0', { predecessor: 'old' })).toMatchObject({ image: 'old', as: 'current' });
  expect(choose({}, '24.0.0', { predecessor: 'old', isForced: true }).kind).toBe('install');
});

test('only releases before Yoga have a step for data', () => {
  expect([20, 21].map((release) => stepsTo(path, release).map(stepName).join())).toEqual([
    'expand,migrate,roll,contract',
    'expand,roll,contract',
  ]);
});

test('a version is found among warnings, and nothing else passes for one', () => {
  const texts = ['24.1.0\n', 'Deprecated: 1.2\n9.0.1.dev3\n', 'usage: 3.1', ''];
  expect(texts.map(versionIn)).toEqual(['24.1.0', '9.0.1.dev3', undefined, undefined]);
});

test('whatever images are asked for and whenever, the pods never run on a schema that does not suit them', () => {
  const subject = { profile: { name: 'keystone' }, owner: { metadata: {} } };
  const throughStorage = (record) => recordIn(store(subject, record).object);
  const event = fc.oneof(
    fc.constantFrom('23.0.0', '23.0.1', '24.0.0', '25.0.0', '26.0.0'),
    fc.constant('succeeds'),
  );
  fc.assert(
    fc.property(fc.array(event, { maxLength: 60, size: 'max' }), (events) => {
      // The releases that can run on the schema.
      let oldest = 23;
      let newest = 23;
      let version = '23.0.0';
      let record = { current: build('23.0.0') };
      for (const each of events) {
        if (each !== 'succeeds') version = each;
        const course = chooseCourse({ path, record, image: `image:${version}`, isForced: false, now: 'now' });
        record = course.record;
        const { step } = record.upgrade ?? {};
        // A contraction may have happened from the moment that it is recorded.
        if (step === 'contract') oldest = releaseOf(record.upgrade);
        expect(releaseOf(course.serving)).toBeGreaterThanOrEqual(oldest);
        expect(releaseOf(course.serving)).toBeLessThanOrEqual(newest);
        if (course.kind === 'examine') record = { ...record, examined: build(version) };
        if (course.kind === 'upgrade' && each === 'succeeds') {
          if (step === 'expand') newest = Math.max(newest, releaseOf(course.upgrade));
          record = afterStep(path, course.from, course.upgrade);
        }
        record = throughStorage(record);
      }
    }),
  );
});
