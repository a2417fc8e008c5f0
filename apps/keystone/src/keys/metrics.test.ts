import { rotationGauge } from './metrics';
import { ROTATED_AT } from './schedule';

test('a namespace whose keys cannot be read keeps its last sample, and the others are current', async () => {
  const apis = ['a', 'b'].map((namespace) => ({ metadata: { namespace, name: 'keystone' }, spec: {} }));
  const reader = (day, failing) => ({
    list: async () => apis,
    get: async (_kind, { namespace }) => {
      if (namespace === failing) throw new Error('HTTP 500');
      return { metadata: { annotations: { [ROTATED_AT]: `1970-01-0${day}T00:00:00Z` } } };
    },
  });
  const gauge = rotationGauge();
  const onError = jest.fn();
  await gauge.collect(reader(1), onError);
  expect(await gauge.collect(reader(2, 'a'), onError)).toEqual([
    { labels: { namespace: 'a' }, value: 86_400 },
    { labels: { namespace: 'b' }, value: 172_800 },
  ]);
  expect(onError.mock.calls).toEqual([[new Error('HTTP 500')]]);
});
