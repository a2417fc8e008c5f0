import { join } from 'node:path';
import { complete } from '@plinth/api-kubernetes';
import { toPermissiveCrd } from '@plinth/api-schema';
import { borrowLab, FaultProxy, until } from '@plinth/lab';
import { ApiClient, Connection, createLogger, Informer, kubeConfigFromFile, Transport } from '../src';
import { ConfigMap, Gadget, newNamespace } from './kinds';

let lab, proxy, namespace, token, kubeconfig, client;

beforeAll(async () => {
  lab = await borrowLab();
  token = kubeConfigFromFile(lab.controlPlane.kubeconfig)().getCurrentUser().token;
}, 600_000);
afterAll(() => lab?.stop());

function connect(options = {}) {
  const connection = new Connection(kubeConfigFromFile(kubeconfig));
  lab.onStop(() => connection.close());
  return new ApiClient(new Transport(connection, { userAgent: 'test', ...options }), 'test');
}

beforeEach(async () => {
  [proxy, namespace] = await Promise.all([FaultProxy.start(lab), newNamespace(lab)]);
  kubeconfig = lab.controlPlane.writeKubeconfig(
    join(lab.folder, `${namespace}.kubeconfig`),
    token,
    proxy.url,
  );
  client = connect();
});

const everyCharacter = Array.from({ length: 0x10000 }, (_, code) => String.fromCharCode(code)).filter(
  (text) => text.isWellFormed(),
);
const labels = { mine: 'yes' };
const configMap = (name, data = {}) => complete(ConfigMap, { metadata: { namespace, name, labels }, data });
const answer = (response, code, headers, body = '') => !!response.writeHead(code, headers).end(body);
/** Disturbs the next request that matches, and no other. */
const once = (pattern, disturb) => {
  proxy.intercept = (request, response) =>
    pattern.test(request.url) && ((proxy.intercept = undefined), disturb(response));
};

describe('the client', () => {
  test('sends many requests over one connection, and text arrives as it was sent', async () => {
    const sockets = new Set();
    proxy.intercept = ({ socket }) => !sockets.add(socket);
    const data = { text: `${everyCharacter.join(' ')} 😀` };
    for (let n = 0; n < 3; n++) await client.apply(ConfigMap, configMap('a', { ...data, n: `${n}` }));
    expect((await client.get(ConfigMap, { namespace, name: 'a' })).data).toEqual({ ...data, n: '2' });
    expect(sockets.size).toBe(1);
  });

  test('waits as long as a 429 asks, and then succeeds', async () => {
    once(/configmaps/, (response) => answer(response, 429, { 'retry-after': '1' }));
    const started = performance.now();
    await client.create(ConfigMap, configMap('a'));
    expect([proxy.requests.length, performance.now() - started >= 990]).toEqual([2, true]);
  });

  test("repeats a read after the server's error, twice at most, and never a write", async () => {
    once(/configmaps/, (response) => answer(response, 500, {}));
    expect((await client.list(ConfigMap, { namespace, labels })).items).toEqual([]);
    proxy.intercept = (_request, response) => answer(response, 500, {});
    await expect(client.list(ConfigMap, { namespace })).rejects.toMatchObject({ code: 500 });
    await expect(client.create(ConfigMap, configMap('a'))).rejects.toMatchObject({ code: 500 });
    expect(proxy.requests).toHaveLength(2 + 3 + 1);
  });

  test('has an unknown field refused, in an apply as in a create', async () => {
    const misspelt = { ...configMap('a'), dada: {} };
    await expect(client.create(ConfigMap, misspelt)).rejects.toThrow('dada');
    await expect(client.apply(ConfigMap, misspelt)).rejects.toThrow('dada');
  });

  test('gives up at its deadline: on a silent server, on half a body, and on a 429 that asks for longer', async () => {
    const get = () => connect({ deadlineMs: 500 }).get(ConfigMap, { namespace, name: 'a' });
    once(/configmaps/, () => true);
    await expect(get()).rejects.toThrow('did not answer within 500 ms');
    once(/configmaps/, (response) => (response.writeHead(200).write('{'), true));
    await expect(get()).rejects.toThrow('did not answer within 500 ms');
    once(/configmaps/, (response) => answer(response, 429, { 'retry-after': '60' }));
    await expect(get()).rejects.toMatchObject({ code: 429 });
  });

  test('reads its credentials again when they are refused', async () => {
    lab.controlPlane.writeKubeconfig(kubeconfig, 'expired', proxy.url);
    const expired = connect();
    await expect(expired.list(ConfigMap, { namespace })).rejects.toMatchObject({ code: 401 });
    lab.controlPlane.writeKubeconfig(kubeconfig, token, proxy.url);
    expect((await expired.create(ConfigMap, configMap('a'))).metadata.uid).toBeDefined();
  });

  test('sends nothing once its guard has lapsed, not even a retry', async () => {
    let lapsed = false;
    once(/configmaps/, (response) => (lapsed = answer(response, 429, {})));
    const check = () => {
      if (lapsed) throw new Error('lapsed');
    };
    await expect(
      client.under({ signal: new AbortController().signal, check }).create(ConfigMap, configMap('a')),
    ).rejects.toThrow('lapsed');
    expect(proxy.requests).toHaveLength(1);
  });

  test('lists in pages, and gives listed objects their kind', async () => {
    for (const name of 'abcde') await lab.client.create(ConfigMap, configMap(name));
    const { items } = await client.list(ConfigMap, { namespace, labels, pageSize: 2 });
    expect([
      items.map(({ kind, metadata }) => `${kind} ${metadata.name}`).join(),
      proxy.requests.length,
    ]).toEqual([[...'abcde'].map((name) => `ConfigMap ${name}`).join(), 3]);
  });

  test('refuses a field that the server would drop, and a name that would lead elsewhere', async () => {
    await expect(client.create(ConfigMap, { ...configMap('a'), dtaa: {} })).rejects.toThrow(
      'unknown field "dtaa"',
    );
    await expect(client.get(ConfigMap, { namespace, name: '..' })).rejects.toThrow('cannot be the name');
  });
});

describe('an informer', () => {
  let informer;
  afterEach(() => informer.stop());

  async function inform(kind = ConfigMap, timing = {}) {
    const changes = [];
    const onChange = (before, after) =>
      changes.push(
        `${(after ?? before).metadata.name} ${after ? (before ? 'changed' : 'added') : 'deleted'}`,
      );
    informer = new Informer(kind, {
      client,
      log: createLogger('test', 'silent'),
      selection: { namespace, labels },
      timing: { retryMaxMs: 200, ...timing },
      onChange,
    });
    await informer.start();
    return changes;
  }
  const count = (pattern) => proxy.requests.filter((request) => pattern.test(request)).length;
  const LIST = /limit=/;
  const WATCH = /watch=true/;
  const watching = () => until(() => expect(count(WATCH)).toBeGreaterThan(0));

  test('resumes after a reset without listing again, and misses nothing', async () => {
    const changes = await inform();
    await watching();
    proxy.holdWatches(WATCH);
    await lab.client.create(ConfigMap, configMap('a'));
    proxy.resetWatches();
    proxy.resumeWatches();
    await until(() => expect(changes).toEqual(['a added']));
    expect(count(LIST)).toBe(1);
  });

  test.each([410, 504])(
    'lists again after a %d in the stream, and finds what went and came meanwhile',
    async (code) => {
      for (const name of ['goes', 'returns', 'stays']) await lab.client.create(ConfigMap, configMap(name));
      const changes = await inform();
      await watching();
      proxy.holdWatches(WATCH);
      for (const name of ['goes', 'returns']) await lab.client.delete(ConfigMap, { namespace, name });
      const returned = await lab.client.create(ConfigMap, configMap('returns'));
      changes.length = 0;
      once(WATCH, (response) =>
        answer(response, 200, {}, `${JSON.stringify({ type: 'ERROR', object: { kind: 'Status', code } })}\n`),
      );
      proxy.resetWatches();
      await until(() => expect(changes.toSorted()).toEqual(['goes deleted', 'returns changed']));
      expect(informer.store.get(returned.metadata).metadata.uid).toBe(returned.metadata.uid);
    },
  );

  test('gives up on a watch that has gone silent', async () => {
    once(WATCH, (response) => (response.writeHead(200).flushHeaders(), true));
    const changes = await inform(ConfigMap, { timeoutSeconds: 1, graceMs: 100 });
    await lab.client.create(ConfigMap, configMap('a'));
    await until(() => expect(changes).toEqual(['a added']));
    expect(count(WATCH)).toBeGreaterThan(1);
  });

  test('backs off from a server that closes each watch at once', async () => {
    proxy.intercept = ({ url }, response) => WATCH.test(url) && answer(response, 200, {});
    const started = performance.now();
    await inform();
    await until(() => expect(count(WATCH)).toBeGreaterThanOrEqual(4));
    expect(performance.now() - started).toBeGreaterThan(350);
  });

  test('says why it cannot list, and recovers', async () => {
    proxy.intercept = (_request, response) => answer(response, 503, {}, 'no upstream');
    await inform();
    expect([informer.availability, informer.problem]).toEqual(['unknown', 'no upstream']);
    proxy.intercept = undefined;
    await until(() => expect([informer.availability, informer.problem]).toEqual(['served', undefined]));
  });

  test('follows an API that is installed after its start, and removed again', async () => {
    const changes = await inform(Gadget);
    expect(informer.availability).toBe('absent');
    await lab.kubectl(['create', '-f', '-'], [toPermissiveCrd(Gadget)]);
    await until(() =>
      lab.client.create(Gadget, complete(Gadget, { metadata: { namespace, name: 'a', labels } })),
    );
    await until(() => expect(changes).toEqual(['a added']));
    await lab.kubectl(['delete', 'crd', 'gadgets.example.test']);
    await until(() => expect([informer.availability, changes]).toEqual(['absent', ['a added', 'a deleted']]));
  });
});
