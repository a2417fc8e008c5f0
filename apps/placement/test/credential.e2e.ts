import { setTimeout } from 'node:timers/promises';
import { KeystoneApi } from '@plinth/api-keystone';
import { Secret } from '@plinth/api-kubernetes';
import { createHttp, IdentityClient } from '@plinth/keystone-client';
import { OPENSTACK_IMAGE, SERVICE_IMAGE, startFullLab } from '@plinth/lab-node';
import { OPENSTACK_KINDS, SimulatedMariaDb } from '@plinth/lab-stand-ins';
import { valuesOf } from '@plinth/lab/testing';
import { AC, addCredential, FOLLOWING, rotate, uses } from './credential';
import { api, keystone, passwords } from './fixtures';
import { PlacementNamespace } from './placement-namespace';

// Everything here is real but mariadb-operator, whose stand-in makes real schemas.

jest.setTimeout(900_000);

const KEYSTONE = 'http://keystone-internal.rotation.svc:5000';
/** Faster requests would take the processors from the pods that are starting. */
const REQUEST_INTERVAL_MS = 250;
const http = createHttp(new Map(), 30_000);
const admin = new IdentityClient(http, { url: KEYSTONE, user: 'admin', password: 'admin-pw-1' });
let lab, ns;

beforeAll(async () => {
  lab = await startFullLab({
    crds: ['deploy/crds/keystone', 'deploy/crds/placement'],
    foreignKinds: OPENSTACK_KINDS,
  });
  const mariadb = await SimulatedMariaDb.start(lab, OPENSTACK_IMAGE);
  const image = `--default-image=${SERVICE_IMAGE}`;
  await lab.startApp('keystone', { args: [image, '--log-level=debug'] });
  await lab.startApp('placement', { args: [image, '--log-level=debug', '--control-plane-mode=off'] });
  ns = await new PlacementNamespace(lab, 'rotation', 300_000).create();
  await mariadb.provide(ns.namespace);
});

afterAll(() => lab?.stop());

/** Asks Placement again and again until it is stopped, and resolves to what each request got. */
async function startClient() {
  const user = { name: 'admin', domain: { id: 'default' }, password: 'admin-pw-1' };
  const scope = { project: { name: 'admin', domain: { id: 'default' } } };
  const body = { auth: { identity: { methods: ['password'], password: { user } }, scope } };
  const token = (await http({ method: 'POST', url: `${KEYSTONE}/v3/auth/tokens`, body })).headers[
    'x-subject-token'
  ];
  const request = {
    method: 'GET',
    url: 'http://placement-public.rotation.svc:8778/resource_providers',
    headers: { 'x-auth-token': token },
  };
  const answers = [];
  let isRunning = true;
  const running = (async () => {
    while (isRunning) {
      const [answer] = await Promise.all([
        http(request).then(({ status }) => status, String),
        setTimeout(REQUEST_INTERVAL_MS),
      ]);
      answers.push(answer);
    }
  })();
  return async () => {
    isRunning = false;
    await running;
    return answers;
  };
}

test('an application credential rotates under Placement, and is revoked, with no failed request [slow]', async () => {
  // Without its cache, Placement needs its own login for every request.
  const customServiceConfig = '[keystone_authtoken]\ntoken_cache_time = -1\n';
  await ns.put(
    passwords(),
    keystone({ customServiceConfig: '[identity]\npassword_hash_rounds = 4\n' }),
    api({ containerImage: SERVICE_IMAGE, customServiceConfig, ...FOLLOWING }),
  );
  await addCredential(ns);
  await ns.ready(KeystoneApi, 'keystone');
  const first = (await ns.ready(...AC)).status;
  await uses(ns, first.secretName);
  const credentialIn = async ({ secretName }) => valuesOf(await ns.get(Secret, secretName));
  const logsIn = async ({ AC_ID, AC_SECRET }) =>
    (await admin.credentialRefusal(AC_ID, AC_SECRET)) === undefined;
  const previous = await credentialIn(first);

  const stopClient = await startClient();
  const second = await rotate(ns);
  // The pods still have it, so this has it revoked at the first moment that is allowed.
  await ns.delete(Secret, first.secretName);
  await uses(ns, second.secretName);
  await ns.gone(Secret, first.secretName);
  const current = await credentialIn(second);
  expect([await logsIn(previous), await logsIn(current)]).toEqual([false, true]);
  const answers = await stopClient();
  expect([answers.length > 20, answers.filter((answer) => answer !== 200)]).toEqual([true, []]);

  const [user] = await admin.list('users', { name: 'placement' });
  expect(await admin.list(`users/${user.id}/application_credentials`, {})).toMatchObject([
    { id: second.acID },
  ]);
  const [{ metadata }] = await ns.apiPods();
  const inPod = ['exec', '-n', ns.namespace, metadata.name, '--'];
  expect(await lab.kubectl([...inPod, 'cat', '/etc/placement/placement.conf'])).toContain(second.acID);
  const logs = lab.apps.map((app) => app.output()).join();
  expect([previous, current].filter(({ AC_SECRET }) => logs.includes(AC_SECRET))).toEqual([]);
});
