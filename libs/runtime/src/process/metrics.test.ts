import { Metrics } from './metrics';

test('a gauge that cannot be worked out keeps its last samples, and the error is reported', async () => {
  const metrics = new Metrics();
  const collect = jest
    .fn()
    .mockResolvedValueOnce([{ labels: {}, value: 7 }])
    .mockRejectedValue(new Error('HTTP 500'));
  const errors = [];
  metrics.addGauge({ name: 'due', help: 'Due.', labelNames: [], collect }, {}, (error) => errors.push(error));
  await metrics.registry.getSingleMetricAsString('due');
  expect(await metrics.registry.getSingleMetricAsString('due')).toMatch(/^due 7$/m);
  expect(errors).toEqual([new Error('HTTP 500')]);
});
