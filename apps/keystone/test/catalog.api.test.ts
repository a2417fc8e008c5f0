import { KeystoneApi, KeystoneEndpoint, KeystoneService } from '@plinth/api-keystone';
import { Namespace } from '@plinth/api-kubernetes';
import { MariaDbAccount, MariaDbDatabase, Memcached } from '@plinth/api-openstack';
import { saying } from '@plinth/lab-stand-ins/testing';
import { createHttp, IdentityClient, parseResolve } from '@plinth/openstack';
import { expectKeystoneBehaviour, POLICY } from './conformance';
import { api, endpoint, login, memcached, object, passwords, service, standalone } from './fixtures';
import { readyStage, stageWith, useLab, world } from './harness';
import { describeOwnership } from './ownership';

useLab({ args: ['--catalog-check-seconds=2'] });

const named = ({ cloud }, collection, name) => cloud.all(collection).filter((entity) => entity.name === name);
const urls = ({ cloud }) =>
  Object.fromEntries(cloud.all('endpoints').map((entry) => [entry.interface, entry.url]));
const changes = ({ cloud }) => cloud.requests.filter((request) => !/^GET|auth/.test(request));
const registered = (stage) => stage.ready(KeystoneEndpoint, 'placement');

test('the simulated Keystone behaves as the real one does', async () => {
  world.keystone.bootstrap('probe', 'admin', 'probe');
  world.keystone.cloud('probe').policy = POLICY;
  const http = createHttp(parseResolve(`keystone.probe.svc:80=${world.keystone.address}`));
  await expectKeystoneBehaviour(
    new IdentityClient(http, { url: 'http://keystone.probe.svc', user: 'admin', password: 'probe' }),
  );
});

test('a service and its endpoints wait for Keystone, are registered, and then cause no write', async () => {
  const stage = await stageWith(
    endpoint({ public: 'http://p', internal: 'http://i' }),
    service({ serviceDescription: 'Places' }),
  );
  await stage.says('KeystoneAPIReady', saying('KeystoneAPI not found'), KeystoneService, 'placement');
  await stage.put(passwords(), login(), standalone());
  const { status } = await registered(stage);
  const [entry] = stage.cloud.all('services');
  expect(entry).toMatchObject({
    id: status.serviceID,
    name: 'placement',
    type: 'placement',
    description: 'Places',
    enabled: true,
  });
  expect([urls(stage), Object.values(status.endpointIDs).sort()]).toEqual([
    { public: 'http://p', internal: 'http://i' },
    stage.cloud
      .all('endpoints')
      .map(({ id }) => id)
      .sort(),
  ]);
  expect([named(stage, 'users', 'placement'), stage.cloud.all('role_assignments').length]).toMatchObject([
    [{ password: 'placement-pw-1', domain_id: 'default' }],
    2,
  ]);
  await stage.says(
    'KeystoneServiceOSServiceReady',
    { message: `Keystone Service placement - ${entry.id} ready` },
    KeystoneService,
    'placement',
  );
  await stage.says(
    'KeystoneServiceOSEndpointsReady',
    { message: 'Keystone Endpoints ready: [internal:http://i public:http://p]' },
    KeystoneEndpoint,
    'placement',
  );
  expect((await stage.get(KeystoneApi)).metadata.finalizers.sort()).toEqual(
    ['api', 'endpoint-placement', 'service-placement'].map((name) => `openstack.org/keystone${name}`),
  );

  await world.app.idle();
  const logins = () => stage.cloud.logins.filter((id) => id === named(stage, 'users', 'admin')[0].id).length;
  const checks = () => stage.cloud.requests.filter((request) => request === 'GET /v3/roles').length;
  const before = [stage.writes().length, changes(stage).length, logins()];
  const checked = checks();
  await stage.eventually(() => expect(checks()).toBeGreaterThan(checked + 1));
  expect([stage.writes().length, changes(stage).length, logins()]).toEqual(before);
});

test('what someone removes from the catalog comes back', async () => {
  const stage = await readyStage({}, service(), endpoint());
  const { status } = await registered(stage);
  stage.cloud.remove('services', status.serviceID);
  stage.cloud.remove('users', named(stage, 'users', 'placement')[0].id);
  await stage.eventually(() =>
    expect([urls(stage), stage.cloud.all('role_assignments').length]).toEqual([
      { public: 'http://placement.example.org' },
      2,
    ]),
  );
  await stage.until(KeystoneEndpoint, 'placement', (live) =>
    expect(live.status.serviceID).toBe(stage.cloud.all('services')[0].id),
  );
});

test('what was registered twice is kept once, and a namesake that is in use stays', async () => {
  const stage = await readyStage({}, service(), endpoint());
  const { status } = await registered(stage);
  const { cloud } = stage;
  const [entry] = cloud.all('services');
  const [first] = cloud.all('endpoints');
  const inUse = cloud.add('services', entry);
  const elsewhere = cloud.add('endpoints', { ...first, service_id: inUse.id, region_id: 'other' });
  cloud.add('services', entry);
  cloud.add('endpoints', first);
  await stage.eventually(() =>
    expect([
      cloud.all('services').map(({ id }) => id),
      cloud
        .all('endpoints')
        .map((each) => each.service_id)
        .sort(),
    ]).toEqual([[status.serviceID, inUse.id], [status.serviceID, elsewhere.service_id].sort()]),
  );
  await registered(stage);
});

test("a user's password follows its Secret, and is set only when it has changed", async () => {
  const stage = await readyStage({}, service());
  const version = async () => (await stage.ready(KeystoneService, 'placement')).status.passwordVersion;
  const patches = () => changes(stage).filter((request) => request.startsWith('PATCH /v3/users')).length;
  const first = await version();
  await stage.put(passwords({ Unrelated: 'x' }));
  await stage.eventually(async () => expect(await version()).not.toBe(first));
  expect(patches()).toBe(0);
  await stage.put(passwords({ PlacementPassword: 'placement-pw-2', AdminPassword: 'admin-pw-2' }));
  await stage.eventually(() => expect(named(stage, 'users', 'placement')[0].password).toBe('placement-pw-2'));
  await version();
  expect(patches()).toBe(1);
});

test('existing entries are used and recorded, and namesakes in other domains are left alone', async () => {
  const stage = await readyStage();
  const { cloud } = stage;
  const foreign = [
    cloud.add('users', { name: 'placement', domain_id: 'ldap', password: 'theirs' }),
    cloud.add('projects', { name: 'service', domain_id: 'ldap' }),
  ];
  const entry = cloud.add('services', { name: 'placement', type: 'placement' });
  const existing = cloud.add('endpoints', {
    service_id: entry.id,
    region_id: 'regionOne',
    interface: 'public',
    url: 'http://placement.example.org',
  });
  await stage.put(service(), endpoint());
  expect((await registered(stage)).status).toMatchObject({
    serviceID: entry.id,
    endpointIDs: { public: existing.id },
    endpoints: [{ interface: 'public', id: existing.id }],
  });
  expect(
    changes(stage).filter(
      (request) => foreign.some(({ id }) => request.includes(id)) || request.includes('endpoints'),
    ),
  ).toEqual([]);
  expect([named(stage, 'users', 'placement').length, named(stage, 'projects', 'service').length]).toEqual([
    2, 2,
  ]);

  await stage.put(endpoint({ internal: 'http://i' }));
  expect([Object.keys((await registered(stage)).status.endpointIDs), urls(stage)]).toEqual([
    ['internal'],
    { public: existing.url, internal: 'http://i' },
  ]);
  await stage.put(endpoint({ admin: 'http://a' }));
  await registered(stage);
  expect(urls(stage)).toEqual({ public: existing.url, admin: 'http://a' });
  cloud.add('endpoints', { ...cloud.all('endpoints')[1], url: 'http://rival' });
  await stage.says('Stalled', saying('2 admin endpoints'), KeystoneEndpoint, 'placement');
});

test('a renamed service is the same entry, and a shared user stays until the last service goes', async () => {
  const stage = await readyStage({}, service());
  const { serviceID } = (await stage.ready(KeystoneService, 'placement')).status;
  await stage.put(service({ serviceName: 'renamed' }), service({ serviceUser: 'placement' }, 'sibling'));
  for (const name of ['placement', 'sibling']) await stage.ready(KeystoneService, name);
  expect(stage.cloud.all('services')).toMatchObject([
    { id: serviceID, name: 'renamed' },
    { name: 'sibling' },
  ]);

  await stage.put(
    service({ serviceUser: 'placement', passwordSelector: 'DatabasePassword' }, 'sibling'),
    service({ serviceUser: 'admin' }, 'usurper'),
  );
  await stage.says(
    'Stalled',
    saying('gives the user placement another password'),
    KeystoneService,
    'sibling',
  );
  await stage.says('Stalled', saying('is the administrator'), KeystoneService, 'usurper');
  const users = async (name) => {
    await stage.delete(KeystoneService, name);
    await stage.gone(KeystoneService, name);
    return stage.cloud.all('users').map((user) => `${user.name}:${user.password}`);
  };
  expect(await users('usurper')).toEqual(['admin:admin-pw-1', 'placement:placement-pw-1']);
  expect(await users('sibling')).toEqual(['admin:admin-pw-1', 'placement:placement-pw-1']);
  expect([await users('placement'), stage.cloud.all('services')]).toEqual([['admin:admin-pw-1'], []]);
});

test("a copied manifest does not take the original's entry, and a user that is replaced stays until it is let go", async () => {
  const stage = await readyStage({}, service());
  const { serviceID } = (await stage.ready(KeystoneService, 'placement')).status;
  await stage.put(service({ serviceName: 'placement', serviceType: 'placement' }, 'nova'));
  await stage.says(
    'Stalled',
    saying('KeystoneService placement has the same serviceName'),
    KeystoneService,
    'nova',
  );
  await stage.until(KeystoneService, 'nova', ({ status }) =>
    expect([status.serviceID, status.serviceUser]).toEqual([undefined, 'nova']),
  );
  await stage.put(service({ serviceUser: 'compute' }, 'nova'));
  await stage.ready(KeystoneService, 'nova');
  expect(stage.cloud.all('services')).toMatchObject([{ id: serviceID, name: 'placement' }, { name: 'nova' }]);
  const users = () => stage.cloud.all('users').map(({ name }) => name);
  expect(users()).toEqual(['admin', 'placement', 'nova', 'compute']);
  await stage.says(
    'KeystoneServiceOSUserReady',
    saying('plinth.internal/remove-users=nova'),
    KeystoneService,
    'nova',
  );
  await stage.annotate(KeystoneService, 'nova', { 'plinth.internal/remove-users': 'nova,placement,compute' });
  await stage.until(KeystoneService, 'nova', ({ status }) => expect(status.formerUsers).toBeUndefined());
  expect(users()).toEqual(['admin', 'placement', 'compute']);
});

describeOwnership();

describe('deletion', () => {
  const OBJECTS = {
    api: [KeystoneApi, 'keystone'],
    service: [KeystoneService, 'placement'],
    endpoint: [KeystoneEndpoint, 'placement'],
  };
  const ORDERS = [
    'api service endpoint',
    'api endpoint service',
    'service api endpoint',
    'service endpoint api',
    'endpoint api service',
    'endpoint service api',
  ];

  test.each([false, true])('in any order leaves no finalizer; with Keystone down: %s', async (isDown) => {
    const runs = ORDERS.map(async (order) => {
      const stage = await readyStage({}, service(), endpoint());
      await registered(stage);
      stage.cloud.isDown = isDown;
      for (const name of order.split(' ')) {
        // Once the KeystoneAPI is going, the catalog is left as it is.
        if (name === 'api' && order.endsWith(name) && !isDown) await stage.gone(...OBJECTS.service);
        await stage.delete(...OBJECTS[name]);
        // Each is gone, or says what it waits for, before the next is deleted.
        await stage.until(...OBJECTS[name], (live) =>
          expect(live?.status.conditions[0].message ?? 'deletion waits').toMatch(
            /deletion waits|Keystone answered 503/,
          ),
        );
      }
      for (const target of Object.values(OBJECTS)) await stage.gone(...target);
      if (order.endsWith('api')) expect(stage.cloud.all('services')).toHaveLength(isDown ? 1 : 0);
    });
    await Promise.all(runs);
  });

  test("does not wait for someone else's finalizer, or for one whose object is gone", async () => {
    const inherited = object(
      MariaDbDatabase,
      'identity',
      { spec: { name: 'identity' } },
      { finalizers: ['KeystoneAPI'] },
    );
    const stage = await stageWith(passwords(), memcached(), inherited, api());
    await stage.ready();
    await stage.patch(KeystoneApi, 'keystone', {
      metadata: {
        finalizers: ['openstack.org/keystoneapi', 'example.org/theirs', 'KeystoneService-vanished'],
      },
    });
    await stage.delete(KeystoneApi);
    await stage.until(KeystoneApi, 'keystone', ({ metadata }) =>
      expect(metadata.finalizers).toEqual(['example.org/theirs']),
    );
    const neighbours = [
      await stage.get(Memcached, 'memcached'),
      ...(await stage.list(MariaDbDatabase)),
      await stage.get(MariaDbAccount),
    ];
    expect(
      neighbours
        .flatMap(({ metadata }) => metadata.finalizers ?? [])
        .filter((name) => /keystoneapi/i.test(name)),
    ).toEqual([]);
  });

  test('of a registered service whose KeystoneAPI is gone just drops the finalizer', async () => {
    const stage = await stageWith(service());
    await stage.says('KeystoneAPIReady', saying('not found'), KeystoneService, 'placement');
    await stage.setStatus(KeystoneService, 'placement', { serviceID: 'registered-once' });
    await stage.delete(KeystoneService, 'placement');
    await stage.gone(KeystoneService, 'placement');
  });

  test('of the namespace finishes while Keystone is down', async () => {
    const stage = await stageWith(passwords(), memcached(), api(), service(), endpoint());
    await registered(stage);
    stage.cloud.isDown = true;
    await world.kubelet.decide(stage.namespace, () => ({ crashesWith: 'down' }));
    await stage.says('DeploymentReady', { status: 'False' });
    world.deletedNamespace = stage.namespace;
    await stage.client.delete(Namespace, { name: stage.namespace });
    await stage.gone(Namespace, stage.namespace);
  });
});
