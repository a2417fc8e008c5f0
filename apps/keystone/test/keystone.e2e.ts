import { KeystoneApi, KeystoneEndpoint, KeystoneService } from '@plinth/api-keystone';
import { CronJob, Job, Namespace, Secret } from '@plinth/api-kubernetes';
import { MariaDbAccount } from '@plinth/api-openstack';
import { isTrue } from '@plinth/conditions';
import { createHttp, IdentityClient } from '@plinth/keystone-client';
import { OPENSTACK_IMAGE, SERVICE_IMAGE, startFullLab } from '@plinth/lab-node';
import { OPENSTACK_KINDS, runOpenstack, SimulatedMariaDb, simulateMemcached } from '@plinth/lab-stand-ins';
import { ServiceNamespace } from '@plinth/lab-stand-ins/testing';
import { saying } from '@plinth/lab/testing';
import { expectKeystoneBehaviour, SECURITY_COMPLIANCE } from './conformance';
import {
  api,
  BACKDATED,
  certificates,
  endpoint,
  external,
  login,
  memcached,
  passwords,
  ringOf,
  service,
  standalone,
  SUBJECT,
  TLS,
} from './fixtures';

// Everything here is real but the MariaDB and Memcached operators, whose stand-ins run real servers.

jest.setTimeout(600_000);

const AWKWARD = ['-a$b@c%/#x', '$(HOME)', `"it's" \\ both\\`, 'pässwörd-пароль'];
const SMALL = { httpdCustomization: { processNumber: 1 } };
const http = createHttp(new Map(), 30_000);
let lab, mariadb, app;

beforeAll(async () => {
  lab = await startFullLab({ crds: ['deploy/crds/keystone'], foreignKinds: OPENSTACK_KINDS });
  mariadb = await SimulatedMariaDb.start(lab, OPENSTACK_IMAGE);
  await simulateMemcached(lab, OPENSTACK_IMAGE);
  app = await lab.startApp('keystone', {
    args: [`--default-image=${SERVICE_IMAGE}`, '--catalog-check-seconds=10', '--log-level=debug'],
  });
});

afterAll(async () => {
  const log = app?.output() ?? '';
  await lab?.stop();
  expect(
    [...AWKWARD, 'admin-pw', 'placement-pw', 'database-pw'].filter((password) => log.includes(password)),
  ).toEqual([]);
});

async function newNamespace(namespace) {
  const ns = await new ServiceNamespace(lab, namespace, SUBJECT, 150_000).create();
  await mariadb.provide(namespace);
  return ns;
}

const removeNamespace = ({ namespace }) => lab.client.delete(Namespace, { name: namespace });
const urlOf = ({ namespace }, name = 'internal') => `http://keystone-${name}.${namespace}.svc:5000`;
const openstack = ({ namespace }, args, caBundle) =>
  runOpenstack(lab, { namespace, image: OPENSTACK_IMAGE, caBundle }, args.split(' '));
const expectToken = async (ns, caBundle) =>
  expect(await openstack(ns, 'token issue -f value -c id', caBundle)).toMatch(/^gAAAA[\w-]{100,}$/);

async function issue(ns, identity, scope = { system: { all: true } }) {
  const { status, headers } = await http({
    method: 'POST',
    url: `${urlOf(ns)}/v3/auth/tokens?nocatalog`,
    body: { auth: { identity, scope } },
  });
  return status === 201 ? headers['x-subject-token'] : status;
}
const logIn = (ns, name, password, scope) =>
  issue(
    ns,
    { methods: ['password'], password: { user: { name, domain: { id: 'default' }, password } } },
    scope,
  );
const validate = async (ns, token, name) =>
  (
    await http({
      method: 'GET',
      url: `${urlOf(ns, name)}/v3/auth/tokens?nocatalog`,
      headers: { 'x-auth-token': token, 'x-subject-token': token },
    })
  ).status;

/** Forces a rotation, and resolves once it has happened. */
async function rotate(ns) {
  const [staged] = ringOf(await ns.get(Secret));
  await ns.patch(Secret, 'keystone', BACKDATED);
  await ns.until(Secret, 'keystone', (keys) => expect(ringOf(keys).at(-1)).toBe(staged));
}

describe('on mariadb-operator and Memcached, with two replicas', () => {
  // With tokens cached, a pod that lacked a key would not show it.
  const spec = { ...SMALL, replicas: 2, customServiceConfig: '[token]\ncaching = false\n' };
  let ns;
  let adminPassword = 'admin-pw-1';
  const admin = () => new IdentityClient(http, { url: urlOf(ns), user: 'admin', password: adminPassword });

  beforeAll(async () => {
    ns = await newNamespace('account');
    await ns.put(passwords(), memcached(), api(spec));
    await ns.ready();
  });
  afterAll(() => removeNamespace(ns));

  test('the openstack client gets a token, and the cache is used', async () => {
    await expectToken(ns);
    const statistics = 'import pymemcache; print(pymemcache.Client("localhost").stats()[b"total_items"])';
    expect(
      Number(
        await lab.kubectl(['exec', '-n', ns.namespace, 'memcached-0', '--', 'python3', '-c', statistics]),
      ),
    ).toBeGreaterThan(0);
  });

  test("the log has a proxy's client and no warning about the keys' folder, and single sign-on has its last page", async () => {
    const headers = { 'x-forwarded-for': '203.0.113.7' };
    await http({ method: 'GET', url: `${urlOf(ns)}/v3`, headers });
    const pods = (await ns.apiPods()).map(({ metadata }) => metadata.name);
    const logs = async () =>
      (await Promise.all(pods.map((pod) => lab.kubectl(['logs', '-n', ns.namespace, pod])))).join();
    await ns.eventually(async () => expect(await logs()).toMatch(/"GET \/v3 .* "203\.0\.113\.7"/));
    expect(await logs()).not.toMatch(/world readable|Truncating/);
    // As Keystone finds and fills it.
    const render = `import string, keystone.conf
keystone.conf.configure()
print(string.Template(open(keystone.conf.CONF.federation.sso_callback_template).read()).substitute(host="H", token="T"))`;
    expect(await lab.kubectl(['exec', '-n', ns.namespace, pods[0], '--', 'python3', '-c', render])).toMatch(
      /action="H"[^]*name="token" value="T"/,
    );
  });

  test('the trust-flush CronJob runs', async () => {
    await ns.setSpec({ trustFlushArgs: '--date 01-01-2020' });
    await ns.until(CronJob, 'keystone-cron', (cron) =>
      expect(JSON.stringify(cron.spec)).toContain('01-01-2020'),
    );
    await lab.kubectl(['create', 'job', 'flush', '--from=cronjob/keystone-cron', '-n', ns.namespace]);
    await ns.until(Job, 'flush', ({ status }) =>
      expect([isTrue(status.conditions, 'Complete'), status.failed]).toEqual([true, undefined]),
    );
  });

  test('three rotations, a resize and a change of config fail no request, and only the last restarts a pod', async () => {
    const first = await logIn(ns, 'admin', adminPassword);
    const failures = [];
    let running = true;
    let rounds = 0;
    const client = (async () => {
      for (; running; rounds++) {
        // Signed by one pod with its newest key, and checked by whichever pods come next.
        const round = async () => {
          const fresh = await issue(ns, { methods: ['token'], token: { id: first } });
          return [
            await validate(ns, String(fresh), 'public'),
            await validate(ns, String(fresh)),
            await validate(ns, first, 'public'),
          ];
        };
        const statuses = await round().catch((error) => [error.message]);
        failures.push(...statuses.filter((status) => status !== 200));
      }
    })();
    // Each change waits for the client, which a busy machine slows down.
    async function afterFiveRounds() {
      const start = rounds;
      await ns.eventually(() => expect(rounds).toBeGreaterThanOrEqual(start + 5));
    }
    try {
      const pods = async () =>
        (await ns.apiPods()).map(({ metadata, status }) => [
          metadata.name,
          status.containerStatuses[0].restartCount,
        ]);
      const before = await pods();
      for (let count = 0; count < 3; count++) {
        await rotate(ns);
        await afterFiveRounds();
      }
      await ns.setSpec({ fernetMaxActiveKeys: 7 });
      await ns.until(Secret, 'keystone', (keys) => expect(ringOf(keys)).toHaveLength(7));
      const resized = await ns.ready();
      await afterFiveRounds();
      expect(await pods()).toEqual(before);

      await ns.setSpec({
        customServiceConfig: `${spec.customServiceConfig}[DEFAULT]\nlist_limit = 500\n`,
      });
      await ns.rolledFrom(resized);
      await ns.eventually(async () =>
        expect(await lab.kubectl(['get', 'pods', '-n', ns.namespace])).not.toContain(before[1][0]),
      );
      await ns.eventually(async () =>
        expect(await lab.kubectl(['get', 'pods', '-n', ns.namespace])).not.toContain(before[0][0]),
      );
      await afterFiveRounds();
    } finally {
      running = false;
      await client;
    }
    expect([failures, rounds > 20]).toEqual([[], true]);
  });

  test('deleting and applying it again keeps tokens valid and credentials readable', async () => {
    const token = await logIn(ns, 'admin', adminPassword);
    const [{ id: userId }] = await admin().list('users', { name: 'admin' });
    const { credential } = await admin().send('POST', '/credentials', {
      credential: { type: 'cert', blob: 'kept', user_id: userId },
    });
    await ns.delete(KeystoneApi);
    await ns.gone(KeystoneApi);
    await ns.gone(MariaDbAccount);
    await ns.put(api({ ...spec, replicas: 1 }));
    await ns.ready();
    await ns.eventually(async () => expect(await validate(ns, token)).toBe(200));
    expect((await admin().get('credentials', credential.id)).blob).toBe('kept');
  });

  test('a service is registered, and a removed entry comes back', async () => {
    await ns.put(service(), endpoint());
    const { status } = await ns.ready(KeystoneEndpoint, 'placement');
    await admin().send('DELETE', `/services/${status.serviceID}`);
    await ns.until(KeystoneEndpoint, 'placement', (live) =>
      expect([undefined, status.endpointIDs.public]).not.toContain(live.status.endpointIDs.public),
    );
    expect(await openstack(ns, 'endpoint list --service placement -f value -c URL')).toBe(
      'http://placement.example.org',
    );
  });

  test.each(AWKWARD)(
    '%s works as the password of the administrator and of a service user [slow]',
    async (password) => {
      const project = { project: { name: 'service', domain: { id: 'default' } } };
      const before = await ns.ready();
      await ns.put(passwords({ AdminPassword: password, PlacementPassword: `${password}2` }));
      await ns.rolledFrom(before);
      await expectToken(ns);
      expect(await logIn(ns, 'admin', adminPassword)).toBe(401);
      adminPassword = password;
      await ns.eventually(async () =>
        expect(await logIn(ns, 'placement', `${password}2`, project)).toMatch(/^gAAAA/),
      );
      expect(await logIn(ns, 'placement', 'placement-pw-1', project)).toBe(401);
    },
  );

  test('deleting the endpoint and the service takes them out of the catalog', async () => {
    await Promise.all([ns.delete(KeystoneService, 'placement'), ns.delete(KeystoneEndpoint, 'placement')]);
    await ns.gone(KeystoneService, 'placement');
    expect([
      await admin().list('services', { type: 'placement' }),
      await admin().list('users', { name: 'placement' }),
    ]).toEqual([[], []]);
  });
});

describe('on an existing database [slow]', () => {
  const password = AWKWARD.slice(0, 3).join(' ');
  let ns;

  beforeAll(async () => {
    ns = await newNamespace('external');
    await mariadb.grant(ns.namespace, 'openstack', 'identity', { user: 'key@stone', password });
  });
  afterAll(() => removeNamespace(ns));

  test('a missing image and then a wrong password show their causes, and correcting them is enough', async () => {
    await ns.put(
      passwords(),
      login('database-pw-wrong', 'key@stone'),
      standalone({ ...SMALL, containerImage: 'lab.local/absent:1' }),
    );
    await ns.says('ReleaseReady', {
      status: 'False',
      ...saying('the image lab.local/absent:1 cannot be pulled'),
    });
    await ns.put(standalone(SMALL));
    await ns.says('DBSyncReady', { status: 'False', ...saying("Access denied for user 'key@stone'") });
    await ns.put(login(AWKWARD[3], 'key@stone'));
    await ns.says('InputReady', { status: 'False', ...saying('password of Secret login', 'U+00E4') });
    await ns.put(login(password, 'key@stone'));
    await ns.ready();
    await expectToken(ns);
  });

  test('logins go on while the cache refuses connections', async () => {
    const before = await ns.ready();
    await ns.put(standalone({ ...SMALL, externalCache: { servers: ['127.0.0.1:11211'] } }));
    await ns.rolledFrom(before);
    await ns.eventually(async () => expect(await ns.apiPods()).toHaveLength(1));
    for (let count = 0; count < 8; count++)
      expect(await validate(ns, String(await logIn(ns, 'admin', 'admin-pw-1')))).toBe(200);
  });

  test('over TLS the client verifies the CA, and the controller registers a service and rotates keys', async () => {
    const before = await ns.ready();
    await ns.put(...certificates(ns.namespace), standalone({ ...SMALL, tls: TLS }), service());
    const { status } = await ns.rolledFrom(before);
    expect(status.apiEndpoints.public).toBe('https://keystone-public.external.svc:5000');
    await expectToken(ns, TLS.caBundleSecretName);
    await ns.ready(KeystoneService, 'placement');
    await rotate(ns);
    await rotate(ns);

    const [stranger] = certificates(ns.namespace);
    await ns.put({ ...stranger, metadata: { name: 'stranger' } });
    await expect(expectToken(ns, 'stranger')).rejects.toThrow('CERTIFICATE_VERIFY_FAILED');
  });
});

describe('with a lockout and a password policy, shared by two regions [slow]', () => {
  const SERVICE = [KeystoneService, 'placement'];
  const ENDPOINT = [KeystoneEndpoint, 'placement'];
  const project = { project: { name: 'service', domain: { id: 'default' } } };
  const customServiceConfig = `${SECURITY_COMPLIANCE}[identity]\npassword_hash_rounds = 4\n`;
  let ns, admin;
  const usersCalled = (name) => admin.list('users', { name });

  beforeAll(async () => {
    ns = await newNamespace('shared');
    await ns.put(passwords(), api({ ...SMALL, externalCache: { servers: [] }, customServiceConfig }));
    await ns.ready();
    admin = new IdentityClient(http, { url: urlOf(ns), user: 'admin', password: 'admin-pw-1' });
    await ns.put(service(), endpoint());
    await ns.ready(...ENDPOINT);
  });
  afterAll(() => removeNamespace(ns));

  test('the real Keystone behaves as the simulated one does', () => expectKeystoneBehaviour(admin));

  test('a mistyped serviceUser leaves the person as she was, and the service its user', async () => {
    await admin.send('POST', '/users', { user: { name: 'Nora', domain_id: 'default', password: 'hers' } });
    const [nora] = await usersCalled('Nora');
    await ns.put(service({ serviceUser: 'nora' }));
    await ns.says('Stalled', saying('the user Nora exists'), ...SERVICE);
    expect(await logIn(ns, 'placement', 'placement-pw-1', project)).toMatch(/^gAAAA/);
    await ns.put(service());
    await ns.ready(...SERVICE);
    expect([
      await usersCalled('Nora'),
      await admin.query('role_assignments', { 'user.id': nora.id }),
      await admin.accepts(nora.id, 'hers'),
    ]).toEqual([[nora], [], true]);
  });

  test('a refused password is reported and locks nobody out, and one that someone changed is set again', async () => {
    const refusals = () => app.output().split('does not match the requirements').length;
    await ns.put(passwords({ PlacementPassword: 'zq' }));
    await ns.says('Stalled', saying('does not match the requirements'), ...SERVICE);
    await ns.eventually(() => expect(refusals()).toBeGreaterThan(10));
    expect(await logIn(ns, 'placement', 'placement-pw-1', project)).toMatch(/^gAAAA/);

    await ns.put(passwords());
    await ns.ready(...SERVICE);
    const [user] = await usersCalled('placement');
    await admin.send('PATCH', `/users/${user.id}`, { user: { password: 'meddled' } });
    await ns.eventually(async () => expect(await ns.events('PasswordRestored')).toHaveLength(1));
    expect(await logIn(ns, 'placement', 'placement-pw-1', project)).toMatch(/^gAAAA/);
  });

  test("another region is refused this one's user, and keeps the shared entry when this one goes", async () => {
    const north = await new ServiceNamespace(lab, 'north', SUBJECT, 150_000).create();
    await north.put(
      passwords(),
      external(urlOf(ns), { region: 'north' }),
      service(),
      endpoint({ public: 'http://north' }),
    );
    await north.says('Stalled', saying('belongs to the namespace shared'), ...SERVICE);
    await north.put(service({ serviceUser: 'placement-north' }));
    const { status } = await north.ready(...ENDPOINT);
    expect(await openstack(ns, 'catalog show placement -f value -c endpoints')).toContain('http://north');

    for (const target of [ENDPOINT, SERVICE]) await ns.delete(...target);
    await ns.gone(...SERVICE);
    expect([
      await admin.list('endpoints', { service_id: status.serviceID }),
      await usersCalled('placement'),
    ]).toMatchObject([[{ id: status.endpointIDs.public }], []]);
    await removeNamespace(north);
  });
});

test("a manifest of the older generation gets a token from Debian's Keystone, through the older database protocol [slow]", async () => {
  const ns = await newNamespace('older');
  await ns.put(
    passwords(),
    memcached(),
    api({ ...SMALL, containerImage: OPENSTACK_IMAGE, databaseUser: 'keystone', externalEndpoints: [] }),
  );
  // There is no router, so the test gives the Route its host, and the client goes straight to the Service.
  await ns.eventually(() =>
    lab.kubectl([
      'patch',
      'route',
      'keystone-public',
      '-n',
      'older',
      '--type=merge',
      '-p',
      '{"spec":{"host":"keystone.example.org"}}',
    ]),
  );
  await ns.setSpec({ override: { service: { public: { endpointURL: urlOf(ns, 'public') } } } });
  await ns.ready();
  expect(await ns.list(MariaDbAccount)).toEqual([]);
  await expectToken(ns);
});
