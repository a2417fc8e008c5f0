import { KeystoneApi, KeystoneEndpoint, KeystoneService } from '@plinth/api-keystone';
import { CronJob, Job, Namespace, Secret } from '@plinth/api-kubernetes';
import { MariaDbAccount } from '@plinth/api-openstack';
import { isTrue } from '@plinth/conditions';
import { OPENSTACK_IMAGE, startFullLab } from '@plinth/lab-node';
import { OPENSTACK_KINDS, runOpenstack, SimulatedMariaDb, simulateMemcached } from '@plinth/lab-stand-ins';
import { saying, Stage } from '@plinth/lab-stand-ins/testing';
import { createHttp, IdentityClient } from '@plinth/openstack';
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
    args: [`--default-image=${OPENSTACK_IMAGE}`, '--catalog-check-seconds=10', '--log-level=debug'],
  });
});

afterAll(async () => {
  const log = app?.output() ?? '';
  await lab?.stop();
  expect(
    [...AWKWARD, 'admin-pw', 'placement-pw', 'database-pw'].filter((password) => log.includes(password)),
  ).toEqual([]);
});

async function newStage(namespace) {
  const stage = await new Stage(lab, namespace, SUBJECT, 150_000).create();
  await mariadb.provide(namespace);
  return stage;
}

const removeStage = ({ namespace }) => lab.client.delete(Namespace, { name: namespace });
const urlOf = ({ namespace }, name = 'internal') => `http://keystone-${name}.${namespace}.svc:5000`;
const openstack = ({ namespace }, args, caBundle) =>
  runOpenstack(lab, { namespace, image: OPENSTACK_IMAGE, caBundle }, args.split(' '));
const expectToken = async (stage, caBundle) =>
  expect(await openstack(stage, 'token issue -f value -c id', caBundle)).toMatch(/^gAAAA[\w-]{100,}$/);

async function issue(stage, identity, scope = { system: { all: true } }) {
  const { status, headers } = await http({
    method: 'POST',
    url: `${urlOf(stage)}/v3/auth/tokens?nocatalog`,
    body: { auth: { identity, scope } },
  });
  return status === 201 ? headers['x-subject-token'] : status;
}
const logIn = (stage, name, password, scope) =>
  issue(
    stage,
    { methods: ['password'], password: { user: { name, domain: { id: 'default' }, password } } },
    scope,
  );
const validate = async (stage, token, name) =>
  (
    await http({
      method: 'GET',
      url: `${urlOf(stage, name)}/v3/auth/tokens?nocatalog`,
      headers: { 'x-auth-token': token, 'x-subject-token': token },
    })
  ).status;

/** Forces a rotation, and resolves once it has happened. */
async function rotate(stage) {
  const [staged] = ringOf(await stage.get(Secret));
  await stage.patch(Secret, 'keystone', BACKDATED);
  await stage.until(Secret, 'keystone', (keys) => expect(ringOf(keys).at(-1)).toBe(staged));
}

describe('on mariadb-operator and Memcached, with two replicas', () => {
  // With tokens cached, a pod that lacked a key would not show it.
  const spec = { ...SMALL, replicas: 2, customServiceConfig: '[token]\ncaching = false\n' };
  let stage;
  let adminPassword = 'admin-pw-1';
  const admin = () => new IdentityClient(http, { url: urlOf(stage), user: 'admin', password: adminPassword });

  beforeAll(async () => {
    stage = await newStage('account');
    await stage.put(passwords(), memcached(), api(spec));
    await stage.ready();
  });
  afterAll(() => removeStage(stage));

  test('the openstack client gets a token, and the cache is used', async () => {
    await expectToken(stage);
    const statistics = 'import pymemcache; print(pymemcache.Client("localhost").stats()[b"total_items"])';
    expect(
      Number(
        await lab.kubectl(['exec', '-n', stage.namespace, 'memcached-0', '--', 'python3', '-c', statistics]),
      ),
    ).toBeGreaterThan(0);
  });

  test('the trust-flush CronJob runs', async () => {
    await stage.setSpec({ trustFlushArgs: '--date 01-01-2020' });
    await stage.until(CronJob, 'keystone-cron', (cron) =>
      expect(JSON.stringify(cron.spec)).toContain('01-01-2020'),
    );
    await lab.kubectl(['create', 'job', 'flush', '--from=cronjob/keystone-cron', '-n', stage.namespace]);
    await stage.until(Job, 'flush', ({ status }) =>
      expect([isTrue(status.conditions, 'Complete'), status.failed]).toEqual([true, undefined]),
    );
  });

  test('three rotations, a resize and a change of config fail no request, and only the last restarts a pod', async () => {
    const first = await logIn(stage, 'admin', adminPassword);
    const failures = [];
    let running = true;
    let rounds = 0;
    const client = (async () => {
      for (; running; rounds++) {
        // Signed by one pod with its newest key, and checked by whichever pods come next.
        const round = async () => {
          const fresh = await issue(stage, { methods: ['token'], token: { id: first } });
          return [
            await validate(stage, String(fresh), 'public'),
            await validate(stage, String(fresh)),
            await validate(stage, first, 'public'),
          ];
        };
        const statuses = await round().catch((error) => [error.message]);
        failures.push(...statuses.filter((status) => status !== 200));
      }
    })();
    // Each change waits for the client, which a busy machine slows down.
    async function afterFiveRounds() {
      const start = rounds;
      await stage.eventually(() => expect(rounds).toBeGreaterThanOrEqual(start + 5));
    }
    try {
      const pods = async () =>
        (await stage.apiPods()).map(({ metadata, status }) => [
          metadata.name,
          status.containerStatuses[0].restartCount,
        ]);
      const before = await pods();
      for (let count = 0; count < 3; count++) {
        await rotate(stage);
        await afterFiveRounds();
      }
      await stage.setSpec({ fernetMaxActiveKeys: 7 });
      await stage.until(Secret, 'keystone', (keys) => expect(ringOf(keys)).toHaveLength(7));
      const resized = await stage.ready();
      await afterFiveRounds();
      expect(await pods()).toEqual(before);

      await stage.setSpec({
        customServiceConfig: `${spec.customServiceConfig}[DEFAULT]\nlist_limit = 500\n`,
      });
      await stage.rolledFrom(resized);
      await stage.eventually(async () =>
        expect(await lab.kubectl(['get', 'pods', '-n', stage.namespace])).not.toContain(before[1][0]),
      );
      await stage.eventually(async () =>
        expect(await lab.kubectl(['get', 'pods', '-n', stage.namespace])).not.toContain(before[0][0]),
      );
      await afterFiveRounds();
    } finally {
      running = false;
      await client;
    }
    expect([failures, rounds > 20]).toEqual([[], true]);
  });

  test('deleting and applying it again keeps tokens valid and credentials readable', async () => {
    const token = await logIn(stage, 'admin', adminPassword);
    const [{ id: userId }] = await admin().list('users', { name: 'admin' });
    const { credential } = await admin().send('POST', '/credentials', {
      credential: { type: 'cert', blob: 'kept', user_id: userId },
    });
    await stage.delete(KeystoneApi);
    await stage.gone(KeystoneApi);
    await stage.gone(MariaDbAccount);
    await stage.put(api({ ...spec, replicas: 1 }));
    await stage.ready();
    await stage.eventually(async () => expect(await validate(stage, token)).toBe(200));
    expect((await admin().get('credentials', credential.id)).blob).toBe('kept');
  });

  test('a service is registered, and a removed entry comes back', async () => {
    await stage.put(service(), endpoint());
    const { status } = await stage.ready(KeystoneEndpoint, 'placement');
    await admin().send('DELETE', `/services/${status.serviceID}`);
    await stage.until(KeystoneEndpoint, 'placement', (live) =>
      expect([undefined, status.endpointIDs.public]).not.toContain(live.status.endpointIDs.public),
    );
    expect(await openstack(stage, 'endpoint list --service placement -f value -c URL')).toBe(
      'http://placement.example.org',
    );
  });

  test.each(AWKWARD)(
    '%s works as the password of the administrator and of a service user',
    async (password) => {
      const project = { project: { name: 'service', domain: { id: 'default' } } };
      const before = await stage.ready();
      await stage.put(passwords({ AdminPassword: password, PlacementPassword: `${password}2` }));
      await stage.rolledFrom(before);
      await expectToken(stage);
      expect(await logIn(stage, 'admin', adminPassword)).toBe(401);
      adminPassword = password;
      await stage.eventually(async () =>
        expect(await logIn(stage, 'placement', `${password}2`, project)).toMatch(/^gAAAA/),
      );
      expect(await logIn(stage, 'placement', 'placement-pw-1', project)).toBe(401);
    },
  );

  test('deleting the endpoint and the service takes them out of the catalog', async () => {
    await Promise.all([
      stage.delete(KeystoneService, 'placement'),
      stage.delete(KeystoneEndpoint, 'placement'),
    ]);
    await stage.gone(KeystoneService, 'placement');
    expect([
      await admin().list('services', { type: 'placement' }),
      await admin().list('users', { name: 'placement' }),
    ]).toEqual([[], []]);
  });
});

describe('on an existing database', () => {
  const password = AWKWARD.slice(0, 3).join(' ');
  let stage;

  beforeAll(async () => {
    stage = await newStage('external');
    await mariadb.grant(stage.namespace, 'openstack', 'identity', { user: 'key@stone', password });
  });
  afterAll(() => removeStage(stage));

  test('a missing image and then a wrong password show their causes, and correcting them is enough', async () => {
    await stage.put(
      passwords(),
      login('database-pw-wrong', 'key@stone'),
      standalone({ ...SMALL, containerImage: 'lab.local/absent:1' }),
    );
    await stage.says('ReleaseReady', {
      status: 'False',
      ...saying('the image lab.local/absent:1 cannot be pulled'),
    });
    await stage.put(standalone(SMALL));
    await stage.says('DBSyncReady', { status: 'False', ...saying("Access denied for user 'key@stone'") });
    await stage.put(login(AWKWARD[3], 'key@stone'));
    await stage.says('InputReady', { status: 'False', ...saying('password of Secret login', 'U+00E4') });
    await stage.put(login(password, 'key@stone'));
    await stage.ready();
    await expectToken(stage);
  });

  test('over TLS the client verifies the CA, and the controller registers a service and rotates keys', async () => {
    const before = await stage.ready();
    await stage.put(...certificates(stage.namespace), standalone({ ...SMALL, tls: TLS }), service());
    const { status } = await stage.rolledFrom(before);
    expect(status.apiEndpoints.public).toBe('https://keystone-public.external.svc:5000');
    await expectToken(stage, TLS.caBundleSecretName);
    await stage.ready(KeystoneService, 'placement');
    await rotate(stage);
    await rotate(stage);

    const [stranger] = certificates(stage.namespace);
    await stage.put({ ...stranger, metadata: { name: 'stranger' } });
    await expect(expectToken(stage, 'stranger')).rejects.toThrow('CERTIFICATE_VERIFY_FAILED');
  });
});

describe('with a lockout and a password policy, shared by two regions', () => {
  const SERVICE = [KeystoneService, 'placement'];
  const ENDPOINT = [KeystoneEndpoint, 'placement'];
  const project = { project: { name: 'service', domain: { id: 'default' } } };
  const customServiceConfig = `${SECURITY_COMPLIANCE}[identity]\npassword_hash_rounds = 4\n`;
  let stage, admin;
  const usersCalled = (name) => admin.list('users', { name });

  beforeAll(async () => {
    stage = await newStage('shared');
    await stage.put(passwords(), api({ ...SMALL, externalCache: { servers: [] }, customServiceConfig }));
    await stage.ready();
    admin = new IdentityClient(http, { url: urlOf(stage), user: 'admin', password: 'admin-pw-1' });
    await stage.put(service(), endpoint());
    await stage.ready(...ENDPOINT);
  });
  afterAll(() => removeStage(stage));

  test('the real Keystone behaves as the simulated one does', () => expectKeystoneBehaviour(admin));

  test('a mistyped serviceUser leaves the person as she was, and the service its user', async () => {
    await admin.send('POST', '/users', { user: { name: 'Nora', domain_id: 'default', password: 'hers' } });
    const [nora] = await usersCalled('Nora');
    await stage.put(service({ serviceUser: 'nora' }));
    await stage.says('Stalled', saying('the user Nora exists'), ...SERVICE);
    expect(await logIn(stage, 'placement', 'placement-pw-1', project)).toMatch(/^gAAAA/);
    await stage.put(service());
    await stage.ready(...SERVICE);
    expect([
      await usersCalled('Nora'),
      await admin.query('role_assignments', { 'user.id': nora.id }),
      await admin.accepts(nora.id, 'hers'),
    ]).toEqual([[nora], [], true]);
  });

  test('a refused password is reported and locks nobody out, and one that someone changed is set again', async () => {
    const refusals = () => app.output().split('does not match the requirements').length;
    await stage.put(passwords({ PlacementPassword: 'zq' }));
    await stage.says('Stalled', saying('does not match the requirements'), ...SERVICE);
    await stage.eventually(() => expect(refusals()).toBeGreaterThan(10));
    expect(await logIn(stage, 'placement', 'placement-pw-1', project)).toMatch(/^gAAAA/);

    await stage.put(passwords());
    await stage.ready(...SERVICE);
    const [user] = await usersCalled('placement');
    await admin.send('PATCH', `/users/${user.id}`, { user: { password: 'meddled' } });
    await stage.eventually(async () => expect(await stage.events('PasswordRestored')).toHaveLength(1));
    expect(await logIn(stage, 'placement', 'placement-pw-1', project)).toMatch(/^gAAAA/);
  });

  test("another region is refused this one's user, and keeps the shared entry when this one goes", async () => {
    await admin.send('POST', '/regions', { region: { id: 'north' } });
    const north = await new Stage(lab, 'north', SUBJECT, 150_000).create();
    await north.put(
      passwords(),
      external(urlOf(stage), { region: 'north' }),
      service(),
      endpoint({ public: 'http://north' }),
    );
    await north.says('Stalled', saying('belongs to the namespace shared'), ...SERVICE);
    await north.put(service({ serviceUser: 'placement-north' }));
    const { status } = await north.ready(...ENDPOINT);
    expect(await openstack(stage, 'catalog show placement -f value -c endpoints')).toContain('http://north');

    for (const target of [ENDPOINT, SERVICE]) await stage.delete(...target);
    await stage.gone(...SERVICE);
    expect([
      await admin.list('endpoints', { service_id: status.serviceID }),
      await usersCalled('placement'),
    ]).toMatchObject([[{ id: status.endpointIDs.public }], []]);
    await removeStage(north);
  });
});

test('a manifest of the older generation gets a token through the older database protocol', async () => {
  const stage = await newStage('older');
  await stage.put(
    passwords(),
    memcached(),
    api({ ...SMALL, databaseUser: 'keystone', externalEndpoints: [] }),
  );
  // There is no router, so the test gives the Route its host, and the client goes straight to the Service.
  await stage.eventually(() =>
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
  await stage.setSpec({ override: { service: { public: { endpointURL: urlOf(stage, 'public') } } } });
  await stage.ready();
  expect(await stage.list(MariaDbAccount)).toEqual([]);
  await expectToken(stage);
});
