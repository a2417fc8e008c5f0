import { KeystoneApi, KeystoneEndpoint, KeystoneService } from '@plinth/api-keystone';
import { saying } from '@plinth/lab/testing';
import { POLICY } from './conformance';
import { endpoint, external, passwords, service, standalone } from './fixtures';
import { namespaceWith, readyNamespace } from './setup';

const SERVICE = [KeystoneService, 'placement'];
const ENDPOINT = [KeystoneEndpoint, 'placement'];
const PAUSED = { 'plinth.internal/paused': 'true' };

const userIn = ({ cloud }, name) => cloud.all('users').find((user) => user.name === name);
const addUser = ({ cloud }, name, fields) => cloud.add('users', { name, domain_id: 'default', ...fields });
const contentOf = ({ cloud }) =>
  structuredClone(['users', 'services', 'endpoints', 'role_assignments'].map((name) => cloud.all(name)));
const setSpec = (ns, [kind, name], spec) => ns.patch(kind, name, { spec });

/** Resolves once the catalog has been compared with a KeystoneService several more times. */
function checkedAgain(ns) {
  const checks = () => ns.cloud.requests.filter((request) => request === 'GET /v3/roles').length;
  const before = checks();
  return ns.eventually(() => expect(checks()).toBeGreaterThan(before + 3));
}

async function removeBoth(ns) {
  for (const target of [ENDPOINT, SERVICE]) {
    await ns.delete(...target);
    await ns.gone(...target);
  }
}

/** A second namespace on the first one's Keystone. */
async function neighbourOf({ namespace, cloud }, region, ...objects) {
  const url = `http://keystone-internal.${namespace}.svc:5000`;
  return Object.assign(await namespaceWith(passwords(), external(url, { region }), ...objects), { cloud });
}

/** Who may change what in Keystone. These run in the lab of the catalog's tests. */
export function describeOwnership() {
  describe('a user', () => {
    test.concurrent.each([
      ['a person', { password: 'hers' }, 1],
      ['a disabled person', { password: 'placement-pw-1', enabled: false }, 0],
    ])('who is %s is neither changed, locked out nor deleted by a typo', async (_name, fields, attempts) => {
      const ns = await readyNamespace({}, service());
      await ns.ready(...SERVICE);
      const nora = addUser(ns, 'Nora', fields);
      const before = contentOf(ns);
      for (const serviceUser of ['nora', 'placement', 'nora']) {
        await setSpec(ns, SERVICE, { serviceUser });
        if (serviceUser === 'placement') await ns.ready(...SERVICE);
        else await ns.says('Stalled', saying('the user Nora exists', 'adopt-user=Nora'), ...SERVICE);
      }
      await checkedAgain(ns);
      expect([contentOf(ns), ns.cloud.failedLogins.length]).toEqual([before, attempts]);
      await ns.delete(...SERVICE);
      await ns.gone(...SERVICE);
      expect(ns.cloud.all('users')).toEqual([before[0][0], { ...fields, ...nora }]);
    });

    test.concurrent('is not deleted with a Service that never had its Secret', async () => {
      const ns = await readyNamespace();
      const alice = { ...addUser(ns, 'alice', { password: 'hers' }) };
      await ns.put(service({ serviceUser: 'alice', secret: 'absent' }));
      await ns.says('KeystoneServiceOSUserReady', saying('Secret absent does not exist'), ...SERVICE);
      await ns.delete(...SERVICE);
      await ns.gone(...SERVICE);
      expect(userIn(ns, 'alice')).toEqual(alice);
    });

    test.concurrent.each([
      ['its password', { password: 'placement-pw-1' }, {}],
      ['an annotation', { password: 'other', enabled: false }, { 'plinth.internal/adopt-user': 'placement' }],
    ])('that is adopted by %s is kept up, and never deleted', async (_name, fields, annotations) => {
      const ns = await readyNamespace();
      const user = addUser(ns, 'placement', fields);
      await ns.put({ ...service(), metadata: { name: 'placement', annotations } });
      await ns.ready(...SERVICE);
      expect(user).toMatchObject({
        password: 'placement-pw-1',
        enabled: true,
        plinth_namespace: ns.namespace,
      });
      await ns.delete(...SERVICE);
      await ns.gone(...SERVICE);
      expect(userIn(ns, 'placement')).toMatchObject({ id: user.id, plinth_namespace: '' });
    });

    test.concurrent.each([
      ['this spec', 1, 'Ready'],
      ['an earlier spec', 0, 'Stalled'],
    ])(
      'and entries without marks, with a stored status that was ready for %s',
      async (_name, generation, type) => {
        const ns = await readyNamespace();
        const user = addUser(ns, 'placement', { password: 'before' });
        const entry = ns.cloud.add('services', {
          name: 'placement',
          type: 'placement',
          description: 'Before',
        });
        const url = ns.cloud.add('endpoints', {
          service_id: entry.id,
          region_id: 'regionOne',
          interface: 'public',
          url: 'http://before',
        });
        await ns.put(
          ...[service(), endpoint()].map((each) => ({
            ...each,
            metadata: { name: 'placement', annotations: PAUSED },
          })),
        );
        const ready = {
          type: 'KeystoneServiceOSUserReady',
          status: 'True',
          message: 'Keystone Service user placement ready',
          lastTransitionTime: '2026-01-01T00:00:00Z',
        };
        await ns.setStatus(...SERVICE, {
          observedGeneration: generation,
          serviceID: entry.id,
          conditions: [ready],
        });
        await ns.setStatus(...ENDPOINT, { serviceID: entry.id, endpointIDs: { public: url.id } });
        for (const target of [SERVICE, ENDPOINT]) await ns.annotate(...target, null);
        await ns.says(type, { status: 'True' }, ...SERVICE);
        expect(user.password).toBe(type === 'Ready' ? 'placement-pw-1' : 'before');
        if (type !== 'Ready') return;
        await ns.ready(...ENDPOINT);
        expect([entry.description, url.url]).toEqual(['', 'http://placement.example.org']);
        await removeBoth(ns);
        expect([userIn(ns, 'placement'), ns.cloud.all('services'), ns.cloud.all('endpoints')]).toEqual([
          user,
          [entry],
          [],
        ]);
      },
    );

    test.concurrent('in a directory that cannot be written is used for as long as it logs in', async () => {
      const ns = await readyNamespace();
      const { id } = addUser(ns, 'placement', { password: 'placement-pw-1' });
      ns.cloud.hasReadOnlyUsers = true;
      await ns.put(service());
      await ns.ready(...SERVICE);
      await checkedAgain(ns);
      expect(ns.cloud.requests.filter((request) => request === `PATCH /v3/users/${id}`)).toHaveLength(1);
      await ns.put(passwords({ PlacementPassword: 'placement-pw-2' }));
      await ns.says('Stalled', { status: 'True' }, ...SERVICE);
    });

    test.concurrent('of another namespace is refused, also with its password and an annotation', async () => {
      const north = await readyNamespace({}, service());
      await north.ready(...SERVICE);
      const before = contentOf(north);
      const annotations = { 'plinth.internal/adopt-user': 'placement' };
      const south = await neighbourOf(north, 'south', {
        ...service(),
        metadata: { name: 'placement', annotations },
      });
      await south.says('Stalled', saying(`belongs to the namespace ${north.namespace}`), ...SERVICE);
      expect(contentOf(north)).toEqual(before);

      await north.orphan(...SERVICE);
      await south.annotate(...SERVICE, { 'plinth.internal/moved-from': north.namespace });
      await south.ready(...SERVICE);
      expect(userIn(north, 'placement')).toEqual({ ...before[0][1], plinth_namespace: south.namespace });
    });

    test.concurrent(
      'keeps its password when an older Service names it by mistake, in another case',
      async () => {
        const ns = await readyNamespace(
          {},
          service({ passwordSelector: 'DatabasePassword' }, 'glance'),
          service(),
        );
        for (const name of ['glance', 'placement']) await ns.ready(KeystoneService, name);
        const before = contentOf(ns);
        await setSpec(ns, [KeystoneService, 'glance'], { serviceUser: 'Placement' });
        await ns.says(
          'Stalled',
          saying('KeystoneService placement gives the user'),
          KeystoneService,
          'glance',
        );
        await setSpec(ns, [KeystoneService, 'glance'], { serviceUser: 'glance' });
        await ns.ready(KeystoneService, 'glance');
        expect(contentOf(ns)).toEqual(before);
      },
    );

    test.concurrent('whose password someone else changed gets it back after one failed login', async () => {
      const ns = await readyNamespace({}, service());
      ns.cloud.policy = POLICY;
      await ns.ready(...SERVICE);
      ns.cloud.change(userIn(ns, 'placement'), { password: 'meddled' });
      await ns.eventually(async () => expect(await ns.events('PasswordRestored')).toHaveLength(1));
      await checkedAgain(ns);
      expect([userIn(ns, 'placement').password, ns.cloud.failedLogins.length]).toEqual(['placement-pw-1', 1]);
    });

    test.concurrent(
      'has the password of the spec whenever it is ready, also after a typo and its correction',
      async () => {
        const ns = await readyNamespace({}, service());
        await ns.ready(...SERVICE);
        const selectors = { DatabasePassword: 'database-pw-1', PlacementPassword: 'placement-pw-1' };
        for (let round = 0; round < 3; round++)
          for (const [passwordSelector, password] of Object.entries(selectors)) {
            await setSpec(ns, SERVICE, { passwordSelector });
            await ns.ready(...SERVICE);
            expect(userIn(ns, 'placement').password).toBe(password);
          }
      },
    );

    test.concurrent('is not locked out by a password that Keystone refuses', async () => {
      const ns = await readyNamespace({}, service());
      ns.cloud.policy = POLICY;
      await ns.ready(...SERVICE);
      await ns.put(passwords({ PlacementPassword: 'zq' }));
      await ns.says(
        'Stalled',
        saying('set the password of placement', 'does not match the requirements'),
        ...SERVICE,
      );
      await checkedAgain(ns);
      expect([userIn(ns, 'placement').password, ns.cloud.failedLogins.length]).toEqual(['placement-pw-1', 1]);
    });

    test.concurrent(
      'that was named before goes with the Service, though a restore has dropped the status',
      async () => {
        const ns = await readyNamespace({}, service({ serviceUser: 'first' }));
        await ns.ready(...SERVICE);
        await setSpec(ns, SERVICE, { serviceUser: 'second' });
        const saved = await ns.ready(...SERVICE);
        await ns.orphan(...SERVICE);
        await ns.restore(saved);
        expect((await ns.ready(...SERVICE)).status.serviceID).toBe(saved.status.serviceID);
        await ns.delete(...SERVICE);
        await ns.gone(...SERVICE);
        expect([ns.cloud.all('users').map(({ name }) => name), ns.cloud.all('services')]).toEqual([
          ['admin'],
          [],
        ]);
      },
    );
  });

  describe('an entry', () => {
    test.concurrent('that was made by hand is used, and never changed or deleted', async () => {
      const ns = await readyNamespace();
      const { cloud } = ns;
      const entry = cloud.add('services', { name: 'placement', type: 'placement', description: 'By hand' });
      const url = cloud.add('endpoints', {
        service_id: entry.id,
        region_id: 'regionOne',
        interface: 'public',
        url: 'http://theirs',
      });
      const before = structuredClone([[entry], [url]]);
      await ns.put(service(), endpoint({ public: 'http://theirs' }));
      await ns.ready(...ENDPOINT);
      await ns.put(endpoint());
      await ns.says('Stalled', saying('has the URL http://theirs', `adopt-endpoints=${url.id}`), ...ENDPOINT);
      await setSpec(ns, SERVICE, { serviceName: 'plaecment' });
      await ns.says('Stalled', saying('is never changed, but differs in serviceName'), ...SERVICE);
      await removeBoth(ns);
      expect([cloud.all('services'), cloud.all('endpoints')]).toEqual(before);

      const annotations = { 'plinth.internal/adopt-endpoints': url.id };
      await ns.put(service(), { ...endpoint(), metadata: { name: 'placement', annotations } });
      await ns.ready(...ENDPOINT);
      expect(cloud.all('endpoints')).toMatchObject([{ id: url.id, url: 'http://placement.example.org' }]);
    });

    test.concurrent('that two regions share stays until the last one goes, whichever made it', async () => {
      const south = await readyNamespace(
        { region: 'south' },
        service({ serviceUser: 'south' }),
        endpoint({ public: 'http://south' }),
      );
      await south.ready(...ENDPOINT);
      const north = await neighbourOf(
        south,
        'north',
        service({ serviceUser: 'north' }),
        endpoint({ public: 'http://north' }),
      );
      const { status } = await north.ready(...ENDPOINT);
      const before = contentOf(south);
      await setSpec(south, SERVICE, { serviceType: 'plaecment' });
      await south.says('Stalled', saying('has endpoints of others, in north'), ...SERVICE);
      await north.setSpec({ region: 'south' });
      await north.says('Stalled', saying(`belongs to the namespace ${south.namespace}`), ...ENDPOINT);
      await north.setSpec({ region: 'north' });
      await north.ready(...ENDPOINT);
      expect(contentOf(south)).toEqual(before);

      await removeBoth(south);
      const { cloud } = south;
      expect([cloud.all('services'), cloud.all('endpoints'), cloud.all('users')]).toMatchObject([
        [{ id: status.serviceID }],
        [{ id: status.endpointIDs.public }],
        [{ name: 'admin' }, { name: 'north' }],
      ]);
      await north.eventually(() => expect(cloud.all('services')[0].plinth_namespace).toBe(north.namespace));
      await removeBoth(north);
      expect(cloud.all('services')).toEqual([]);
    });

    test.concurrent(
      'stays through a typo in the region or the service, and the stray ones go when told',
      async () => {
        const ns = await readyNamespace({}, service(), service({}, 'nova'), endpoint());
        await ns.ready(KeystoneService, 'nova');
        await ns.ready(...ENDPOINT);
        const before = contentOf(ns);
        const has = (count) => ns.eventually(() => expect(ns.cloud.all('endpoints')).toHaveLength(count));
        await ns.setSpec({ region: 'regionOen' });
        await has(2);
        await ns.setSpec({ region: 'regionOne' });
        await ns.ready();
        await setSpec(ns, ENDPOINT, { serviceName: 'nova' });
        await has(3);
        await setSpec(ns, ENDPOINT, { serviceName: 'placement' });
        const strays = ns.cloud
          .all('endpoints')
          .slice(1)
          .map(({ id }) => id)
          .sort()
          .join();
        await ns.says(
          'KeystoneServiceOSEndpointsReady',
          { status: 'True', ...saying(`remove-endpoints=${strays}`) },
          ...ENDPOINT,
        );
        await ns.annotate(...ENDPOINT, { 'plinth.internal/remove-endpoints': strays });
        await has(1);
        expect(contentOf(ns)).toEqual(before);
      },
    );
  });

  test.concurrent('orphaning deletes keep the catalog, and the objects take it back', async () => {
    const ns = await readyNamespace({}, service(), endpoint());
    const { status } = await ns.ready(...ENDPOINT);
    const before = contentOf(ns);
    const objects = [
      [SERVICE, service()],
      [ENDPOINT, endpoint()],
      [[KeystoneApi, 'keystone'], standalone()],
    ];
    for (const [target, manifest] of objects) {
      await ns.orphan(...target);
      expect(contentOf(ns)).toEqual(before);
      await ns.put(manifest);
      await ns.ready(...target);
      expect((await ns.ready(...ENDPOINT)).status.endpointIDs).toEqual(status.endpointIDs);
    }
    expect(contentOf(ns)).toEqual(before);
    await removeBoth(ns);
    expect(contentOf(ns)).toEqual([[before[0][0]], [], [], []]);
  });
}
