import { KeystoneApplicationCredential, KeystoneEndpoint, KeystoneService } from '@plinth/api-keystone';
import { createHttp, IdentityClient } from '@plinth/keystone-client';
import { OPENSTACK_IMAGE, startFullLab } from '@plinth/lab-node';
import { OPENSTACK_KINDS, runOpenstack, SimulatedMariaDb } from '@plinth/lab-stand-ins';
import { ServiceNamespace } from '@plinth/lab-stand-ins/testing';
import { saying } from '@plinth/lab/testing';
import { expectKeystoneBehaviour, SECURITY_COMPLIANCE } from './conformance';
import { api, credential, endpoint, external, passwords, service, SUBJECT } from './fixtures';

// Everything here is real but mariadb-operator, whose stand-in runs a real server. Keystone is Debian's, which pages no
// list and whose policy keeps the most from a project's administrator.

jest.setTimeout(600_000);

const KEYSTONE = 'http://keystone-internal.strict.svc:5000';
const SERVICE = [KeystoneService, 'placement'];
const ENDPOINT = [KeystoneEndpoint, 'placement'];
const FAST = '[identity]\npassword_hash_rounds = 4\n';
const STRICT = `[DEFAULT]
list_limit = 1
[security_compliance]
lockout_failure_attempts = 3
password_regex = ^.{10,}
password_regex_description = ten characters or more
password_expires_days = 90
change_password_upon_first_use = true
disable_user_account_days_inactive = 30
unique_last_password_count = 5
minimum_password_age = 10
`;
const http = createHttp(new Map(), 30_000);
const admin = new IdentityClient(http, { url: KEYSTONE, user: 'admin', password: 'admin-pw-1' });
let lab, mariadb, app, ns;

const idOf = async (name) => (await admin.list('users', { name }))[0].id;
const refusalOf = async (name, password) => admin.passwordRefusal(await idOf(name), password);
const sql = (statement) => mariadb.sql('strict', 'openstack', statement);

beforeAll(async () => {
  lab = await startFullLab({ crds: ['deploy/crds/keystone'], foreignKinds: OPENSTACK_KINDS });
  mariadb = await SimulatedMariaDb.start(lab, OPENSTACK_IMAGE);
  app = await lab.startApp('keystone', {
    args: [`--default-image=${OPENSTACK_IMAGE}`, '--catalog-check-seconds=5'],
  });
  ns = await new ServiceNamespace(lab, 'strict', SUBJECT, 200_000).create();
  await mariadb.provide(ns.namespace);
  const small = { httpdCustomization: { processNumber: 1 }, externalCache: { servers: [] } };
  await ns.put(passwords(), api({ ...small, customServiceConfig: FAST + SECURITY_COMPLIANCE }), service());
  await ns.ready(...SERVICE);
});

afterAll(() => lab?.stop());

describe('[slow]', () => {
  test("Debian's Keystone behaves as the simulated one does", () => expectKeystoneBehaviour(admin));

  test('the generated administrator administers with the openstack client', async () => {
    const openstack = (args) =>
      runOpenstack(
        lab,
        { namespace: 'strict', image: OPENSTACK_IMAGE },
        `--os-cloud=system ${args}`.split(' '),
      );
    const id = await openstack('project create team -f value -c id');
    expect(await openstack(`project show ${id} -f value -c name`)).toBe('team');
    await openstack('role add --project team --user probe member');
    expect(await admin.query('role_assignments', { 'scope.project.id': id })).toHaveLength(1);
  });

  describe('with every compliance option and a list_limit of 1', () => {
    beforeAll(async () => {
      const before = await ns.ready();
      await ns.setSpec({ customServiceConfig: FAST + STRICT });
      await ns.rolledFrom(before);
      await ns.eventually(async () => expect(await ns.kubectl('get', 'pods')).not.toContain('Terminating'));
    });

    test('a new user logs in at once, gets a credential, and can go back to an earlier password', async () => {
      await ns.put(service({}, 'nova'), credential({ userName: 'nova' }, 'ac-nova'));
      await ns.ready(KeystoneApplicationCredential, 'ac-nova');
      for (const PlacementPassword of ['placement-pw-2', 'placement-pw-1']) {
        await ns.put(passwords({ PlacementPassword }));
        for (const name of ['nova', 'placement'])
          await ns.eventually(async () => expect(await refusalOf(name, PlacementPassword)).toBeUndefined());
      }
    });

    test("wrong logins, age and inactivity stop a person, and neither a service's user nor the administrator", async () => {
      const logins = { admin: 'admin-pw-1', nova: 'placement-pw-1', probe: 'two' };
      const accepted = async () => {
        const names = [];
        for (const [name, password] of Object.entries(logins))
          if (!(await refusalOf(name, password))) names.push(name);
        return names;
      };
      const options = { ignore_lockout_failure_attempts: null, ignore_password_expiry: null };
      const revive = async () =>
        admin.send('PATCH', `/users/${await idOf('probe')}`, { user: { enabled: true, options } });
      const failThreeTimes = async () => {
        for (const name of Object.keys(logins))
          for (let count = 0; count < 3; count++) await refusalOf(name, 'wrong');
      };
      const harms = [
        failThreeTimes,
        () => sql("UPDATE keystone.user SET last_active_at = '2020-01-01'"),
        () =>
          sql("UPDATE keystone.password SET expires_at = '2020-01-01', expires_at_int = 1577836800000000"),
      ];
      for (const harm of harms) {
        await revive();
        expect(await accepted()).toEqual(['admin', 'nova', 'probe']);
        await harm();
        expect(await accepted()).toEqual(['admin', 'nova']);
      }
      expect(await ns.events('PasswordRestored')).toEqual([]);
    });

    test('a password that an external Keystone refuses is quoted, and the old one goes on working', async () => {
      const north = await new ServiceNamespace(lab, 'north', SUBJECT, 200_000).create();
      await north.put(passwords(), external(KEYSTONE, { region: 'north' }), service({}, 'metering'));
      await north.ready(KeystoneService, 'metering');
      await north.put(passwords({ PlacementPassword: 'tiny' }));
      await north.says('Stalled', saying('ten characters or more'), KeystoneService, 'metering');
      await north.eventually(() =>
        expect(app.output().split('ten characters or more').length).toBeGreaterThan(10),
      );
      expect(await refusalOf('metering', 'placement-pw-1')).toBeUndefined();
    });

    test('endpoints are registered once, and all go with their object, also those of a former region', async () => {
      const south = await new ServiceNamespace(lab, 'south', SUBJECT, 200_000).create();
      const count = async () =>
        Number(await sql("SELECT COUNT(*) FROM keystone.endpoint WHERE url = 'http://p'"));
      const urls = { public: 'http://p', internal: 'http://p', admin: 'http://p' };
      await south.put(
        passwords(),
        external(KEYSTONE, { region: 'south' }),
        service({ serviceUser: 'south' }),
        endpoint(urls),
      );
      await south.ready(...ENDPOINT);
      expect([await count(), (await admin.listPart('endpoints', {})).isTruncated]).toEqual([3, true]);
      await south.setSpec({ region: 'west' });
      await south.says(
        'KeystoneServiceOSEndpointsReady',
        { status: 'True', ...saying('remove-endpoints') },
        ...ENDPOINT,
      );
      expect(await count()).toBe(6);
      await south.delete(...ENDPOINT);
      await south.gone(...ENDPOINT);
      expect(await count()).toBe(0);
    });
  });
});
