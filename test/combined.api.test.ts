import { IpSet } from '@plinth/api-director';
import { Lease } from '@plinth/api-kubernetes';
import { APPS } from '@plinth/cli/apps';
import { isReady } from '@plinth/conditions';
import { Lab, SYSTEM_NAMESPACE, until } from '@plinth/lab';
import { FOREIGN_KINDS, NAMESPACE, startEnvironment } from '@plinth/lab-start';
import { object, TestNamespace } from '@plinth/lab/testing';

// All five apps in one process. One story, in order.

const NAMES = APPS.map(({ name }) => name);

let lab, environment, combined;

const start = (names) =>
  lab.startApp(names, {
    args: names.flatMap((app) =>
      Object.entries(environment.flags.get(app)).map(([flag, value]) => `--${app}.${flag}=${value}`),
    ),
  });
const shardsOf = (process, app) => process.metric('leader_election_master_status', app && { app });

beforeAll(async () => {
  lab = await Lab.start({ crds: ['deploy/crds', 'deploy/optional-crds'], foreignKinds: FOREIGN_KINDS });
  environment = await startEnvironment({ lab, image: undefined });
  combined = await start(NAMES);
}, 600_000);
afterAll(() => lab?.stop());

test('the examples converge, with no forbidden request', async () => {
  expect(await environment.runExamples(AbortSignal.timeout(280_000))).toMatch(/compute-1 +openstack-lab-hv/);
  expect(lab.audit().filter(({ code }) => code === 403)).toEqual([]);
}, 300_000);

test('each app has its own Leases, log lines and metrics, also for a controller of the same name', async () => {
  await combined.idle();
  expect(await Promise.all(NAMES.map((app) => shardsOf(combined, app)))).toEqual([4, 4, 4, 4, 1]);
  const { items } = await lab.client.list(Lease, { namespace: SYSTEM_NAMESPACE });
  expect(new Set(items.map(({ metadata }) => metadata.name.replace(/^plinth-|-\d$/g, '')))).toEqual(
    new Set(NAMES),
  );
  expect(new Set(combined.records().map(({ app }) => app))).toEqual(new Set(['plinth', ...NAMES]));

  const lines = (await (await combined.fetch('/metrics')).text()).split('\n').filter(Boolean);
  const series = lines.map((line) => line.replace(/ \S+$/, ''));
  expect(new Set(series).size).toBe(series.length);
  for (const app of ['controlplane', 'placement'])
    expect(
      await combined.metric('controller_runtime_reconcile_total', {
        app,
        controller: 'openstackcontrolplane',
      }),
    ).toBeGreaterThan(0);
});

test('an app moves to a process of its own without waiting for a Lease to expire', async () => {
  const ns = new TestNamespace(lab, NAMESPACE, { kinds: [IpSet] });
  const own = await lab.startApp('netconfig');
  await until(async () =>
    expect([await shardsOf(own), await shardsOf(combined, 'netconfig')]).toEqual([2, 2]),
  );
  const rest = await start(NAMES.slice(1));
  await combined.stop('SIGTERM');
  // A Lease lasts 15 seconds.
  await until(async () => expect([await shardsOf(own), await shardsOf(rest)]).toEqual([4, 13]), {
    timeoutMs: 10_000,
  });
  await ns.put(object(IpSet, 'later', { spec: { roleName: 'Later', hostCount: 1, networks: ['ctlplane'] } }));
  await ns.until(IpSet, 'later', (set) => expect(isReady(set)).toBe(true));
});
