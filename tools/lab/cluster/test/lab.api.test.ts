import { once } from 'node:events';
import { createServer } from 'node:net';
import { ConfigMap, Namespace } from '@plinth/api-kubernetes';
import { borrowLab, ControlPlanePool, NotYet, simulate, until } from '../src';
import { object } from './fixtures';
import { TestNamespace } from './test-namespace';

// A pool of its own, so that each loan gets the same API server.
const pool = new ControlPlanePool({ crds: ['deploy/crds/vino-bmh'] });
const loans = [];
const server = createServer((socket) => loans.push(pool.lend(socket)));

beforeAll(async () => {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  process.env.PLINTH_POOL_PORT = server.address().port;
});
afterAll(() => pool.stop().finally(() => server.close()));

async function withLab(work) {
  const lab = await borrowLab();
  try {
    return await work(lab);
  } finally {
    await lab.stop();
    await Promise.all(loans);
  }
}

test('the next borrower gets the same API server, without what was added and with what was deleted', async () => {
  const url = await withLab(async (lab) => {
    const ns = await new TestNamespace(lab, 'left').create();
    await ns.put(object(ConfigMap, 'held', {}, { finalizers: ['example.org/never'] }));
    await lab.kubectl(['delete', 'crd', 'ippools.airship.airshipit.org']);
    return lab.controlPlane.url;
  });
  await withLab(async (lab) => {
    expect(lab.controlPlane.url).toBe(url);
    expect(await lab.client.get(Namespace, { name: 'left' })).toBeUndefined();
    expect(await lab.client.get(ConfigMap, { namespace: 'left', name: 'held' })).toBeUndefined();
    await until(() => lab.client.request({ method: 'GET', path: '/apis/airship.airshipit.org/v1/ippools' }));
  });
}, 600_000);

test("a stand-in's own error is printed once, and its waiting is not", async () => {
  const write = jest.spyOn(process.stderr, 'write').mockReturnValue(true);
  await withLab(async (lab) => {
    const calls = { broken: 0, waiting: 0 };
    await simulate(lab, 'operator', ConfigMap, async ({ metadata: { name } }) => {
      if (!(name in calls)) return;
      calls[name]++;
      throw name === 'broken' ? new Error('no such field') : new NotYet('later');
    });
    await new TestNamespace(lab, 'default').put(object(ConfigMap, 'broken'), object(ConfigMap, 'waiting'));
    await until(() => expect(Math.min(calls.broken, calls.waiting)).toBeGreaterThan(2));
  });
  const printed = write.mock.calls.flat();
  write.mockRestore();
  expect(printed).toEqual(['the simulated operator failed on default/broken: no such field\n']);
}, 600_000);
