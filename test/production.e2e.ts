import { mkdirSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { Namespace, Pod, Service } from '@plinth/api-kubernetes';
import { createHttp } from '@plinth/keystone-client';
import { until } from '@plinth/lab';
import { OPENSTACK_IMAGE, SERVICE_IMAGE, startFullLab } from '@plinth/lab-node';
import { restrictedPod, signCertificate } from '@plinth/lab-stand-ins';
import { object, secret } from '@plinth/lab/testing';
import { blocksOf, openTerminal } from './guide';
import { newKeys, startIdentityProvider } from './identity-provider';

// These tests run the page's sections in order. Only the identity provider is simulated.

jest.setTimeout(900_000);

const PAGE = 'docs/production.md';
const KEYSTONE = 'https://keystone-public.openstack.svc:5000/v3';
const PLACEMENT = 'https://placement-public.openstack.svc:8778';
const FEDERATED = 'OS-FEDERATION/identity_providers/sso/protocols/openid';
const DASHBOARD = 'https://horizon.example.org/auth/websso/';
const CLIENT = { id: 'keystone', secret: 'client-pw-1', redirectUri: `${KEYSTONE}/redirect_uri` };
const ROOT = '--no-defaults --socket=/tmp/mariadb.sock -uroot';
const MARIADB = `cd /tmp
mariadb-install-db --no-defaults --datadir=/tmp/data --auth-root-authentication-method=normal --skip-test-db
exec mariadbd --no-defaults --datadir=/tmp/data --socket=/tmp/mariadb.sock --skip-name-resolve \
  --ssl-cert=/tls/tls.crt --ssl-key=/tls/tls.key`;

/** The clients run in the servers' pod. `openstack` gets the generated `cloudrc`, unless it is given a URL. */
const inPod = 'kubectl exec -i -n servers servers --';
const PROGRAMS = {
  mariadb: `exec ${inPod} mariadb ${ROOT} "$@"`,
  'mariadb-dump': `exec ${inPod} mariadb-dump ${ROOT} "$@"`,
  plinth: `exec ${process.execPath} ${resolve('dist/tools/cli/main.js')} "$@"`,
  openstack: `case "$*" in *--os-auth-url*) login= ;; *)
  login=$(kubectl -n openstack get secret openstack-config-secret -o go-template='{{.data.cloudrc | base64decode}}') ;;
esac
exec ${inPod} sh -c "$login"'
cd /tls && OS_CACERT=ca.crt exec openstack "$@"' sh "$@"`,
};

const http = createHttp(new Map(), 60_000);
let lab, ca, provider, run;

async function startServers() {
  const labels = { app: 'servers' };
  const metadata = { namespace: 'servers', labels };
  const spec = restrictedPod(
    {
      name: 'servers',
      image: OPENSTACK_IMAGE,
      command: ['sh', '-ec', `memcached &\n${MARIADB}`],
      readinessProbe: { tcpSocket: { port: 3306 }, periodSeconds: 1 },
      volumeMounts: [{ name: 'tls', mountPath: '/tls' }],
    },
    [{ name: 'tls', secret: { secretName: 'tls' } }],
  );
  const objects = [
    object(Namespace, 'servers'),
    secret('tls', signCertificate({ dnsNames: ['mariadb.servers.svc'] }, ca), metadata),
    ...Object.entries({ mariadb: 3306, memcached: 11211 }).map(([name, port]) =>
      object(Service, name, { spec: { selector: labels, ports: [{ port }] } }, metadata),
    ),
    object(Pod, 'servers', { spec }, metadata),
  ];
  await until(() => lab.kubectl(['apply', '-f', '-'], objects));
  await lab.kubectl(['wait', '-n', 'servers', 'pod/servers', '--for=condition=Ready', '--timeout=2m']);
}

/** The files that the page expects its reader to have. */
function writeUsersFiles(folder) {
  mkdirSync(folder);
  writeFileSync(join(folder, 'ca.crt'), ca['tls.crt']);
  writeFileSync(join(folder, 'services.yaml'), blocksOf(PAGE, 'yaml', 'The services')[0]);
  for (const service of ['keystone', 'placement']) {
    const dnsNames = ['public', 'internal'].map((endpoint) => `${service}-${endpoint}.openstack.svc`);
    const pair = signCertificate({ dnsNames }, ca);
    for (const part of ['crt', 'key']) writeFileSync(join(folder, `${service}.${part}`), pair[`tls.${part}`]);
  }
}

beforeAll(async () => {
  lab = await startFullLab({ crds: ['deploy/crds', 'deploy/optional-crds'] });
  ca = signCertificate({ commonName: 'ca', isCA: true });
  provider = await startIdentityProvider(ca, CLIENT);
  for (const app of ['keystone', 'placement'])
    await lab.startApp(app, { args: [`--default-image=${SERVICE_IMAGE}`] });
  await startServers();
  const cwd = join(lab.folder, 'user');
  writeUsersFiles(cwd);
  const variables = {
    ISSUER: provider.issuer,
    JWKS_URI: `${provider.issuer}/keys`,
    CLIENT_SECRET: CLIENT.secret,
    ACCESS_TOKEN: provider.sign({}),
    DASHBOARD,
  };
  run = await openTerminal(lab, { cwd, variables, programs: PROGRAMS });
});

afterAll(() => {
  provider?.stop();
  return lab?.stop();
});

const follow = (...headings) => run(headings.flatMap((heading) => blocksOf(PAGE, 'sh', heading)).join('\n'));
const request = (method, url, headers, body) => http({ method, url, headers, body, ca: ca['tls.crt'] });
const withBearer = (token) =>
  request('POST', `${KEYSTONE}/${FEDERATED}/auth`, { authorization: `Bearer ${token}` });

/** ada's token for the project. */
async function logIn() {
  const { headers } = await withBearer(provider.sign({}));
  const identity = { methods: ['token'], token: { id: headers['x-subject-token'] } };
  const scope = { project: { name: 'demo', domain: { id: 'default' } } };
  const scoped = await request('POST', `${KEYSTONE}/auth/tokens`, {}, { auth: { identity, scope } });
  return scoped.headers['x-subject-token'];
}

const listings = (token) =>
  Promise.all(
    [`${KEYSTONE}/services`, `${PLACEMENT}/resource_providers`].map(
      async (url) => (await request('GET', url, { 'x-auth-token': token })).status,
    ),
  );

describe('the production page [slow]', () => {
  test('gives both services over TLS, on a database that takes nothing else', async () => {
    await follow('The database', 'TLS', 'The services');
    expect(await run('openstack resource provider create compute-0 -f value -c name')).toBe('compute-0\n');
    const urls = await run('openstack endpoint list -f value -c URL');
    expect(urls.match(/^\w+(?=:)/gm)).toEqual(Array(4).fill('https'));
  });

  test('an OpenID Connect access token gives a token, and a forged, foreign or expired one does not', async () => {
    expect(await follow('OpenID Connect')).toMatch(/\| id +\| gAAAA/);
    expect(JSON.parse((await withBearer(provider.sign({}))).text).token.user.name).toBe('ada');
    const refused = [
      provider.sign({}, newKeys()),
      provider.sign({ aud: 'another-client' }),
      provider.sign({ iss: 'https://elsewhere.example.org' }),
      provider.sign({ exp: 1 }),
    ];
    expect(await Promise.all(refused.map(async (token) => (await withBearer(token)).status))).toEqual([
      401, 401, 403, 401,
    ]);
    const claims = { 'OIDC-iss': provider.issuer, 'OIDC-sub': '1815', 'OIDC-preferred_username': 'ada' };
    const identity = { methods: ['openid'], openid: { identity_provider: 'sso', protocol: 'openid' } };
    expect((await request('POST', `${KEYSTONE}/auth/tokens`, claims, { auth: { identity } })).status).toBe(
      401,
    );
  });

  test('a browser that logs in at the provider gets a token for the dashboard', async () => {
    const url = `${KEYSTONE}/auth/${FEDERATED}/websso?origin=${DASHBOARD}`;
    expect(await run(`curl -fsSL --cacert ca.crt -c cookies -H 'Accept: text/html' '${url}'`)).toMatch(
      new RegExp(`action="${DASHBOARD}"[^]*name="token" value="gAAAA`),
    );
  });

  test('the policy lets an auditor list what she could not', async () => {
    expect(await listings(await logIn())).toEqual([403, 403]);
    await follow('Policy');
    await run('openstack role add --group staff --project demo auditor');
    // A pod of the earlier policy may still be stopping.
    await until(async () => expect(await listings(await logIn())).toEqual([200, 200]), { timeoutMs: 60_000 });
  });

  test('a backup brings back tokens, credentials and providers after the namespace and the databases are lost', async () => {
    const token = await logIn();
    await run('openstack credential create admin kept');
    await follow('Back up');
    await run(`kubectl delete namespace openstack
      mariadb -e 'DROP DATABASE keystone; DROP DATABASE placement; DROP USER keystone, placement'
      ${inPod} python3 -c 'import pymemcache; pymemcache.Client("localhost").flush_all(noreply=False)'`);
    await follow('Restore');
    expect(await listings(token)).toEqual([200, 200]);
    expect(
      await run(
        'openstack credential list -f value -c Data; openstack resource provider list -f value -c name',
      ),
    ).toBe('kept\ncompute-0\n');
  });
});
