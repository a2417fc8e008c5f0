import { join } from 'node:path';
import { complete, controllerReference, Event, Lease } from '@plinth/api-kubernetes';
import { toPermissiveCrd } from '@plinth/api-schema';
import { done, findCondition, readinessConditions, summarize, waiting } from '@plinth/conditions';
import { borrowLab, FaultProxy, until } from '@plinth/lab';
import {
  apply,
  Connection,
  createLogger,
  defineController,
  kubeConfigFromFile,
  outcomesOf,
  shardOf,
} from '../src';
import { parseSettings } from '../src/process/settings';
import { startApp } from '../src/process/start-app';
import { ConfigMap, newNamespace, Secret, Widget } from './kinds';

let lab, namespace;
const replicas = [];

beforeAll(async () => {
  lab = await borrowLab();
  await lab.kubectl(['create', '-f', '-'], [toPermissiveCrd(Widget)]);
  await lab.install([]);
}, 600_000);
afterAll(() => lab?.stop());
beforeEach(async () => void (namespace = await newNamespace(lab)));
afterEach(() => Promise.all(replicas.splice(0).map((replica) => replica.stop())));

const statusOf = ({ metadata: { generation }, status }, outcome, now) => ({
  observedGeneration: generation,
  conditions: readinessConditions(status?.conditions, outcome, { generation, now }),
});

/** Gives each Widget a ConfigMap that names the replica, once the Secret that its spec names exists. */
function toyApp(name, hooks) {
  const controller = defineController({
    kind: Widget,
    async gather(widget, { read, now }) {
      await hooks.onGather?.(widget);
      const [child, secret] = await Promise.all([
        read.get(ConfigMap, widget.metadata),
        read.get(Secret, {
          namespace: widget.spec.from ?? widget.metadata.namespace,
          name: widget.spec.secret,
        }),
      ]);
      return { widget, child, secret, now };
    },
    *plan({ widget, child, secret, now }) {
      const { metadata, spec } = widget;
      while (hooks.isStillPlanning?.(widget)) yield;
      if (spec.explode) throw new Error('boom');
      if (spec.secret && !secret)
        return { steps: [{ id: 'input', outcome: waiting('NoSecret', 'no Secret') }] };
      if (now < new Date(spec.notBefore))
        return {
          steps: [{ id: 'time', outcome: waiting('Early', 'early') }],
          wakeAt: new Date(spec.notBefore),
        };
      const manifest = {
        metadata: {
          namespace: metadata.namespace,
          name: metadata.name,
          ownerReferences: spec.owns && [controllerReference(widget)],
        },
        data: { by: name, ...spec.data },
      };
      return {
        steps: [
          { id: 'call', calls: hooks.callsFor?.(widget), outcome: done },
          {
            id: 'child',
            needs: ['call'],
            writes: [apply(ConfigMap, manifest, child)],
            outcome: done,
            notice: { reason: 'Rendered', message: 'rendered' },
          },
        ],
      };
    },
    finalizer: {
      name: 'example.test/new',
      aliases: ['example.test/old'],
      plan: ({ secret }) => ({
        steps: [{ id: 'wait', outcome: secret ? waiting('InUse', 'the Secret is still there') : done }],
      }),
    },
    report: ({ widget }, results, now) => statusOf(widget, summarize(outcomesOf(results)), now),
    send: (call) => call.send(),
    reportFailure: statusOf,
  });
  const uses = [{ kind: Widget }, { kind: ConfigMap, writes: ['apply'] }, { kind: Secret, onDemand: true }];
  return { name: 'toy', summary: '', assemble: () => ({ uses, controllers: [controller] }) };
}

/** Holds up the first pass of a chosen Widget in a call, which comes before its writes. */
function slowCall(isChosen = () => true) {
  const slow = { proceed: undefined };
  const call = { description: 'wait', send: () => new Promise((resolve) => (slow.proceed = resolve)) };
  return Object.assign(slow, {
    callsFor: (widget) => (!slow.proceed && isChosen(widget) ? [call] : []),
    begun: () => until(() => expect(slow.proceed).toBeDefined()),
  });
}

async function startReplica(
  name,
  { leaseTiming, intercept, shards = 1, namespaces = [namespace], ...hooks } = {},
) {
  const proxy = await FaultProxy.start(lab);
  proxy.intercept = intercept;
  const { token } = kubeConfigFromFile(lab.controlPlane.kubeconfig)().getCurrentUser();
  const connection = new Connection(
    kubeConfigFromFile(
      lab.controlPlane.writeKubeconfig(join(lab.folder, namespace + name), token, proxy.url),
    ),
  );
  const app = toyApp(name, hooks);
  const settings = parseSettings(
    app,
    [
      '--listen=127.0.0.1:0',
      `--namespaces=${namespaces}`,
      `--shards=${shards}`,
      `--lease-namespace=${namespace}`,
    ],
    {},
  );
  const running = await startApp(app, {
    settings,
    connection,
    log: createLogger(name, 'silent'),
    version: 'test',
    leaseTiming,
  });
  replicas.push(running);
  const get = async (path) => {
    const response = await fetch(running.url + path);
    return { status: response.status, text: await response.text() };
  };
  const leads = (value) =>
    until(async () =>
      expect((await get('/metrics')).text).toContain(
        `leader_election_master_status{name="plinth-toy-0"} ${Number(value)}`,
      ),
    );
  const held = async () =>
    [...(await get('/metrics')).text.matchAll(/^leader_election_master_status.*-(\d+)"\} 1$/gm)].map(
      ([, shard]) => Number(shard),
    );
  return { ...running, proxy, get, leads, held };
}

const put = (name, spec = {}, metadata = {}) =>
  lab.client.apply(Widget, complete(Widget, { metadata: { namespace, name, ...metadata }, spec }));
const get = (kind, name) => lab.client.get(kind, { namespace, name });
const becomes = (name, expected) =>
  until(async () =>
    expect(findCondition((await get(Widget, name)).status?.conditions, 'Ready')).toMatchObject(expected),
  );
const renderedBy = (name, by) => until(async () => expect((await get(ConfigMap, name))?.data.by).toBe(by));

describe('a controller', () => {
  test('is woken by a dependency that appears, by a time, and by damage to its child', async () => {
    await startReplica('one');
    await put('a', { secret: 'input' });
    await becomes('a', { reason: 'NoSecret' });
    await lab.client.create(Secret, complete(Secret, { metadata: { namespace, name: 'input' } }));
    await becomes('a', { status: 'True' });
    await lab.client.delete(ConfigMap, { namespace, name: 'a' });
    await renderedBy('a', 'one');

    const notBefore = Date.now() + 700;
    await put('b', { notBefore: new Date(notBefore).toISOString() });
    await becomes('b', { status: 'True' });
    expect(Date.now()).toBeGreaterThanOrEqual(notBefore);
  });

  test('serves another object while a long plan is being made', async () => {
    let slices = 0;
    let isOtherServed = false;
    // Without a limit, a plan that kept the thread would keep the test from failing too.
    const limit = performance.now() + 60_000;
    await startReplica('one', {
      isStillPlanning: ({ metadata }) =>
        metadata.name === 'large' && ++slices && !isOtherServed && performance.now() < limit,
    });
    await put('large');
    await until(() => expect(slices).toBeGreaterThan(0));
    await put('small');
    await becomes('small', { status: 'True' });
    expect(await get(ConfigMap, 'large')).toBeUndefined();
    isOtherServed = true;
    await becomes('large', { status: 'True' });
  });

  test('reports one that throws or is refused, harms no other object, and recovers', async () => {
    const replica = await startReplica('one');
    await put('thrower');
    await becomes('thrower', { status: 'True' });
    await Promise.all([
      put('thrower', { explode: true }),
      put('refused', { data: { 'not a key': '' } }),
      put('fine'),
    ]);
    await becomes('thrower', {
      status: 'False',
      reason: 'ReconcileError',
      message: 'boom',
      observedGeneration: 2,
    });
    await becomes('refused', {
      status: 'False',
      message: expect.stringMatching(/^cannot apply ConfigMap refused: .*not a key/),
    });
    await becomes('fine', { status: 'True' });
    await until(async () => {
      const events = (await lab.client.list(Event, { namespace })).items.map(
        ({ involvedObject, type, reason }) => `${involvedObject.name} ${type} ${reason}`,
      );
      expect(events.filter((event) => !event.startsWith('thrower')).sort()).toEqual([
        'fine Normal Ready',
        'fine Normal Rendered',
        'refused Warning WriteError',
      ]);
    });
    expect((await replica.get('/metrics')).text).toMatch(
      /controller_runtime_reconcile_errors_total\{controller="widget"\} [1-9]/,
    );
    expect((await replica.get('/metrics')).text.match(/^plinth_object_stalled.*/gm)).toEqual([
      `plinth_object_stalled{kind="Widget",namespace="${namespace}",name="refused"} 1`,
    ]);
    await put('thrower', { explode: false });
    await becomes('thrower', { status: 'True' });
  });

  test('does not take back a child that an orphaning delete has freed, though its cache still shows the owner', async () => {
    const replica = await startReplica('one');
    await put('a', { owns: true });
    await becomes('a', { status: 'True' });
    replica.proxy.holdWatches(/widgets/);
    const body = { propagationPolicy: 'Orphan' };
    await lab.client.request({
      method: 'DELETE',
      path: `/apis/example.test/v1/namespaces/${namespace}/widgets/a`,
      body,
    });
    // What the garbage collector does, which may not know of Widgets yet.
    await lab.client.mergePatch(ConfigMap, { namespace, name: 'a' }, { metadata: { ownerReferences: null } });
    await until(async () =>
      expect((await get(Widget, 'a'))?.metadata.finalizers ?? []).not.toContain('example.test/new'),
    );
    expect((await get(ConfigMap, 'a')).metadata.ownerReferences).toBeUndefined();
  });

  test("respells an old finalizer, keeps others', and holds deletion until its plan is done, paused or not", async () => {
    await lab.client.create(Secret, complete(Secret, { metadata: { namespace, name: 'input' } }));
    await put(
      'a',
      { secret: 'input' },
      {
        finalizers: ['example.test/old', 'example.test/theirs'],
        annotations: { 'plinth.internal/paused': 'true' },
      },
    );
    await startReplica('one');
    const finalizers = (expected) =>
      until(async () => expect((await get(Widget, 'a')).metadata.finalizers).toEqual(expected));
    await finalizers(['example.test/theirs', 'example.test/new']);
    await lab.client.delete(Widget, { namespace, name: 'a' });
    await becomes('a', { reason: 'InUse' });
    await lab.client.delete(Secret, { namespace, name: 'input' });
    await finalizers(['example.test/theirs']);
    expect(await get(ConfigMap, 'a')).toBeUndefined();
  });
});

describe('the process', () => {
  test("serves controller-runtime's metrics", async () => {
    const replica = await startReplica('one');
    await put('a');
    await becomes('a', { status: 'True' });
    const { text } = await replica.get('/metrics');
    const samples = [
      ...[
        'reconcile_total{controller="widget",result="success"}',
        'reconcile_time_seconds_count{controller="widget"}',
      ].map((name) => `controller_runtime_${name}`),
      ...['max_concurrent_reconciles{controller="widget"} 16', 'active_workers{controller="widget"}'].map(
        (name) => `controller_runtime_${name}`,
      ),
      ...[
        'depth',
        'adds_total',
        'retries_total',
        'queue_duration_seconds_count',
        'work_duration_seconds_count',
        'unfinished_work_seconds',
        'longest_running_processor_seconds',
      ].map((name) => `workqueue_${name}{name="widget",controller="widget"}`),
      `rest_client_requests_total{code="200",method="GET",host="${new URL(replica.proxy.url).host}"}`,
      'process_resident_memory_bytes',
    ];
    expect(samples.filter((sample) => !text.includes(`\n${sample}`))).toEqual([]);
  });

  test('is alive but not ready while a kind is forbidden, and objects that read it say why', async () => {
    const replica = await startReplica('one', {
      intercept: ({ url }, response) =>
        url.includes('/secrets') && !!response.writeHead(403).end('forbidden'),
    });
    await put('a', { secret: 'input' });
    await becomes('a', { status: 'False', message: 'cannot list secrets: forbidden' });
    expect([await replica.get('/readyz'), await replica.get('/healthz')]).toEqual([
      { status: 503, text: 'cannot list secrets: forbidden\n' },
      { status: 200, text: 'ok\n' },
    ]);
    replica.proxy.intercept = undefined;
    await becomes('a', { reason: 'NoSecret' });
    expect((await replica.get('/readyz')).status).toBe(200);
  });

  test('a stop finishes the running reconcile, and hands the Lease over without waiting for it to expire', async () => {
    // An hour, so that only a handover can end the wait.
    const leaseTiming = { durationSeconds: 3600 };
    const slow = slowCall();
    const first = await startReplica('one', { leaseTiming, callsFor: slow.callsFor });
    await first.leads(true);
    const gathered = [];
    const second = await startReplica('two', {
      leaseTiming,
      onGather: ({ status }) => gathered.push(status?.observedGeneration),
    });
    await until(async () => expect((await second.get('/readyz')).status).toBe(200));
    await put('a');
    await slow.begun();

    const stopped = first.stop();
    expect(await first.get('/readyz')).toEqual({ status: 503, text: 'stopping\n' });
    expect(gathered).toEqual([]);
    slow.proceed();
    await stopped;
    await renderedBy('a', 'two');
    expect(first.proxy.requests).toContainEqual(expect.stringMatching(/^PUT .*widgets\/a\/status/));
    expect((await get(Lease, 'plinth-toy-0')).spec.leaseTransitions).toBe(1);
  });

  test('a stop drops a pass that is still waiting for its inputs, which then writes nothing', async () => {
    const leaseTiming = { durationSeconds: 3600 };
    let answer;
    const first = await startReplica('one', {
      leaseTiming,
      onGather: () => new Promise((resolve) => (answer = resolve)),
    });
    await first.leads(true);
    await startReplica('two', { leaseTiming });
    await put('a');
    await until(() => expect(answer).toBeDefined());

    // It would never end if it waited for the pass.
    await first.stop();
    answer();
    await renderedBy('a', 'two');
    expect(
      first.proxy.requests.filter((request) => /^(PATCH .*configmaps|PUT .*status)/.test(request)),
    ).toEqual([]);
  });

  test('a leader that cannot renew stops writing before another takes over, and can lead again', async () => {
    const leaseTiming = { durationSeconds: 3, renewDeadlineMs: 2000, renewMs: 200 };
    const slow = slowCall();
    const first = await startReplica('one', { leaseTiming, callsFor: slow.callsFor });
    await first.leads(true);
    const second = await startReplica('two', { leaseTiming });
    await put('a');
    await slow.begun();

    // It can still write everything else, and does not see who holds the Lease.
    first.proxy.intercept = ({ url }) => url.includes('/leases');
    first.proxy.holdWatches(/leases|configmaps/);
    await renderedBy('a', 'two');
    expect((await first.get('/metrics')).text).toContain(
      'leader_election_master_status{name="plinth-toy-0"} 0',
    );
    slow.proceed();
    await until(async () =>
      expect((await first.get('/metrics')).text).toContain(
        'controller_runtime_active_workers{controller="widget"} 0',
      ),
    );
    expect(
      first.proxy.requests.filter((request) => /^(PATCH .*configmaps|PUT .*status)/.test(request)),
    ).toEqual([]);

    first.proxy.intercept = undefined;
    first.proxy.resumeWatches();
    await second.stop();
    await renderedBy('a', 'one');
  });
});

/** Fails every request of a replica for long enough to count as an outage. */
async function briefOutage({ proxy }) {
  const endsAt = performance.now() + 1500;
  await new Promise((resolve) => {
    proxy.intercept = (_, response) => {
      if (performance.now() < endsAt) return Boolean(response.destroy());
      resolve();
      return false;
    };
  });
}

test.each([
  ['once', () => undefined],
  ['twice in a row', briefOutage],
])(
  'a replica that was cut off %s notices a handover, though its old watch stays silent',
  async (_, earlier) => {
    const first = await startReplica('one', {
      leaseTiming: { durationSeconds: 2, renewDeadlineMs: 1500, renewMs: 200 },
    });
    await first.leads(true);
    await earlier(first);
    await put('before');
    await renderedBy('before', 'one');
    const second = await startReplica('two', { leaseTiming: { durationSeconds: 120 } });
    first.proxy.holdOpenWatches(/leases/);
    first.proxy.intercept = () => true;
    await second.leads(true);

    const before = first.proxy.requests.length;
    first.proxy.intercept = undefined;
    // Once a refused renewal has shown it the new holder, it has no more reason to write.
    await until(() =>
      expect(first.proxy.requests.slice(before).join()).toMatch(/GET [^,]*leases\/plinth-toy-0/),
    );
    await put('a');
    await renderedBy('a', 'two');
    await second.stop();
    // A silent watch is dropped after 35 s at the earliest, and the Lease would last for 120.
    await until(async () => expect(await first.held()).toEqual([0]), { timeoutMs: 15_000 });
  },
);

test('after an outage too short to end its term, a leader sees the changes that its old watches hold back', async () => {
  const leader = await startReplica('one', {
    leaseTiming: { durationSeconds: 120, renewDeadlineMs: 60_000, renewMs: 200 },
  });
  await put('a');
  await renderedBy('a', 'one');
  leader.proxy.holdOpenWatches(/widgets/);
  await Promise.all([briefOutage(leader), put('b')]);
  // A silent watch is dropped after 35 s at the earliest.
  await until(async () => expect((await get(ConfigMap, 'b'))?.data.by).toBe('one'), { timeoutMs: 15_000 });
});

describe('replicas with shards', () => {
  /** A namespace with a Widget for each of four shards, in the shards' order. */
  async function spread() {
    const namespaces = [];
    while (namespaces.filter(Boolean).length < 4) {
      const name = await newNamespace(lab);
      namespaces[shardOf(name, 4)] ??= name;
    }
    for (const each of namespaces) await put('a', {}, { namespace: each });
    return namespaces;
  }

  /** Waits until the shares have these sizes, and each namespace has been rendered by the replica that holds it. */
  const shared = (group, namespaces, sizes) =>
    until(
      async () => {
        const shares = await Promise.all(Object.values(group).map((replica) => replica.held()));
        expect([shares.map(({ length }) => length).sort(), shares.flat().sort()]).toEqual([
          sizes,
          [0, 1, 2, 3],
        ]);
        for (const [shard, each] of namespaces.entries())
          expect((await lab.client.get(ConfigMap, { namespace: each, name: 'a' }))?.data.by).toBe(
            Object.keys(group)[shares.findIndex((share) => share.includes(shard))],
          );
      },
      { timeoutMs: 120_000 },
    );

  test('share the namespaces as they come and go, and a shard moves only once its running pass has ended', async () => {
    const namespaces = await spread();
    // An hour, so that only a handover can move a shard.
    const options = { shards: 4, namespaces, leaseTiming: { durationSeconds: 3600 } };
    const slow = slowCall(({ spec }) => spec.slow);
    const passes = [];
    const startOne = (name) =>
      startReplica(name, {
        ...options,
        onGather: ({ metadata }) => passes.push([name, metadata.namespace]),
        callsFor: slow.callsFor,
      });
    const one = await startOne('one');
    await shared({ one }, namespaces, [4]);

    // The last shard is the first to be asked for.
    passes.length = 0;
    await put('a', { slow: true }, { namespace: namespaces[3] });
    await slow.begun();
    const two = await startOne('two');
    const asked = await until(async () => {
      const lease = await get(Lease, 'plinth-toy-3');
      expect(lease.metadata.annotations['plinth.internal/wanted-by']).not.toBe('');
      return lease;
    });
    await until(async () =>
      expect((await get(Lease, 'plinth-toy-3')).spec).toEqual({
        ...asked.spec,
        renewTime: expect.not.stringContaining(asked.spec.renewTime),
      }),
    );
    expect(passes.filter(([name]) => name === 'two')).toEqual([]);
    slow.proceed();

    const three = await startOne('three');
    await shared({ one, two, three }, namespaces, [1, 1, 2]);
    await Promise.all([one.stop(), two.stop()]);
    await shared({ three }, namespaces, [4]);
  });

  test("hold only their own shards' objects, and never take another shard's for absent", async () => {
    const namespaces = await spread();
    const group = {
      one: await startReplica('one', { shards: 4, namespaces }),
      two: await startReplica('two', { shards: 4, namespaces }),
    };
    await shared(group, namespaces, [2, 2]);
    const [ours] = await group.one.held();
    const [theirs] = await group.two.held();
    await put('b', { data: { 'not a key': '' } }, { namespace: namespaces[theirs] });
    await until(async () =>
      expect((await group.two.get('/metrics')).text).toContain('\nplinth_object_stalled{'),
    );
    await put('b', { secret: 'input', from: namespaces[theirs] }, { namespace: namespaces[ours] });
    await until(async () => {
      const { status } = await lab.client.get(Widget, { namespace: namespaces[ours], name: 'b' });
      expect(status?.conditions[0].message).toBe(
        `cannot list secrets: namespace ${namespaces[theirs]} is in another shard`,
      );
    });
    expect((await group.one.get('/metrics')).text).not.toContain('\nplinth_object_stalled{');
  });

  test('one that is cut off leaves its shards before the other takes them', async () => {
    const namespaces = await spread();
    const options = {
      shards: 4,
      namespaces,
      leaseTiming: { durationSeconds: 6, renewDeadlineMs: 4000, renewMs: 300 },
    };
    const group = { one: await startReplica('one', options), two: await startReplica('two', options) };
    await shared(group, namespaces, [2, 2]);
    group.one.proxy.intercept = () => true;
    group.one.proxy.holdWatches(/./);
    await until(async () => expect((await group.two.held()).length).toBeGreaterThan(2));
    expect(await group.one.held()).toEqual([]);
    await shared({ two: group.two }, namespaces, [4]);
    group.one.proxy.intercept = undefined;
    group.one.proxy.resumeWatches();
    await shared(group, namespaces, [2, 2]);
  });

  test('one whose watch of the Leases has gone silent keeps its shards through a write that it did not see', async () => {
    const replica = await startReplica('one', { shards: 4, leaseTiming: { renewMs: 200 } });
    await until(async () => expect(await replica.held()).toEqual([0, 1, 2, 3]));
    replica.proxy.holdWatches(/leases/);
    replica.proxy.intercept = ({ url }) => /leases\?.*limit=/.test(url);
    const touched = await lab.client.mergePatch(
      Lease,
      { namespace, name: 'plinth-toy-2' },
      { metadata: { labels: { touched: 'yes' } } },
    );
    await until(async () =>
      expect((await get(Lease, 'plinth-toy-2')).spec.renewTime > touched.spec.renewTime).toBe(true),
    );
    expect(await replica.held()).toEqual([0, 1, 2, 3]);
  });

  test('one with another number of shards refuses to work until the others have gone', async () => {
    const first = await startReplica('one', { shards: 2 });
    await until(async () => expect(await first.held()).toEqual([0, 1]));
    const second = await startReplica('two', { shards: 4 });
    await until(async () =>
      expect(await second.get('/readyz')).toEqual({
        status: 503,
        text: expect.stringMatching(/^--shards is 4, but .* as one of 2; /),
      }),
    );
    expect([await second.held(), await get(Lease, 'plinth-toy-2')]).toEqual([[], undefined]);
    await first.stop();
    await until(async () => expect(await second.held()).toEqual([0, 1, 2, 3]));
    expect((await second.get('/readyz')).status).toBe(200);
  });
});
