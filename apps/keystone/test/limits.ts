import { KeystoneEndpoint, KeystoneService } from '@plinth/api-keystone';
import { saying } from '@plinth/lab/testing';
import { POLICY } from './conformance';
import { endpoint, external, passwords, service } from './fixtures';
import { namespaceWith, readyNamespace } from './setup';

const SERVICE = [KeystoneService, 'placement'];
const ENDPOINT = [KeystoneEndpoint, 'placement'];

export const EXEMPT = {
  ignore_lockout_failure_attempts: true,
  ignore_password_expiry: true,
  ignore_change_password_upon_first_use: true,
  ignore_user_inactivity: true,
};

const userIn = ({ cloud }, name) => cloud.all('users').find((user) => user.name === name);

function checkedAgain(ns) {
  const checks = () => ns.cloud.requests.filter((request) => request === 'GET /v3/roles').length;
  const before = checks();
  return ns.eventually(() => expect(checks()).toBeGreaterThan(before + 5));
}

/** Keystone's limits on users and on lists. These run in the lab of the catalog's tests. */
export function describeLimits() {
  describe('under security compliance', () => {
    test.concurrent("a service's user and our own administrator are exempt, and no one else", async () => {
      const ns = await readyNamespace();
      ns.cloud.policy = { ...POLICY, changePasswordUponFirstUse: true };
      const url = `http://keystone-internal.${ns.namespace}.svc:5000`;
      const guest = await namespaceWith(passwords(), external(url), service({}, 'nova'));
      await guest.ready(KeystoneService, 'nova');
      expect([userIn(ns, 'nova').options, userIn(ns, 'admin').options]).toEqual([EXEMPT, undefined]);
      await ns.put(service());
      await ns.ready(...SERVICE);
      expect([userIn(ns, 'admin').options, ns.cloud.failedLogins]).toEqual([EXEMPT, []]);
    });

    test.concurrent(
      'a password that expires as it is set is set once, and the refusal is quoted',
      async () => {
        const ns = await readyNamespace({}, service());
        await ns.ready(...SERVICE);
        const user = userIn(ns, 'placement');
        ns.cloud.policy = { changePasswordUponFirstUse: true };
        ns.cloud.change(user, {
          options: { ignore_change_password_upon_first_use: false, ignore_password_expiry: false },
        });
        await ns.put(passwords({ PlacementPassword: 'placement-pw-2' }));
        await ns.says('Stalled', saying('The password is expired'), ...SERVICE);
        await checkedAgain(ns);
        expect(ns.cloud.requests.filter((request) => request === `PATCH /v3/users/${user.id}`)).toHaveLength(
          1,
        );
        ns.cloud.change(user, { options: { ignore_password_expiry: true } });
        await ns.ready(...SERVICE);
      },
    );
  });

  test.concurrent(
    'with a list_limit of 1, nothing is registered twice and nothing is left behind',
    async () => {
      const ns = await readyNamespace({}, service({}, 'nova'));
      await ns.ready(KeystoneService, 'nova');
      const { cloud } = ns;
      const theirs = cloud.add('endpoints', {
        service_id: cloud.all('services')[0].id,
        interface: 'public',
        region_id: 'regionOne',
      });
      cloud.listLimit = 1;
      await ns.put(service(), endpoint({ public: 'http://p', internal: 'http://i', admin: 'http://a' }));
      const first = Object.values((await ns.ready(...ENDPOINT)).status.endpointIDs).sort();
      await ns.setSpec({ region: 'south' });
      await ns.until(...ENDPOINT, ({ status }) =>
        expect([status.formerIDs, status.endpoints.length]).toEqual([first, 3]),
      );
      await checkedAgain(ns);
      expect(cloud.all('endpoints')).toHaveLength(7);
      for (const target of [ENDPOINT, SERVICE]) await ns.delete(...target);
      await ns.gone(...SERVICE);
      expect([cloud.all('endpoints'), cloud.all('services').length]).toEqual([[theirs], 1]);
    },
  );
}
