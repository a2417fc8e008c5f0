import { KeystoneApi, KeystoneEndpoint, KeystoneService } from '@plinth/api-keystone';
import { saying } from '@plinth/lab-stand-ins/testing';
import { POLICY } from './conformance';
import { endpoint, external, passwords, service, standalone } from './fixtures';
import { readyStage, stageWith } from './harness';

const SERVICE = [KeystoneService, 'placement'];
const ENDPOINT = [KeystoneEndpoint, 'placement'];
const PAUSED = { 'plinth.internal/paused': 'true' };

const userIn = ({ cloud }, name) => cloud.all('users').find((user) => user.name === name);
const addUser = ({ cloud }, name, fields) => cloud.add('users', { name, domain_id: 'default', ...fields });
const contentOf = ({ cloud }) =>
  structuredClone(['users', 'services', 'endpoints', 'role_assignments'].map((name) => cloud.all(name)));
const setSpec = (stage, [kind, name], spec) => stage.patch(kind, name, { spec });

/** Resolves once the catalog has been compared with a KeystoneService several more times. */
function checkedAgain(stage) {
  const checks = () => stage.cloud.requests.filter((request) => request === 'GET /v3/roles').length;
  const before = checks();
  return stage.eventually(() => expect(checks()).toBeGreaterThan(before + 3));
}

async function removeBoth(stage) {
  for (const target of [ENDPOINT, SERVICE]) {
    await stage.delete(...target);
    await stage.gone(...target);
  }
}

/** A second namespace on the first one's Keystone. */
async function neighbourOf({ namespace, cloud }, region, ...objects) {
  const url = `http://keystone-internal.${namespace}.svc:5000`;
  return Object.assign(await stageWith(passwords(), external(url, { region }), ...objects), { cloud });
}

/** Who may change what in Keystone. These run in the lab of the catalog's tests. */
export function describeOwnership() {
  describe('a user', () => {
    test.concurrent.each([
      ['a person', { password: 'hers' }, 1],
      ['a disabled person', { password: 'placement-pw-1', enabled: false }, 0],
    ])('who is %s is neither changed, locked out nor deleted by a typo', async (_name, fields, attempts) => {
      const stage = await readyStage({}, service());
      await stage.ready(...SERVICE);
      const nora = addUser(stage, 'Nora', fields);
      const before = contentOf(stage);
      for (const serviceUser of ['nora', 'placement', 'nora']) {
        await setSpec(stage, SERVICE, { serviceUser });
        if (serviceUser === 'placement') await stage.ready(...SERVICE);
        else await stage.says('Stalled', saying('the user Nora exists', 'adopt-user=Nora'), ...SERVICE);
      }
      await checkedAgain(stage);
      expect([contentOf(stage), stage.cloud.failedLogins.length]).toEqual([before, attempts]);
      await stage.delete(...SERVICE);
      await stage.gone(...SERVICE);
      expect(stage.cloud.all('users')).toEqual([before[0][0], { ...fields, ...nora }]);
    });

    test.concurrent('is not deleted with a Service that never had its Secret', async () => {
      const stage = await readyStage();
      const alice = { ...addUser(stage, 'alice', { password: 'hers' }) };
      await stage.put(service({ serviceUser: 'alice', secret: 'absent' }));
      await stage.says('KeystoneServiceOSUserReady', saying('Secret absent does not exist'), ...SERVICE);
      await stage.delete(...SERVICE);
      await stage.gone(...SERVICE);
      expect(userIn(stage, 'alice')).toEqual(alice);
    });

    test.concurrent.each([
      ['its password', { password: 'placement-pw-1' }, {}],
      ['an annotation', { password: 'other', enabled: false }, { 'plinth.internal/adopt-user': 'placement' }],
    ])('that is adopted by %s is kept up, and never deleted', async (_name, fields, annotations) => {
      const stage = await readyStage();
      const user = addUser(stage, 'placement', fields);
      await stage.put({ ...service(), metadata: { name: 'placement', annotations } });
      await stage.ready(...SERVICE);
      expect(user).toMatchObject({
        password: 'placement-pw-1',
        enabled: true,
        plinth_namespace: stage.namespace,
      });
      await stage.delete(...SERVICE);
      await stage.gone(...SERVICE);
      expect(userIn(stage, 'placement')).toMatchObject({ id: user.id, plinth_namespace: '' });
    });

    test.concurrent.each([
      ['this spec', 1, 'Ready'],
      ['an earlier spec', 0, 'Stalled'],
    ])(
      'and entries without marks, with a stored status that was ready for %s',
      async (_name, generation, type) => {
        const stage = await readyStage();
        const user = addUser(stage, 'placement', { password: 'before' });
        const entry = stage.cloud.add('services', {
          name: 'placement',
          type: 'placement',
          description: 'Before',
        });
        const url = stage.cloud.add('endpoints', {
          service_id: entry.id,
          region_id: 'regionOne',
          interface: 'public',
          url: 'http://before',
        });
        await stage.put(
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
        await stage.setStatus(...SERVICE, {
          observedGeneration: generation,
          serviceID: entry.id,
          conditions: [ready],
        });
        await stage.setStatus(...ENDPOINT, { serviceID: entry.id, endpointIDs: { public: url.id } });
        for (const target of [SERVICE, ENDPOINT]) await stage.annotate(...target, null);
        await stage.says(type, { status: 'True' }, ...SERVICE);
        expect(user.password).toBe(type === 'Ready' ? 'placement-pw-1' : 'before');
        if (type !== 'Ready') return;
        await stage.ready(...ENDPOINT);
        expect([entry.description, url.url]).toEqual(['', 'http://placement.example.org']);
        await removeBoth(stage);
        expect([
          userIn(stage, 'placement'),
          stage.cloud.all('services'),
          stage.cloud.all('endpoints'),
        ]).toEqual([user, [entry], []]);
      },
    );

    test.concurrent('in a directory that cannot be written is used for as long as it logs in', async () => {
      const stage = await readyStage();
      addUser(stage, 'placement', { password: 'placement-pw-1' });
      stage.cloud.hasReadOnlyUsers = true;
      await stage.put(service());
      await stage.ready(...SERVICE);
      await checkedAgain(stage);
      expect(stage.cloud.requests.filter((request) => request.startsWith('PATCH /v3/users'))).toHaveLength(1);
      await stage.put(passwords({ PlacementPassword: 'placement-pw-2' }));
      await stage.says('Stalled', { status: 'True' }, ...SERVICE);
    });

    test.concurrent('of another namespace is refused, also with its password and an annotation', async () => {
      const north = await readyStage({}, service());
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
        const stage = await readyStage(
          {},
          service({ passwordSelector: 'DatabasePassword' }, 'glance'),
          service(),
        );
        for (const name of ['glance', 'placement']) await stage.ready(KeystoneService, name);
        const before = contentOf(stage);
        await setSpec(stage, [KeystoneService, 'glance'], { serviceUser: 'Placement' });
        await stage.says(
          'Stalled',
          saying('KeystoneService placement gives the user'),
          KeystoneService,
          'glance',
        );
        await setSpec(stage, [KeystoneService, 'glance'], { serviceUser: 'glance' });
        await stage.ready(KeystoneService, 'glance');
        expect(contentOf(stage)).toEqual(before);
      },
    );

    test.concurrent('whose password someone else changed gets it back after one failed login', async () => {
      const stage = await readyStage({}, service());
      stage.cloud.policy = POLICY;
      await stage.ready(...SERVICE);
      stage.cloud.change(userIn(stage, 'placement'), { password: 'meddled' });
      await stage.eventually(async () => expect(await stage.events('PasswordRestored')).toHaveLength(1));
      await checkedAgain(stage);
      expect([userIn(stage, 'placement').password, stage.cloud.failedLogins.length]).toEqual([
        'placement-pw-1',
        1,
      ]);
    });

    test.concurrent(
      'has the password of the spec whenever it is ready, also after a typo and its correction',
      async () => {
        const stage = await readyStage({}, service());
        await stage.ready(...SERVICE);
        const selectors = { DatabasePassword: 'database-pw-1', PlacementPassword: 'placement-pw-1' };
        for (let round = 0; round < 3; round++)
          for (const [passwordSelector, password] of Object.entries(selectors)) {
            await setSpec(stage, SERVICE, { passwordSelector });
            await stage.ready(...SERVICE);
            expect(userIn(stage, 'placement').password).toBe(password);
          }
      },
    );

    test.concurrent('is not locked out by a password that Keystone refuses', async () => {
      const stage = await readyStage({}, service());
      stage.cloud.policy = POLICY;
      await stage.ready(...SERVICE);
      await stage.put(passwords({ PlacementPassword: 'zq' }));
      await stage.says(
        'Stalled',
        saying('set the password of placement', 'does not match the requirements'),
        ...SERVICE,
      );
      await checkedAgain(stage);
      expect([userIn(stage, 'placement').password, stage.cloud.failedLogins.length]).toEqual([
        'placement-pw-1',
        1,
      ]);
    });

    test.concurrent(
      'that was named before goes with the Service, though a restore has dropped the status',
      async () => {
        const stage = await readyStage({}, service({ serviceUser: 'first' }));
        await stage.ready(...SERVICE);
        await setSpec(stage, SERVICE, { serviceUser: 'second' });
        const saved = await stage.ready(...SERVICE);
        await stage.orphan(...SERVICE);
        await stage.restore(saved);
        expect((await stage.ready(...SERVICE)).status.serviceID).toBe(saved.status.serviceID);
        await stage.delete(...SERVICE);
        await stage.gone(...SERVICE);
        expect([stage.cloud.all('users').map(({ name }) => name), stage.cloud.all('services')]).toEqual([
          ['admin'],
          [],
        ]);
      },
    );
  });

  describe('an entry', () => {
    test.concurrent('that was made by hand is used, and never changed or deleted', async () => {
      const stage = await readyStage();
      const { cloud } = stage;
      const entry = cloud.add('services', { name: 'placement', type: 'placement', description: 'By hand' });
      const url = cloud.add('endpoints', {
        service_id: entry.id,
        region_id: 'regionOne',
        interface: 'public',
        url: 'http://theirs',
      });
      const before = structuredClone([[entry], [url]]);
      await stage.put(service(), endpoint({ public: 'http://theirs' }));
      await stage.ready(...ENDPOINT);
      await stage.put(endpoint());
      await stage.says(
        'Stalled',
        saying('has the URL http://theirs', `adopt-endpoints=${url.id}`),
        ...ENDPOINT,
      );
      await setSpec(stage, SERVICE, { serviceName: 'plaecment' });
      await stage.says('Stalled', saying('is never changed, but differs in serviceName'), ...SERVICE);
      await removeBoth(stage);
      expect([cloud.all('services'), cloud.all('endpoints')]).toEqual(before);

      const annotations = { 'plinth.internal/adopt-endpoints': url.id };
      await stage.put(service(), { ...endpoint(), metadata: { name: 'placement', annotations } });
      await stage.ready(...ENDPOINT);
      expect(cloud.all('endpoints')).toMatchObject([{ id: url.id, url: 'http://placement.example.org' }]);
    });

    test.concurrent('that two regions share stays until the last one goes, whichever made it', async () => {
      const south = await readyStage(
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
        const stage = await readyStage({}, service(), service({}, 'nova'), endpoint());
        await stage.ready(KeystoneService, 'nova');
        await stage.ready(...ENDPOINT);
        const before = contentOf(stage);
        const has = (count) =>
          stage.eventually(() => expect(stage.cloud.all('endpoints')).toHaveLength(count));
        await stage.setSpec({ region: 'regionOen' });
        await has(2);
        await stage.setSpec({ region: 'regionOne' });
        await stage.ready();
        await setSpec(stage, ENDPOINT, { serviceName: 'nova' });
        await has(3);
        await setSpec(stage, ENDPOINT, { serviceName: 'placement' });
        const strays = stage.cloud
          .all('endpoints')
          .slice(1)
          .map(({ id }) => id)
          .sort()
          .join();
        await stage.says(
          'KeystoneServiceOSEndpointsReady',
          { status: 'True', ...saying(`remove-endpoints=${strays}`) },
          ...ENDPOINT,
        );
        await stage.annotate(...ENDPOINT, { 'plinth.internal/remove-endpoints': strays });
        await has(1);
        expect(contentOf(stage)).toEqual(before);
      },
    );
  });

  test.concurrent('orphaning deletes keep the catalog, and the objects take it back', async () => {
    const stage = await readyStage({}, service(), endpoint());
    const { status } = await stage.ready(...ENDPOINT);
    const before = contentOf(stage);
    const objects = [
      [SERVICE, service()],
      [ENDPOINT, endpoint()],
      [[KeystoneApi, 'keystone'], standalone()],
    ];
    for (const [target, manifest] of objects) {
      await stage.orphan(...target);
      expect(contentOf(stage)).toEqual(before);
      await stage.put(manifest);
      await stage.ready(...target);
      expect((await stage.ready(...ENDPOINT)).status.endpointIDs).toEqual(status.endpointIDs);
    }
    expect(contentOf(stage)).toEqual(before);
    await removeBoth(stage);
    expect(contentOf(stage)).toEqual([[before[0][0]], [], [], []]);
  });
}
