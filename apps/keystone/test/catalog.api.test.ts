import { KeystoneApi, KeystoneEndpoint, KeystoneService } from '@plinth/api-keystone';
import { Namespace } from '@plinth/api-kubernetes';
import { MariaDbAccount, MariaDbDatabase, Memcached } from '@plinth/api-openstack';
import { createHttp, IdentityClient, parseResolve } from '@plinth/keystone-client';
import { saying, suite } from '@plinth/lab/testing';
import { expectKeystoneBehaviour, POLICY } from './conformance';
import { api, endpoint, login, memcached, object, passwords, service, standalone } from './fixtures';
import { describeLimits } from './limits';
import { describeOwnership } from './ownership';
import { namespaceWith, readyNamespace, useKeystone } from './setup';

// The tests count logins, so the check behind Ready makes only its first.
useKeystone({ args: ['--catalog-check-seconds=2', '--serving-check-seconds=3600'] });

const named = ({ cloud }, collection, name) => cloud.all(collection).filter((entity) => entity.name === name);
const urls = ({ cloud }) =>
  Object.fromEntries(cloud.all('endpoints').map((entry) => [entry.interface, entry.url]));
const changes = ({ cloud }) => cloud.requests.filter((request) => !/^GET|auth/.test(request));
const registered = (ns) => ns.ready(KeystoneEndpoint, 'placement');

test('the simulated Keystone behaves as the real one does', async () => {
  suite.keystone.bootstrap('probe', 'admin', 'probe');
  suite.keystone.cloud('probe').policy = POLICY;
  const http = createHttp(parseResolve(`keystone.probe.svc:80=${suite.keystone.address}`));
  await expectKeystoneBehaviour(
    new IdentityClient(http, { url: 'http://keystone.probe.svc', user: 'admin', password: 'probe' }),
  );
});

test.concurrent(
  'a service and its endpoints wait for Keystone, are registered, and then cause no write',
  async () => {
    const ns = await namespaceWith(
      endpoint({ public: 'http://p', internal: 'http://i' }),
      service({ serviceDescription: 'Places' }),
    );
    await ns.says('KeystoneAPIReady', saying('KeystoneAPI not found'), KeystoneService, 'placement');
    await ns.put(passwords(), login(), standalone());
    const { status } = await registered(ns);
    const [entry] = ns.cloud.all('services');
    expect(entry).toMatchObject({
      id: status.serviceID,
      name: 'placement',
      type: 'placement',
      description: 'Places',
      enabled: true,
    });
    expect([urls(ns), Object.values(status.endpointIDs).sort()]).toEqual([
      { public: 'http://p', internal: 'http://i' },
      ns.cloud
        .all('endpoints')
        .map(({ id }) => id)
        .sort(),
    ]);
    expect([named(ns, 'users', 'placement'), ns.cloud.all('role_assignments').length]).toMatchObject([
      [{ password: 'placement-pw-1', domain_id: 'default' }],
      2,
    ]);
    await ns.says(
      'KeystoneServiceOSServiceReady',
      { message: `Keystone Service placement - ${entry.id} ready` },
      KeystoneService,
      'placement',
    );
    await ns.says(
      'KeystoneServiceOSEndpointsReady',
      { message: 'Keystone Endpoints ready: [internal:http://i public:http://p]' },
      KeystoneEndpoint,
      'placement',
    );
    expect((await ns.get(KeystoneApi)).metadata.finalizers.sort()).toEqual(
      ['api', 'endpoint-placement', 'service-placement'].map((name) => `openstack.org/keystone${name}`),
    );

    const logins = () => ns.cloud.logins.filter((id) => id === named(ns, 'users', 'admin')[0].id).length;
    const checks = () => ns.cloud.requests.filter((request) => request === 'GET /v3/roles').length;
    // The other tests keep the app busy, so this waits for its own namespace's checks.
    const afterTwoChecks = (checked = checks()) =>
      ns.eventually(() => expect(checks()).toBeGreaterThan(checked + 3));
    await afterTwoChecks();
    const before = [ns.writes().length, changes(ns).length, logins()];
    await afterTwoChecks();
    expect([ns.writes().length, changes(ns).length, logins()]).toEqual(before);
  },
);

test.concurrent('what someone removes from the catalog comes back', async () => {
  const ns = await readyNamespace({}, service(), endpoint());
  const { status } = await registered(ns);
  ns.cloud.remove('services', status.serviceID);
  ns.cloud.remove('users', named(ns, 'users', 'placement')[0].id);
  await ns.eventually(() =>
    expect([urls(ns), ns.cloud.all('role_assignments').length]).toEqual([
      { public: 'http://placement.example.org' },
      2,
    ]),
  );
  await ns.until(KeystoneEndpoint, 'placement', (live) =>
    expect(live.status.serviceID).toBe(ns.cloud.all('services')[0].id),
  );
});

test.concurrent('what was registered twice is kept once, and a namesake that is in use stays', async () => {
  const ns = await readyNamespace({}, service(), endpoint());
  const { status } = await registered(ns);
  const { cloud } = ns;
  const [entry] = cloud.all('services');
  const [first] = cloud.all('endpoints');
  const inUse = cloud.add('services', entry);
  const elsewhere = cloud.add('endpoints', { ...first, service_id: inUse.id, region_id: 'other' });
  cloud.add('services', entry);
  cloud.add('endpoints', first);
  await ns.eventually(() =>
    expect([
      cloud.all('services').map(({ id }) => id),
      cloud
        .all('endpoints')
        .map((each) => each.service_id)
        .sort(),
    ]).toEqual([[status.serviceID, inUse.id], [status.serviceID, elsewhere.service_id].sort()]),
  );
  await registered(ns);
});

test.concurrent("a user's password follows its Secret, and is set only when it has changed", async () => {
  const ns = await readyNamespace({}, service());
  const version = async () => (await ns.ready(KeystoneService, 'placement')).status.passwordVersion;
  const patches = () =>
    changes(ns).filter((request) => request === `PATCH /v3/users/${named(ns, 'users', 'placement')[0].id}`)
      .length;
  const first = await version();
  await ns.put(passwords({ Unrelated: 'x' }));
  await ns.eventually(async () => expect(await version()).not.toBe(first));
  expect(patches()).toBe(0);
  await ns.put(passwords({ PlacementPassword: 'placement-pw-2', AdminPassword: 'admin-pw-2' }));
  await ns.eventually(() => expect(named(ns, 'users', 'placement')[0].password).toBe('placement-pw-2'));
  await version();
  expect(patches()).toBe(1);
});

test.concurrent(
  'existing entries are used and recorded, and namesakes in other domains are left alone',
  async () => {
    const ns = await readyNamespace();
    const { cloud } = ns;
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
    await ns.put(service(), endpoint());
    expect((await registered(ns)).status).toMatchObject({
      serviceID: entry.id,
      endpointIDs: { public: existing.id },
      endpoints: [{ interface: 'public', id: existing.id }],
    });
    expect(
      changes(ns).filter(
        (request) => foreign.some(({ id }) => request.includes(id)) || request.includes('endpoints'),
      ),
    ).toEqual([]);
    expect([named(ns, 'users', 'placement').length, named(ns, 'projects', 'service').length]).toEqual([2, 2]);

    await ns.put(endpoint({ internal: 'http://i' }));
    expect([Object.keys((await registered(ns)).status.endpointIDs), urls(ns)]).toEqual([
      ['internal'],
      { public: existing.url, internal: 'http://i' },
    ]);
    await ns.put(endpoint({ admin: 'http://a' }));
    await registered(ns);
    expect(urls(ns)).toEqual({ public: existing.url, admin: 'http://a' });
    cloud.add('endpoints', { ...cloud.all('endpoints')[1], url: 'http://rival' });
    await ns.says('Stalled', saying('2 admin endpoints'), KeystoneEndpoint, 'placement');
  },
);

test.concurrent(
  'a renamed service is the same entry, and a shared user stays until the last service goes',
  async () => {
    const ns = await readyNamespace({}, service());
    const { serviceID } = (await ns.ready(KeystoneService, 'placement')).status;
    await ns.put(service({ serviceName: 'renamed' }), service({ serviceUser: 'placement' }, 'sibling'));
    for (const name of ['placement', 'sibling']) await ns.ready(KeystoneService, name);
    expect(ns.cloud.all('services')).toMatchObject([{ id: serviceID, name: 'renamed' }, { name: 'sibling' }]);

    await ns.put(
      service({ serviceUser: 'placement', passwordSelector: 'DatabasePassword' }, 'sibling'),
      service({ serviceUser: 'admin' }, 'usurper'),
    );
    await ns.says('Stalled', saying('gives the user placement another password'), KeystoneService, 'sibling');
    await ns.says('Stalled', saying('is the administrator'), KeystoneService, 'usurper');
    const users = async (name) => {
      await ns.delete(KeystoneService, name);
      await ns.gone(KeystoneService, name);
      return ns.cloud.all('users').map((user) => `${user.name}:${user.password}`);
    };
    expect(await users('usurper')).toEqual(['admin:admin-pw-1', 'placement:placement-pw-1']);
    expect(await users('sibling')).toEqual(['admin:admin-pw-1', 'placement:placement-pw-1']);
    expect([await users('placement'), ns.cloud.all('services')]).toEqual([['admin:admin-pw-1'], []]);
  },
);

test.concurrent(
  "a copied manifest does not take the original's entry, and a user that is replaced stays until it is let go",
  async () => {
    const ns = await readyNamespace({}, service());
    const { serviceID } = (await ns.ready(KeystoneService, 'placement')).status;
    await ns.put(service({ serviceName: 'placement', serviceType: 'placement' }, 'nova'));
    await ns.says(
      'Stalled',
      saying('KeystoneService placement has the same serviceName'),
      KeystoneService,
      'nova',
    );
    await ns.until(KeystoneService, 'nova', ({ status }) =>
      expect([status.serviceID, status.serviceUser]).toEqual([undefined, 'nova']),
    );
    await ns.put(service({ serviceUser: 'compute' }, 'nova'));
    await ns.ready(KeystoneService, 'nova');
    expect(ns.cloud.all('services')).toMatchObject([{ id: serviceID, name: 'placement' }, { name: 'nova' }]);
    const users = () => ns.cloud.all('users').map(({ name }) => name);
    expect(users()).toEqual(['admin', 'placement', 'nova', 'compute']);
    await ns.says(
      'KeystoneServiceOSUserReady',
      saying('plinth.internal/remove-users=nova'),
      KeystoneService,
      'nova',
    );
    await ns.annotate(KeystoneService, 'nova', { 'plinth.internal/remove-users': 'nova,placement,compute' });
    await ns.until(KeystoneService, 'nova', ({ status }) => expect(status.formerUsers).toBeUndefined());
    expect(users()).toEqual(['admin', 'placement', 'compute']);
  },
);

describeOwnership();
describeLimits();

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

  test.concurrent.each([false, true])(
    'in any order leaves no finalizer; with Keystone down: %s',
    async (isDown) => {
      const runs = ORDERS.map(async (order) => {
        const ns = await readyNamespace({}, service(), endpoint());
        await registered(ns);
        ns.cloud.isDown = isDown;
        for (const name of order.split(' ')) {
          // Once the KeystoneAPI is going, the catalog is left as it is.
          if (name === 'api' && order.endsWith(name) && !isDown) await ns.gone(...OBJECTS.service);
          await ns.delete(...OBJECTS[name]);
          // Each is gone, or says what it waits for, before the next is deleted.
          await ns.until(...OBJECTS[name], (live) =>
            expect(live?.status.conditions[0].message ?? 'deletion waits').toMatch(
              /deletion waits|Keystone answered 503/,
            ),
          );
        }
        for (const target of Object.values(OBJECTS)) await ns.gone(...target);
        if (order.endsWith('api')) expect(ns.cloud.all('services')).toHaveLength(isDown ? 1 : 0);
      });
      await Promise.all(runs);
    },
  );

  test.concurrent("does not wait for someone else's finalizer, or for one whose object is gone", async () => {
    const inherited = object(
      MariaDbDatabase,
      'identity',
      { spec: { name: 'identity' } },
      { finalizers: ['KeystoneAPI'] },
    );
    const ns = await namespaceWith(passwords(), memcached(), inherited, api());
    await ns.ready();
    await ns.patch(KeystoneApi, 'keystone', {
      metadata: {
        finalizers: ['openstack.org/keystoneapi', 'example.org/theirs', 'KeystoneService-vanished'],
      },
    });
    await ns.delete(KeystoneApi);
    await ns.until(KeystoneApi, 'keystone', ({ metadata }) =>
      expect(metadata.finalizers).toEqual(['example.org/theirs']),
    );
    const neighbours = [
      await ns.get(Memcached, 'memcached'),
      ...(await ns.list(MariaDbDatabase)),
      await ns.get(MariaDbAccount),
    ];
    expect(
      neighbours
        .flatMap(({ metadata }) => metadata.finalizers ?? [])
        .filter((name) => /keystoneapi/i.test(name)),
    ).toEqual([]);
  });

  test.concurrent('of a registered service whose KeystoneAPI is gone just drops the finalizer', async () => {
    const ns = await namespaceWith(service());
    await ns.says('KeystoneAPIReady', saying('not found'), KeystoneService, 'placement');
    await ns.setStatus(KeystoneService, 'placement', { serviceID: 'registered-once' });
    await ns.delete(KeystoneService, 'placement');
    await ns.gone(KeystoneService, 'placement');
  });

  test.concurrent('of the namespace finishes while Keystone is down', async () => {
    const ns = await namespaceWith(passwords(), memcached(), api(), service(), endpoint());
    await registered(ns);
    ns.cloud.isDown = true;
    await suite.kubelet.decide(ns.namespace, () => ({ crashesWith: 'down' }));
    await ns.says('DeploymentReady', { status: 'False' });
    await ns.client.delete(Namespace, { name: ns.namespace });
    await ns.gone(Namespace, ns.namespace);
  });
});
