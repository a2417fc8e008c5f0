import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';
import { complete } from '@plinth/api-kubernetes';
import { toPermissiveCrd } from '@plinth/api-schema';
import { borrowLab, until } from '@plinth/lab';
import { ApiClient, Connection, createLogger, kubeConfigFromFile, Transport } from '../src';
import { Cache } from '../src/cache/cache';
import { InformerPool } from '../src/cache/informer-pool';
import { ConfigMap, Gadget, newNamespace } from './kinds';

let lab, namespace, sockets, requests, client, pool;

beforeAll(async () => (lab = await borrowLab()), 600_000);
afterAll(() => lab?.stop());

// The relay passes TLS through, so the client and the API server agree on the protocol themselves.
beforeEach(async () => {
  [namespace, sockets, requests] = [await newNamespace(lab), new Set(), []];
  const { hostname, port } = new URL(lab.controlPlane.url);
  const relay = createServer((socket) => {
    const upstream = connect(Number(port), hostname);
    sockets.add(socket);
    socket.on('error', () => undefined).on('close', () => (sockets.delete(socket), upstream.destroy()));
    socket.pipe(upstream.on('error', () => socket.destroy())).pipe(socket);
  }).listen(0, hostname);
  await once(relay, 'listening');
  const { token } = kubeConfigFromFile(lab.controlPlane.kubeconfig)().getCurrentUser();
  const server = `https://${hostname}:${relay.address().port}`;
  const connection = new Connection(
    kubeConfigFromFile(lab.controlPlane.writeKubeconfig(join(lab.folder, namespace), token, server)),
  );
  const onResponse = ({ code }) => requests.push(code);
  client = new ApiClient(new Transport(connection, { userAgent: 'test', onResponse }), 'test');
  pool = new InformerPool({ client, log: createLogger('test', 'silent'), timing: { retryMaxMs: 100 } });
  lab.onStop(() => (connection.close(), relay.close()));
});
afterEach(() => pool.stop());

const among = (count) => [namespace, ...Array.from({ length: count - 1 }, (_, index) => `absent-${index}`)];
const create = (kind, name, where = namespace) =>
  lab.client.create(kind, complete(kind, { metadata: { namespace: where, name } }));
const sees = (cache, kind, name) =>
  until(() => expect(cache.of(kind).entries({ namespace, name })).toHaveLength(1));

test('the watches of 300 namespaces share a few connections, and resume when those break', async () => {
  const cache = new Cache([{ kind: ConfigMap }], { client, pool, namespaces: among(300) });
  await pool.start();
  await until(() => expect(requests).toHaveLength(600));
  expect([client.isMultiplexed, sockets.size <= 5]).toEqual([true, true]);
  await create(ConfigMap, 'before');
  await sees(cache, ConfigMap, 'before');
  for (const socket of sockets) socket.destroy();
  await create(ConfigMap, 'after');
  await sees(cache, ConfigMap, 'after');
});

test('a kind that is not installed is not asked for again until the server has other kinds', async () => {
  const cache = new Cache([{ kind: Gadget }], { client, pool, namespaces: among(10) });
  await pool.start();
  const count = (code) => requests.filter((each) => each === code).length;
  await until(() => expect(count('304')).toBeGreaterThan(5));
  const [lists, polls] = [count('404'), count('304')];
  await until(() => expect(count('304')).toBeGreaterThan(polls + 5));
  expect(count('404')).toBe(lists);
  await lab.kubectl(['create', '-f', '-'], [toPermissiveCrd(Gadget)]);
  await until(() => create(Gadget, 'a'));
  await sees(cache, Gadget, 'a');
});

test('two apps share one watch, and each sees only the namespaces of its own shards', async () => {
  const other = await newNamespace(lab);
  const [ours, theirs] = [namespace, other].map(
    (own) =>
      new Cache([{ kind: ConfigMap }], { client, pool, namespaces: [], scope: () => (name) => name === own }),
  );
  await pool.start();
  await create(ConfigMap, 'b', other);
  await create(ConfigMap, 'a');
  await sees(ours, ConfigMap, 'a');
  const namesIn = (cache) =>
    cache
      .of(ConfigMap)
      .entries()
      .map(({ metadata }) => metadata.name)
      .filter((name) => name.length === 1);
  expect([namesIn(ours), namesIn(theirs), requests]).toEqual([['a'], ['b'], ['200', '200']]);
});
