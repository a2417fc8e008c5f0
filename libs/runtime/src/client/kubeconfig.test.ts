import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { stringify } from 'yaml';
import { Connection } from './connection';
import { kubeConfigFromFiles } from './kubeconfig';

const folder = mkdtempSync(join(tmpdir(), 'plinth-kubeconfig-'));
afterAll(() => rmSync(folder, { recursive: true }));
afterEach(() => jest.restoreAllMocks());

function file(name, content) {
  writeFileSync(join(folder, name), typeof content === 'string' ? content : stringify(content));
  return join(folder, name);
}

const kubeconfig = (server, user = {}, cluster = {}) => ({
  clusters: [{ name: 'main', cluster: { server, ...cluster } }],
  users: [{ name: 'main', user }],
  contexts: [{ name: 'main', context: { cluster: 'main', user: 'main' } }],
  'current-context': 'main',
});

test('a tokenFile is sent, and is read again after a refusal', async () => {
  file('token', 'first\n');
  const path = file('config', kubeconfig('https://127.0.0.1:1', { tokenFile: 'token' }));
  const connection = new Connection(() => kubeConfigFromFiles(path));
  expect((await connection.route()).options.headers.Authorization).toBe('Bearer first');
  file('token', 'second');
  connection.reload();
  expect((await connection.route()).options.headers.Authorization).toBe('Bearer second');
});

test('in a list, the first file with a name wins, and missing and empty files are skipped', () => {
  const paths = [
    join(folder, 'missing'),
    file('empty', ''),
    '',
    file('user', { users: [{ name: 'main', user: { token: 'mine' } }] }),
    file('a', kubeconfig('https://a.example.org', { token: 'other' })),
    file('b', { ...kubeconfig('https://b.example.org'), 'current-context': 'none' }),
  ];
  const config = kubeConfigFromFiles(paths.join(delimiter));
  expect([config.getCurrentCluster().server, config.getCurrentUser().token]).toEqual([
    'https://a.example.org',
    'mine',
  ]);
  expect(() => kubeConfigFromFiles(paths[0])).toThrow(`there is no file ${paths[0]}`);
});

const PROXY = 'http://proxy.example.org:3128';

test.each([
  ['https://api.example.org', {}, PROXY],
  ['https://192.0.2.1:6443', {}, PROXY],
  ['https://api.example.org', { 'proxy-url': 'http://own.example.org' }, 'http://own.example.org'],
  ['https://api.internal.example', {}, undefined],
  ['https://10.1.2.3:6443', {}, undefined],
  ['https://[fd00::1]:6443', {}, undefined],
  ['https://127.0.0.1:6443', {}, undefined],
  ['https://localhost:6443', {}, undefined],
])('with HTTPS_PROXY and NO_PROXY, %s with %j is reached through %s', (server, cluster, proxy) => {
  jest.replaceProperty(process, 'env', {
    HTTPS_PROXY: PROXY,
    NO_PROXY: '.internal.example,10.0.0.0/8,fd00::/8',
  });
  const config = kubeConfigFromFiles(file('proxied', kubeconfig(server, {}, cluster)));
  expect(config.getCurrentCluster().proxyUrl).toBe(proxy);
});
