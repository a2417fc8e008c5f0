import { join } from 'node:path';
import { KeystoneApi, KeystoneApplicationCredential, KeystoneService } from '@plinth/api-keystone';
import { controllerReference, Namespace, Secret } from '@plinth/api-kubernetes';
import { missingFromOurCrd, upstreamFolder } from '@plinth/lab';
import { saying, suite } from '@plinth/lab/testing';
import { NodeSet } from '../src/application-credential/node-sets';
import { objectHash } from '../src/application-credential/object-hash';
import { POLICY } from './conformance';
import { credential, external, object, passwords, secret, service, valuesOf } from './fixtures';
import { namespaceWith, startKeystone, useKeystone } from './setup';

const ARGS = ['--catalog-check-seconds=2'];
useKeystone({ args: ARGS });
beforeAll(() => suite.lab.install([], [NodeSet]));

const AC = [KeystoneApplicationCredential, 'ac-placement'];
const PROTECTION = 'openstack.org/ac-secret-protection';
const CONSUMER = 'openstack.org/nova-ac-consumer';
const DAY = 86_400_000;

async function cloudWith(...objects) {
  const ns = await namespaceWith();
  suite.keystone.bootstrap(ns.namespace, 'admin', 'admin-pw-1');
  await ns.put(passwords(), external(`http://keystone-internal.${ns.namespace}.svc:5000`), ...objects);
  return ns;
}

const inKeystone = ({ cloud }) => cloud.all('application_credentials');
const secretsOf = (ns) => ns.list(Secret, { 'application-credentials': 'true' });
const isIssue = (request) => /^POST .*application_credentials$/.test(request);
const keystoneTime = (ms) => new Date(ms).toISOString().replace('Z', '000');

/** Waits until exactly these credentials exist, in Keystone and as Secrets with the same values. */
const holds = (ns, ...statuses) =>
  ns.eventually(async () => {
    const stored = (await secretsOf(ns)).map(valuesOf).map(({ AC_ID, AC_SECRET }) => [AC_ID, AC_SECRET]);
    expect(
      inKeystone(ns)
        .map(({ id }) => id)
        .sort(),
    ).toEqual(statuses.map(({ acID }) => acID).sort());
    expect(stored.sort()).toEqual(
      inKeystone(ns)
        .map(({ id, secret }) => [id, secret])
        .sort(),
    );
  });

async function issued(...objects) {
  const ns = await cloudWith(service(), credential(), ...objects);
  const { status } = await ns.ready(...AC);
  await holds(ns, status);
  return [ns, status];
}

async function replaced(ns, before) {
  await ns.until(...AC, ({ status }) => expect(status.acID).not.toBe(before.acID));
  return (await ns.ready(...AC)).status;
}

/** As the docs tell a person to. */
async function rotate(ns, before) {
  const patch = JSON.stringify({ status: { expiresAt: '2001-01-01T00:00:00Z' } });
  await ns.kubectl('patch', 'appcred', AC[1], '--subresource=status', '--type=merge', '-p', patch);
  return replaced(ns, before);
}

const setConsumers = (ns, { secretName }, ...consumers) =>
  ns.patch(Secret, secretName, { metadata: { finalizers: [PROTECTION, ...consumers] } });

function checkedAgain(ns) {
  const checks = () => ns.cloud.requests.filter((request) => request === 'GET /v3/role_assignments').length;
  const before = checks();
  return ns.eventually(() => expect(checks()).toBeGreaterThan(before + 4));
}

test.concurrent(
  'a credential waits for its user, is issued as the spec says, and then causes no write',
  async () => {
    const accessRules = [{ service: 'placement', method: 'GET', path: '/**' }];
    const ns = await cloudWith(credential({ accessRules, expirationDays: 10, gracePeriodDays: 3 }));
    await ns.says('Ready', saying('the user placement does not exist'), ...AC);
    await ns.put(service());
    const live = await ns.ready(...AC);
    const { status } = live;
    await holds(ns, status);
    expect(inKeystone(ns)).toMatchObject([
      { roles: [{ name: 'service' }], access_rules: accessRules, unrestricted: false },
    ]);
    expect(await secretsOf(ns)).toMatchObject([
      {
        immutable: true,
        metadata: {
          name: `ac-placement-${status.acID.slice(0, 5)}-secret`,
          labels: { 'application-credential-service': 'placement' },
          finalizers: [PROTECTION],
          ownerReferences: [controllerReference(live)],
        },
      },
    ]);
    const daysTo = (time) => Math.round((Date.parse(time) - Date.now()) / DAY);
    expect([daysTo(status.expiresAt), daysTo(status.rotationEligibleAt), status.lastRotated]).toEqual([
      10,
      7,
      undefined,
    ]);

    await ns.stamped(...AC, 'Secret');
    await checkedAgain(ns);
    const changes = () => [
      ns.writes().length,
      ns.cloud.requests.filter((request) => !/^GET|auth/.test(request)).length,
    ];
    const before = changes();
    await checkedAgain(ns);
    expect(changes()).toEqual(before);
    const published = JSON.stringify([await ns.get(...AC), await ns.events()]) + suite.app.output();
    expect(published).not.toContain(inKeystone(ns)[0].secret);
  },
);

test.concurrent.each([
  [
    'its grace period begins',
    (ns) => (inKeystone(ns)[0].expires_at = keystoneTime(Date.now() + 182 * DAY + 3000)),
  ],
  ['its roles change', (ns) => ns.put(credential({ roles: ['admin'] }))],
  ['it becomes unrestricted', (ns) => ns.put(credential({ unrestricted: true }))],
  ['its user changes', (ns) => ns.put(service({}, 'nova'), credential({ userName: 'nova' }))],
])('a credential is replaced, and goes on working, when %s', async (_name, cause) => {
  const [ns, first] = await issued();
  await cause(ns);
  const second = await replaced(ns, first);
  await holds(ns, first, second);
  expect(second).toMatchObject({ previousSecretName: first.secretName, lastRotated: second.createdAt });
  expect(await ns.events('ApplicationCredentialRotated')).toHaveLength(1);
  await ns.delete(...AC);
  await ns.gone(...AC);
  await holds(ns);
});

test.concurrent('a credential that Keystone has lost is replaced', async () => {
  const [ns, first] = await issued();
  ns.cloud.remove('application_credentials', first.acID);
  expect([(await replaced(ns, first)).acID]).toEqual(inKeystone(ns).map(({ id }) => id));
});

test.concurrent('the credential before the previous one is revoked once no consumer holds it', async () => {
  const [ns, first] = await issued();
  await setConsumers(ns, first, CONSUMER);
  const second = await rotate(ns, first);
  const third = await rotate(ns, second);
  await ns.says(
    'KeystoneApplicationCredentialReady',
    saying(`${first.secretName} is held by ${CONSUMER}`),
    ...AC,
  );
  await holds(ns, first, second, third);
  await setConsumers(ns, first);
  await holds(ns, second, third);
  await ns.delete(Secret, second.secretName);
  await holds(ns, third);
});

test.concurrent(
  'a deleted Secret is replaced, and its credential works for as long as it is held',
  async () => {
    const [ns, first] = await issued();
    await setConsumers(ns, first, CONSUMER);
    await ns.delete(Secret, first.secretName);
    const second = await replaced(ns, first);
    await checkedAgain(ns);
    await holds(ns, first, second);
    await setConsumers(ns, first);
    await holds(ns, second);
  },
);

test.concurrent('nothing is revoked while data plane nodes have an earlier configuration', async () => {
  const [ns, first] = await issued(secret('compute', { 'nova.conf': 'new' }));
  ns.kinds.push(NodeSet);
  const deployed = (text) => ({
    secretHashes: { compute: objectHash({ data: { 'nova.conf': btoa(text) }, type: 'Opaque' }) },
  });
  await ns.put({ ...object(NodeSet, 'edpm', { spec: {} }), status: deployed('old') });
  const second = await rotate(ns, first);
  const third = await rotate(ns, second);
  await ns.says('KeystoneApplicationCredentialReady', saying('OpenStackDataPlaneNodeSet edpm'), ...AC);
  await holds(ns, first, second, third);
  await ns.setStatus(NodeSet, 'edpm', deployed('new'));
  await holds(ns, second, third);
});

test.concurrent.each([
  [{ roles: ['servise'] }, 'Could not find role: servise'],
  [
    { accessRules: [{ service: 'compute', method: 'GET', path: 'servers' }] },
    'Invalid input for field access_rules',
  ],
  [{ userName: 'plaecment' }, 'the user plaecment does not exist'],
])('the typo %j is named, and its correction leaves everything as it was', async (typo, words) => {
  const [ns, first] = await issued();
  await ns.put(credential(typo));
  await ns.says('Ready', saying(words), ...AC);
  await ns.put(credential());
  expect((await ns.ready(...AC)).status).toMatchObject({
    acID: first.acID,
    securityHash: first.securityHash,
  });
  await holds(ns, first);
});

test.concurrent('a wrong password is tried once on a user who can be locked out', async () => {
  const [ns] = await issued();
  ns.cloud.policy = POLICY;
  const nora = ns.cloud.add('users', { name: 'nora', domain_id: 'default', password: 'hers-pw-1' });
  for (const grant of [...ns.cloud.all('role_assignments')])
    ns.cloud.add('role_assignments', { ...grant, user: { id: nora.id } });
  await ns.put(credential({ userName: 'nora' }, 'nora'));
  await ns.says('Stalled', saying('nora cannot log in', 'requires authentication'), AC[0], 'nora');
  await checkedAgain(ns);
  expect(ns.cloud.failedLogins).toEqual([nora.id]);
  await ns.put(
    passwords({ Nora: 'hers-pw-1' }),
    credential({ userName: 'nora', passwordSelector: 'Nora' }, 'nora'),
  );
  await ns.ready(AC[0], 'nora');
});

test.concurrent("the original's object and Secrets are adopted as they are, and then rotated", async () => {
  const ns = await cloudWith(service());
  await ns.ready(KeystoneService, 'placement');
  const metadata = { name: AC[1], finalizers: ['openstack.org/applicationcredential'] };
  const owner = await ns.put({
    ...credential(),
    metadata: { ...metadata, annotations: { 'plinth.internal/paused': 'true' } },
  });
  const expiry = Math.floor(Date.now() / 1000) * 1000 + 300 * DAY;
  const user = ns.cloud.all('users').find(({ name }) => name === 'placement');
  const left = async (secretName, labels) => {
    const { id } = ns.cloud.add('application_credentials', {
      user_id: user.id,
      secret: 'old-pw-1',
      expires_at: keystoneTime(expiry),
    });
    const made = secret(secretName, { AC_ID: id, AC_SECRET: 'old-pw-1' });
    await ns.put({
      ...made,
      metadata: {
        name: secretName,
        labels: { 'application-credentials': 'true', ...labels },
        finalizers: [PROTECTION],
        ownerReferences: [controllerReference(owner)],
      },
    });
    return { acID: id, secretName };
  };
  const earliest = await left('ac-placement-secret');
  const current = await left('ac-placement-12345-secret', { 'application-credential-service': 'placement' });
  const time = (ms) => new Date(ms).toISOString().replace('.000', '');
  const status = {
    ...current,
    previousSecretName: earliest.secretName,
    createdAt: time(expiry - 365 * DAY),
    lastRotated: time(expiry - 365 * DAY),
    expiresAt: time(expiry),
    rotationEligibleAt: time(expiry - 182 * DAY),
    securityHash: objectHash({ Roles: ['service'], AccessRules: null, Unrestricted: false }),
  };
  await ns.setStatus(...AC, status);
  const before = await ns.get(Secret, current.secretName);
  await ns.annotate(...AC, { 'plinth.internal/paused': null });
  expect(await ns.ready(...AC)).toMatchObject({ metadata, status });
  await checkedAgain(ns);
  expect([await ns.get(Secret, current.secretName), ns.cloud.requests.filter(isIssue)]).toEqual([before, []]);
  await holds(ns, current, await rotate(ns, status));
});

test.concurrent(
  'a restored object waits for its Secrets, and keeps the credentials that they hold',
  async () => {
    const [ns, first] = await issued();
    const second = await rotate(ns, first);
    await holds(ns, first, second);
    const saved = await ns.until(...AC, ({ metadata }) =>
      expect(metadata.annotations['plinth.internal/state']).toContain(second.secretName),
    );
    const secrets = await secretsOf(ns);
    await ns.orphan(...AC);
    for (const { metadata } of secrets) await ns.delete(Secret, metadata.name);
    await ns.restore(saved);
    await ns.says('Ready', saying('was restored', second.secretName), ...AC);
    await ns.restore(...secrets);
    const { status, metadata } = await ns.ready(...AC);
    expect(status).toMatchObject({ acID: second.acID, previousSecretName: first.secretName });
    await holds(ns, first, second);
    expect((await ns.get(Secret, second.secretName)).metadata).toMatchObject({
      finalizers: [PROTECTION],
      ownerReferences: [{ uid: metadata.uid }],
    });
  },
);

describe('deletion', () => {
  test.concurrent('waits for a consumer and for Keystone, and then revokes', async () => {
    const [ns, first] = await issued();
    await setConsumers(ns, first, CONSUMER);
    await ns.delete(...AC);
    await ns.says('Ready', saying('deletion waits', CONSUMER), ...AC);
    await holds(ns, first);
    ns.cloud.isDown = true;
    await setConsumers(ns, first);
    await ns.says('Ready', saying('Keystone answered 503'), ...AC);
    ns.cloud.isDown = false;
    await ns.gone(...AC);
    await holds(ns);
  });

  test.concurrent.each([
    ['its user', KeystoneService, 'placement'],
    ['the password', Secret, 'own'],
  ])('after that of %s leaves nothing', async (_name, kind, name) => {
    const ns = await cloudWith(
      service(),
      secret('own', { PlacementPassword: 'placement-pw-1' }),
      credential({ secret: 'own' }),
    );
    await ns.ready(...AC);
    await ns.delete(kind, name);
    await ns.gone(kind, name);
    await ns.delete(...AC);
    await ns.gone(...AC);
    await holds(ns);
  });

  test.concurrent("revokes a credential for which Keystone's answer was lost", async () => {
    const [ns] = await issued();
    ns.cloud.afterRequest = (request) => {
      ns.cloud.isDown ||= isIssue(request);
      return isIssue(request) ? [504] : undefined;
    };
    await ns.put(credential({ roles: ['admin'] }));
    await ns.eventually(() => expect(inKeystone(ns)).toHaveLength(2));
    await ns.delete(...AC);
    ns.cloud.isDown = false;
    await ns.gone(...AC);
    await holds(ns);
  });

  test.concurrent('in the foreground revokes too', async () => {
    const [ns] = await issued();
    await ns.kubectl('delete', 'appcred', AC[1], '--cascade=foreground', '--wait=false');
    await ns.gone(...AC);
    await holds(ns);
  });

  test.concurrent('after that of the KeystoneAPI releases the Secrets', async () => {
    const [ns, { secretName }] = await issued();
    await ns.delete(KeystoneApi);
    await ns.delete(...AC);
    await ns.gone(...AC);
    await ns.gone(Secret, secretName);
  });

  test.concurrent('of the namespace finishes while Keystone is down', async () => {
    const [ns] = await issued();
    ns.cloud.isDown = true;
    await ns.deleteNamespace();
    await ns.gone(Namespace, ns.namespace);
  });
});

test("if the app dies between Keystone's answer and the Secret, that credential is the one that is used", async () => {
  const [ns, first] = await issued();
  const died = new Promise((resolve) => {
    ns.cloud.afterRequest = (request) => void (isIssue(request) && resolve(suite.app.stop('SIGKILL')));
  });
  await ns.put(credential({ roles: ['admin'] }));
  await died;
  ns.cloud.afterRequest = undefined;
  expect([inKeystone(ns).length, (await ns.get(...AC)).status.acID]).toEqual([2, first.acID]);
  await startKeystone(...ARGS);
  await holds(ns, first, await replaced(ns, first));
  expect(ns.cloud.requests.filter(isIssue)).toHaveLength(2);
});

const folder = upstreamFolder();
(folder ? test : test.skip)(
  "our CRD has every field and column of the original's (needs PLINTH_UPSTREAM)",
  () => {
    expect(
      missingFromOurCrd(join(folder, 'extra/keystone.openstack.org_keystoneapplicationcredentials.yaml')),
    ).toEqual([]);
  },
);
