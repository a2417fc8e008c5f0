import { join } from 'node:path';
import { complete, controllerReference, ServiceAccount } from '@plinth/api-kubernetes';
import { toPermissiveCrd } from '@plinth/api-schema';
import { borrowLab, FaultProxy, until } from '@plinth/lab';
import {
  apply,
  changeFinalizers,
  createIfAbsent,
  createLogger,
  independently,
  kubeConfigFromFile,
  remove,
  update,
} from '../src';
import { Cache } from '../src/cache/cache';
import { InformerPool } from '../src/cache/informer-pool';
import { topicOf } from '../src/cache/subscriptions';
import { TrackingReader } from '../src/cache/tracking-reader';
import { confirm } from '../src/reconcile/confirm';
import { OutdatedError, Writer } from '../src/write/writer';
import { ConfigMap, Deployment, newNamespace, Secret, Widget } from './kinds';

let pool, lab, proxy, namespace, client, cache, writer;
const log = createLogger('test', 'silent');

beforeAll(async () => void (lab = await borrowLab()), 600_000);
afterAll(() => lab?.stop());

beforeEach(async () => {
  [proxy, namespace] = await Promise.all([FaultProxy.start(lab), newNamespace(lab)]);
  const { token } = kubeConfigFromFile(lab.controlPlane.kubeconfig)().getCurrentUser();
  const connection = lab.controlPlane.connect(
    lab.controlPlane.writeKubeconfig(join(lab.folder, namespace), token, proxy.url),
    'ours',
  );
  lab.onStop(connection.close);
  client = connection.client;
  const writes = ['apply', 'create', 'update', 'finalizers', 'delete'];
  const uses = [
    { kind: ConfigMap, writes },
    { kind: Deployment, writes: ['apply'], labels: { app: 'a' } },
    { kind: Secret, writes, onDemand: true },
    { kind: ServiceAccount, onDemand: true, followed: true },
  ];
  pool = new InformerPool({ client, log });
  cache = new Cache(uses, { client, pool, namespaces: [namespace] });
  writer = new Writer(client, cache, log);
  await pool.start();
});
afterEach(() => pool.stop());

const ref = (name = 'a') => ({ namespace, name });
const cached = (kind, name) => new TrackingReader(cache).get(kind, ref(name));
const stored = (kind, name) => lab.client.get(kind, ref(name));
const caughtUp = (kind) =>
  until(async () =>
    expect((await cached(kind))?.metadata.resourceVersion).toBe(
      (await stored(kind))?.metadata.resourceVersion,
    ),
  );
const withData = (data, metadata = {}) => ({ metadata: { ...ref(), ...metadata }, data });
const theyCreate = (kind, manifest) => lab.client.create(kind, complete(kind, manifest));
const writeCount = () => proxy.requests.filter((request) => !request.startsWith('GET')).length;
const ensure = async (kind, manifest) => writer.writeDeclared(apply(kind, manifest, await cached(kind)));

const container = (name, more = {}) => ({ name, image: 'image', ...more });
const deployment = (pod, metadata = {}) => ({
  metadata: { ...ref(), labels: { app: 'a' }, ...metadata },
  spec: {
    replicas: 0,
    selector: { matchLabels: { app: 'a' } },
    template: { metadata: { labels: { app: 'a' } }, spec: pod },
  },
});

describe('apply', () => {
  test("is skipped when nothing differs, also by a new process and beside other people's fields", async () => {
    const manifest = deployment(
      { containers: [container('main', { env: [{ name: 'A', value: '1' }], args: ['x'] })] },
      { finalizers: ['example.org/ours'] },
    );
    await ensure(Deployment, manifest);
    await lab.client.apply(
      Deployment,
      complete(
        Deployment,
        deployment({ containers: [container('injected')] }, { finalizers: ['example.org/theirs'] }),
      ),
    );
    await caughtUp(Deployment);
    writer = new Writer(client, cache, log);
    expect([await ensure(Deployment, manifest), writeCount()]).toEqual([{ changed: false }, 1]);
  });

  test("is skipped for keys that are also the names of an object's own parts", async () => {
    const manifest = withData(JSON.parse('{"__proto__":"a","constructor":"b"}'));
    await ensure(ConfigMap, manifest);
    writer = new Writer(client, cache, log);
    await ensure(ConfigMap, manifest);
    expect(writeCount()).toBe(1);
  });

  test('is skipped for a manifest that the server rewrites or fills in', async () => {
    const manifest = deployment({
      containers: [
        container('main', { resources: { limits: { memory: '1024Mi' } }, ports: [{ containerPort: 80 }] }),
      ],
    });
    for (let pass = 0; pass < 3; pass++) await ensure(Deployment, manifest);
    expect(writeCount()).toBe(1);
  });

  test('repairs a changed field and a removed one, and removes one that left the manifest', async () => {
    await ensure(ConfigMap, withData({ a: '1', b: '2' }));
    for (const data of [{ a: 'drift', theirs: 'x' }, { b: null }]) {
      await lab.client.mergePatch(ConfigMap, ref(), { data });
      await caughtUp(ConfigMap);
      expect((await ensure(ConfigMap, withData({ a: '1', b: '2' }))).stored.data).toEqual({
        a: '1',
        b: '2',
        theirs: 'x',
      });
    }
    expect((await ensure(ConfigMap, withData({ a: '1' }))).stored.data).toEqual({ a: '1', theirs: 'x' });
  });

  test.each(['manager', 'main'])(
    "takes over the fields of a predecessor called %s, so that its init container goes, and leaves a third party's",
    async (name) => {
      const original = deployment({
        initContainers: [container('init')],
        containers: [container('main'), container('log')],
      });
      await lab.connect(name).create(Deployment, complete(Deployment, original));
      await lab.client.mergePatch(Deployment, ref(), { metadata: { annotations: { theirs: 'x' } } });
      await until(async () => expect((await cached(Deployment)).status.observedGeneration).toBe(2));
      const { stored: taken } = await until(() =>
        ensure(Deployment, deployment({ containers: [container('main')] })),
      );
      expect(taken.spec.template.spec.initContainers).toBeUndefined();
      expect([
        taken.spec.template.spec.containers.map(({ name }) => name),
        taken.metadata.annotations.theirs,
      ]).toEqual([['main'], 'x']);
    },
  );

  const applyUntil = (manifest) =>
    until(async () => (await ensure(Deployment, manifest)).stored ?? stored(Deployment));
  const setPod = (manager, pod, metadata) =>
    lab.connect(manager).mergePatch(Deployment, ref(), { metadata, spec: { template: { spec: pod } } });

  test.each(['manager', 'vino'])('takes over the fields of %s again after a rollback', async (name) => {
    const withPassword = (source) => ({
      containers: [container('main', { env: [{ name: 'PASSWORD', ...source }] })],
    });
    const theirs = { ...withPassword({ value: 'plain' }), initContainers: [container('init')] };
    const valueFrom = { secretKeyRef: { name: 'login', key: 'password' } };
    await lab.connect(name).create(Deployment, complete(Deployment, deployment(theirs)));
    for (let round = 0; round < 3; round++) {
      await caughtUp(Deployment);
      const { spec } = (await applyUntil(deployment(withPassword({ valueFrom })))).spec.template;
      expect([spec.containers[0].env, spec.initContainers]).toEqual([
        [{ name: 'PASSWORD', valueFrom }],
        undefined,
      ]);
      await setPod(name, theirs);
    }
  });

  test("leaves what another operator of the predecessor's name has added, before the takeover or after it", async () => {
    const metadata = { finalizers: ['example.org/theirs'], annotations: { theirs: 'x' } };
    const withImage = (image) => deployment({ containers: [container('main', { image })] });
    await lab.connect('manager').create(Deployment, complete(Deployment, withImage('first')));
    await setPod('manager', {}, metadata);
    await caughtUp(Deployment);
    expect((await applyUntil(withImage('second'))).metadata).toMatchObject(metadata);

    await setPod('manager', { priorityClassName: 'theirs' });
    await caughtUp(Deployment);
    const { spec, metadata: after } = await applyUntil(withImage('third'));
    expect([spec.template.spec.priorityClassName, after]).toMatchObject(['theirs', metadata]);
  });

  test('a label that both set is ours to remove after the takeover', async () => {
    const labelled = (labels) =>
      deployment({ containers: [container('main')] }, { labels: { app: 'a', ...labels } });
    await lab.connect('manager').create(Deployment, complete(Deployment, labelled({ tier: 'one' })));
    await caughtUp(Deployment);
    await applyUntil(labelled({ tier: 'one' }));
    expect((await applyUntil(labelled({}))).metadata.labels).toEqual({ app: 'a' });
  });

  test("leaves what a person has applied to a predecessor's object", async () => {
    await lab.connect('manager').create(ConfigMap, complete(ConfigMap, withData({ old: 'theirs' })));
    await lab.kubectl(['apply', '-f', '-'], [complete(ConfigMap, withData({ added: 'by hand' }))]);
    const live = await lab.client.get(ConfigMap, ref());
    const { stored } = await writer.write(apply(ConfigMap, withData({ new: 'ours' }), live));
    expect(stored.data).toEqual({ added: 'by hand', new: 'ours' });
  });

  test('restamps an owner whose UID a restore has changed', async () => {
    const owner = await theyCreate(Secret, { metadata: ref('owner') });
    const other = await theyCreate(Secret, { metadata: ref('other') });
    // A second owner keeps the garbage collector from deleting the child.
    const keeper = { ...controllerReference(other), controller: false };
    await theyCreate(
      ConfigMap,
      withData({}, { ownerReferences: [{ ...controllerReference(owner), uid: 'old' }, keeper] }),
    );
    await caughtUp(ConfigMap);
    const result = await until(() =>
      ensure(ConfigMap, withData({}, { ownerReferences: [controllerReference(owner)] })),
    );
    expect(result.stored.metadata.ownerReferences.map(({ uid }) => uid).sort()).toEqual(
      [owner.metadata.uid, other.metadata.uid].sort(),
    );
  });

  test('says so when an object that the watch leaves out is in the way', async () => {
    await theyCreate(Deployment, deployment({ containers: [container('theirs')] }, { labels: {} }));
    await expect(ensure(Deployment, deployment({ containers: [container('main')] }))).rejects.toMatchObject({
      name: 'ApiError',
      code: 409,
    });
  });
});

describe('a write that rests on a stale read changes nothing, and the cache catches up', () => {
  const ours = () => withData({ by: 'us' });
  const recreate = async () => {
    await lab.client.delete(ConfigMap, ref());
    await theyCreate(ConfigMap, withData({ by: 'them' }));
  };
  const edit = () => lab.client.mergePatch(ConfigMap, ref(), { data: { by: 'them' } });

  test.each([
    ['an apply to an object that has appeared', false, recreate, (live) => apply(ConfigMap, ours(), live)],
    ['an apply to an object that was made anew', true, recreate, (live) => apply(ConfigMap, ours(), live)],
    [
      'an exact apply to an object that has changed',
      true,
      edit,
      (live) => apply(ConfigMap, ours(), live, { exact: true }),
    ],
    [
      'a create of an object that has appeared',
      false,
      recreate,
      (live) => createIfAbsent(ConfigMap, ours(), live),
    ],
    ['an update of an object that has changed', true, edit, (live) => update(ConfigMap, ours(), live)],
    [
      'a finalizer on an object that has changed',
      true,
      edit,
      (live) => changeFinalizers(ConfigMap, live, { add: ['example.org/ours'] }),
    ],
    ['a delete of an object that was made anew', true, recreate, (live) => remove(ConfigMap, live)],
  ])('%s', async (_name, exists, interfere, plan) => {
    if (exists) await ensure(ConfigMap, withData({ by: 'nobody' }));
    const live = await cached(ConfigMap);
    proxy.holdWatches(/./);
    await interfere();
    const theirs = await stored(ConfigMap);
    await expect(writer.writeDeclared(plan(live))).rejects.toThrow(OutdatedError);
    expect([await stored(ConfigMap), await cached(ConfigMap)]).toEqual([theirs, theirs]);
  });
});

test('the cache shows each of our writes at once, and none is made twice', async () => {
  proxy.holdWatches(/./);
  const twice = async (plan) => {
    for (let pass = 0; pass < 2; pass++) await writer.writeDeclared(plan(await cached(ConfigMap)));
    return cached(ConfigMap);
  };
  expect(
    (await twice((live) => createIfAbsent(ConfigMap, withData({ key: live ? 'second' : 'first' }), live)))
      .data,
  ).toEqual({ key: 'first' });
  expect((await twice((live) => update(ConfigMap, { ...live, data: { key: 'next' } }, live))).data).toEqual({
    key: 'next',
  });
  await twice((live) => changeFinalizers(ConfigMap, live, { add: ['example.org/ours'] }));
  const terminating = await twice((live) => remove(ConfigMap, live));
  await writer.writeDeclared(changeFinalizers(ConfigMap, terminating, { remove: ['example.org/ours'] }));
  expect([await cached(ConfigMap), await stored(ConfigMap), writeCount()]).toEqual([undefined, undefined, 5]);

  const woken = jest.fn();
  await new TrackingReader(cache, woken).get(ConfigMap, ref());
  proxy.resumeWatches();
  await theyCreate(ConfigMap, { metadata: ref('later') });
  await until(async () => expect(await cached(ConfigMap, 'later')).toBeDefined());
  expect(woken).not.toHaveBeenCalled();
});

test('a write that the app has not declared is not sent', async () => {
  await expect(writer.writeDeclared(createIfAbsent(Deployment, deployment({}), undefined))).rejects.toThrow(
    'does not declare "create"',
  );
  expect(writeCount()).toBe(0);
});

describe('reading', () => {
  test('what was read, present or absent, wakes the reader, and nothing else does', async () => {
    const woken = [];
    await new TrackingReader(cache, () => woken.push('get')).get(ConfigMap, ref('a'));
    await new TrackingReader(cache, () => woken.push('list')).list(ConfigMap, {
      namespace,
      where: ({ data }) => data?.pick === 'me',
    });
    await theyCreate(ConfigMap, withData({}, { name: 'unrelated' }));
    await theyCreate(ConfigMap, withData({ pick: 'me' }, { name: 'picked' }));
    await lab.client.mergePatch(ConfigMap, ref('picked'), { data: { pick: 'not any more' } });
    await theyCreate(ConfigMap, withData({}));
    await until(() => expect(woken).toEqual(['list', 'list', 'get']));
  });

  test('a reader of one aspect is woken when that changes or an object comes or goes, and by nothing else', async () => {
    await theyCreate(ConfigMap, withData({ used: '1' }));
    await caughtUp(ConfigMap);
    const wakesAfter = async (change) => {
      let wakes = 0;
      await new TrackingReader(cache, () => wakes++).list(ConfigMap, {
        namespace,
        aspect: ({ data }) => data?.used,
      });
      await change();
      await caughtUp(ConfigMap);
      return wakes;
    };
    const patch = (data) => () => lab.client.mergePatch(ConfigMap, ref(), { data });
    expect(await wakesAfter(patch({ other: 'x' }))).toBe(0);
    expect(await wakesAfter(patch({ used: null }))).toBe(1);
    expect(await wakesAfter(() => lab.client.delete(ConfigMap, ref()))).toBe(1);
    expect(await wakesAfter(() => theyCreate(ConfigMap, withData({})))).toBe(1);
  });

  test('a followed object is fetched once and then kept current by the watch, and no other is held', async () => {
    const mark = (name, text) =>
      lab.client.apply(
        ServiceAccount,
        complete(ServiceAccount, { metadata: { ...ref(name), annotations: { text } } }),
      );
    const fetches = () =>
      proxy.requests
        .filter((request) => /serviceaccounts\//.test(request))
        .map((request) => request.split('/').at(-1));
    for (const text of ['one', 'two', 'three']) {
      await mark('theirs', text);
      await mark('a', text);
      await caughtUp(ServiceAccount);
      expect((await cached(ServiceAccount)).metadata.annotations).toEqual({ text });
    }
    expect(fetches()).toEqual(['a']);
    expect((await cached(ServiceAccount, 'theirs')).metadata.annotations).toEqual({ text: 'three' });
    expect(fetches()).toEqual(['a', 'theirs']);
  });

  test('a fresh read sees an object come and go, though the watch has shown neither', async () => {
    proxy.holdWatches(/./);
    const fresh = () => new TrackingReader(cache).get(Secret, ref(), { fresh: true });
    const theirs = await theyCreate(Secret, withData({ key: 'dmFsdWU=' }));
    expect([await cached(Secret), await fresh()]).toEqual([undefined, theirs]);
    await lab.client.delete(Secret, ref());
    expect([await cached(Secret), await fresh()]).toEqual([theirs, undefined]);
  });

  test('a reader can ask whether its reads are current, and only changes to those count', async () => {
    await ensure(ConfigMap, withData({ a: '1' }));
    proxy.holdWatches(/./);
    const confirmsAfter = async (change) => {
      const read = new TrackingReader(cache);
      await read.list(ConfigMap, { namespace, where: ({ data }) => data?.a !== undefined });
      await change();
      return read.confirm();
    };
    expect(await confirmsAfter(() => theyCreate(ConfigMap, withData({}, { name: 'unrelated' })))).toBe(true);
    expect(await confirmsAfter(() => lab.client.mergePatch(ConfigMap, ref(), { data: { a: '2' } }))).toBe(
      false,
    );
    expect(await confirmsAfter(() => theyCreate(ConfigMap, withData({ a: '1' }, { name: 'new' })))).toBe(
      false,
    );
    expect(await confirmsAfter(() => lab.client.delete(ConfigMap, ref('new')))).toBe(false);
    expect(await confirmsAfter(() => undefined)).toBe(true);
  });

  test.each([
    ['does not matter to its writes', { other: 'x' }, true, true],
    ['does not matter, but it has not asked to be made again', { other: 'x' }, false, false],
    ['takes a write away', { keep: 'a' }, true, false],
  ])('an irreversible plan, after an unseen change that %s', async (_, data, confirmedByReplanning, runs) => {
    await theyCreate(Secret, { metadata: ref() });
    await ensure(ConfigMap, withData({}));
    await caughtUp(Secret);
    proxy.holdWatches(/./);
    const read = new TrackingReader(cache);
    const plan = async () => {
      const { data: { keep } = {} } = await read.get(ConfigMap, ref());
      const secret = await read.get(Secret, ref());
      return { confirmedByReplanning, steps: [{ writes: keep ? [] : [remove(Secret, secret)] }] };
    };
    const first = await plan();
    await lab.client.mergePatch(ConfigMap, ref(), { data });
    expect(await confirm(first, read, plan)).toBe(runs);
  });

  test('an exact delete spares an object that has changed since it was read', async () => {
    await ensure(ConfigMap, withData({}));
    const seen = await cached(ConfigMap);
    await lab.client.mergePatch(ConfigMap, ref(), { data: { claimed: 'yes' } });
    await expect(writer.write(remove(ConfigMap, seen, { exact: true }))).rejects.toThrow(OutdatedError);
    await writer.write(remove(ConfigMap, await cached(ConfigMap), { exact: true }));
    expect(await stored(ConfigMap)).toBeUndefined();
  });

  test('a list by the start of the name fetches, and is woken by, no other Secret', async () => {
    let wakes = 0;
    const list = () => new TrackingReader(cache, () => wakes++).list(Secret, { namespace, namePrefix: 'a' });
    await list();
    for (const name of ['theirs', 'ab', 'a']) await theyCreate(Secret, { metadata: ref(name) });
    await until(() => expect(cache.of(Secret).entries()).toHaveLength(3));
    expect(wakes).toBe(2);
    expect((await list()).map(({ metadata }) => metadata.name)).toEqual(['a', 'ab']);
    expect(proxy.requests.filter((request) => request.endsWith('/theirs'))).toEqual([]);
  });

  test("other people's Secrets are not held, and one that is read is fetched once per version", async () => {
    const secret = (name, value) => complete(Secret, { metadata: ref(name), stringData: { value } });
    await lab.kubectl(['apply', '-f', '-'], [secret('theirs', 'hunter2'), secret('a', 'one')]);
    await caughtUp(Secret);
    expect(JSON.stringify(cache.of(Secret).entries())).not.toMatch(/hunter2|aHVudGVyMg/);
    const { resourceVersion } = (await lab.client.apply(Secret, secret('a', 'two'))).metadata;
    await until(() =>
      expect(cache.of(Secret).entries(ref('a'))).toMatchObject([{ metadata: { resourceVersion } }]),
    );
    const readers = await Promise.all([cached(Secret), cached(Secret)]);
    expect(readers.map(({ data }) => data.value)).toEqual(['dHdv', 'dHdv']);
    expect(proxy.requests.filter((request) => /secrets\//.test(request))).toEqual(
      Array(2).fill(`GET /api/v1/namespaces/${namespace}/secrets/a`),
    );
  });
});

test('independent finalizers from one version are all added, but not once anything else has changed', async () => {
  await theyCreate(ConfigMap, withData({}));
  const live = await until(
    async () => (await cached(ConfigMap)) ?? Promise.reject(new Error('not yet cached')),
  );
  const add = (name) => writer.write(independently([changeFinalizers(ConfigMap, live, { add: [name] })])[0]);
  const names = Array.from({ length: 20 }, (_, index) => `example.test/${index}`);
  await Promise.all(names.map(add));
  expect((await lab.client.get(ConfigMap, ref())).metadata.finalizers).toEqual(names);
  await lab.client.mergePatch(ConfigMap, ref(), { data: { changed: 'yes' } });
  await expect(add('example.test/late')).rejects.toThrow(OutdatedError);
});

async function cacheWithShortTimeouts(use) {
  const timing = { timeoutSeconds: 1, retryMaxMs: 100, patienceMs: 1000 };
  const informers = new InformerPool({ client, log, timing });
  const own = new Cache([use], { client, pool: informers, namespaces: [namespace] });
  lab.onStop(() => informers.stop());
  await informers.start();
  return Object.assign(own, { stop: () => informers.stop() });
}

test('a watch that keeps failing is a problem, a cache that cannot list either is not read, and both recover', async () => {
  const own = await cacheWithShortTimeouts({ kind: ConfigMap });
  const refuse = (pattern) => {
    proxy.intercept = ({ url }, response) => pattern.test(url) && !!response.writeHead(403).end('forbidden');
    proxy.resetWatches();
  };
  const wake = jest.fn();
  const read = () => new TrackingReader(own, wake).get(ConfigMap, ref());

  refuse(/configmaps.*watch=true/);
  await until(() => expect(own.problems()).toEqual(['cannot watch configmaps: forbidden']));
  await theyCreate(ConfigMap, withData({}));
  await until(async () => expect(await read()).toBeDefined());

  refuse(/configmaps/);
  await until(() => expect(read()).rejects.toThrow('cannot list configmaps: forbidden'));
  expect(own.problems()).toEqual(['cannot list configmaps: forbidden']);

  wake.mockClear();
  proxy.intercept = undefined;
  await until(() => expect([own.problems(), wake.mock.calls.length > 0]).toEqual([[], true]));
  await own.stop();
});

test('added status fields are left out under an older CRD, and written once it is replaced', async () => {
  const crd = toPermissiveCrd(Widget);
  const older = structuredClone(crd);
  const status = { type: 'object', properties: { old: { type: 'string' } } };
  older.spec.versions[0].schema.openAPIV3Schema = { type: 'object', properties: { status } };
  await lab.kubectl(['apply', '--server-side', '-f', '-'], [older]);
  await until(() => theyCreate(Widget, { metadata: ref() }));
  const own = await cacheWithShortTimeouts({ kind: Widget });
  const ownWriter = new Writer(client, own, log);
  const report = async () =>
    ownWriter.writeStatus(Widget, await new TrackingReader(own).get(Widget, ref()), { old: 'a', added: 'b' });

  expect((await until(report)).lost).toEqual(['status.added']);
  expect((await stored(Widget)).status).toEqual({ old: 'a' });
  await until(async () => {
    await report();
    const before = writeCount();
    await report();
    expect(writeCount()).toBe(before);
  });

  // As a controller is woken.
  own.of(Widget).subscriptions.add(topicOf({}), { wake: () => void report().catch(() => undefined) });
  await lab.kubectl(['apply', '--server-side', '-f', '-'], [crd]);
  await until(async () => expect((await stored(Widget)).status).toEqual({ old: 'a', added: 'b' }));
  await own.stop();
});
