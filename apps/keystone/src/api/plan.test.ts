import { KeystoneApi } from '@plinth/api-keystone';
import {
  ConfigMap,
  controllerReference,
  Deployment,
  Job,
  Pod,
  secretValue,
  Service,
} from '@plinth/api-kubernetes';
import { NetworkAttachmentDefinition } from '@plinth/api-node-network';
import { MariaDbAccount, MariaDbDatabase, Memcached, Route, Topology } from '@plinth/api-openstack';
import { filesOf, NOW, runPass, stored, storedSecret, yamlOf } from '@plinth/openstack/testing';
import { keystone } from '../app';

const [controller] = keystone.assemble(new Map([['default-image', 'keystone:1']])).controllers;

const api = (spec = {}, metadata = {}, name = 'keystone') =>
  stored(
    KeystoneApi,
    name,
    { spec: { secret: 'osp-secret', databaseInstance: 'openstack', ...spec } },
    metadata,
  );

const isTrue = (type) => ({ conditions: [{ type, status: 'True' }] });
const key = (fill) => Buffer.alloc(32, fill).toString('base64');
const PEM = '-----BEGIN CERTIFICATE-----';

const keys = storedSecret('keystone', {
  ...Object.fromEntries([0, 1, 2, 3, 4].map((index) => [`FernetKeys${index}`, key(index)])),
  CredentialKeys0: key(8),
  CredentialKeys1: key(9),
});

/** What a Keystone has around it once its neighbours are ready and its release is known. */
const WORLD = {
  passwords: storedSecret('osp-secret', { AdminPassword: 'admin-pw', DatabasePassword: 'database-pw' }),
  server: stored(Service, 'openstack', {}, { labels: { app: 'mariadb', cr: 'mariadb-openstack' } }),
  schema: stored(MariaDbDatabase, 'keystone', {
    spec: { name: 'keystone' },
    status: { ...isTrue('MariaDBDatabaseReady'), completed: true, tlsSupport: true },
  }),
  account: stored(
    MariaDbAccount,
    'keystone',
    {
      spec: { userName: 'keystone_1', secret: 'keystone-db-secret' },
      status: isTrue('MariaDBAccountReady'),
    },
    { labels: { mariaDBDatabaseName: 'keystone' } },
  ),
  login: storedSecret('keystone-db-secret', { DatabasePassword: 'account-pw' }),
  cache: stored(Memcached, 'memcached', {
    spec: {},
    status: { ...isTrue('Ready'), serverList: ['cache:11211'], serverListWithInet: ['inet:cache:11211'] },
  }),
  keys: {
    ...keys,
    metadata: {
      ...keys.metadata,
      annotations: {
        'keystone.openstack.org/rotatedat': NOW.toISOString(),
        'plinth.internal/keys-in-use': '5/176400',
      },
    },
  },
  record: stored(ConfigMap, 'keystone-release', {
    data: { 'current.image': 'keystone:1', 'current.version': '23.0.0', 'current.migrations': 'a b' },
  }),
};

const envOf = (job) =>
  Object.fromEntries(job.spec.template.spec.containers[0].env.map(({ name, value }) => [name, value]));

const pass = (object, changes = {}, options = {}) =>
  runPass(controller, object, Object.values({ ...WORLD, ...changes }).filter(Boolean), options);

describe('what is rendered', () => {
  const full = {
    containerImage: 'keystone:1',
    replicas: 3,
    region: 'north',
    adminUser: 'root',
    adminProject: 'operators',
    apiTimeout: 90,
    enableSecureRBAC: false,
    fernetMaxActiveKeys: 7,
    trustFlushArgs: '--project-id 1',
    trustFlushSchedule: '5 4 * * *',
    httpdCustomization: { processNumber: 2, customConfigSecret: 'httpd' },
    federatedRealmConfig: 'realms',
    customServiceConfig: '[DEFAULT]\ndebug=true\n',
    defaultConfigOverwrite: { 'policy.yaml': '{}\n' },
    nodeSelector: { role: 'control' },
    topologyRef: { name: 'zones' },
    networkAttachments: ['internalapi'],
    resources: { requests: { cpu: 1, memory: '1Gi' } },
    override: { service: { public: { endpointURL: 'https://identity.example.org' } } },
    tls: {
      caBundleSecretName: 'bundle',
      api: { public: { secretName: 'certificate' }, internal: { secretName: 'certificate' } },
    },
    extraMounts: [
      {
        extraVol: [
          { volumes: [{ name: 'ldap', emptyDir: {} }], mounts: [{ name: 'ldap', mountPath: '/ldap' }] },
        ],
      },
    ],
  };
  const around = {
    httpd: storedSecret('httpd', { 'extra.conf': 'Header set X-Timeout {{ .TimeOut }}\n' }),
    realms: storedSecret('realms', { 'federation-config.json': '{"idp.conf":{"scope":"openid"}}' }),
    bundle: storedSecret('bundle', { 'tls-ca-bundle.pem': PEM }),
    certificate: storedSecret('certificate', { 'tls.crt': PEM, 'tls.key': PEM }),
    topology: stored(Topology, 'zones', { spec: { topologySpreadConstraints: [{ topologyKey: 'zone' }] } }),
    network: stored(NetworkAttachmentDefinition, 'internalapi', { spec: { config: '{}' } }),
    route: stored(Route, 'keystone-public', { spec: { host: 'keystone.example.org' } }),
  };

  describe.each([
    ['a minimal spec', {}],
    ['a full spec', full],
  ])('for %s', (_name, spec) => {
    test('the configuration', async () => {
      const { rendered } = await pass(api(spec), around);
      expect(filesOf(rendered('Secret keystone-config-data'))).toMatchSnapshot();
    });

    test.each(['Deployment keystone', 'Job keystone-bootstrap'])('%s', async (name) => {
      expect(yamlOf((await pass(api(spec), around)).rendered(name))).toMatchSnapshot();
    });
  });

  test.each(['Job keystone-db-sync', 'CronJob keystone-cron', 'Service keystone-public'])(
    '%s',
    async (name) => {
      expect(yamlOf((await pass(api())).rendered(name))).toMatchSnapshot();
    },
  );

  test('an older manifest has the shared login and a Route', async () => {
    const { rendered } = await pass(api({ databaseUser: 'keystone' }), around);
    expect(filesOf(rendered('Secret keystone-config-data'))).toMatchSnapshot();
    expect(yamlOf(rendered('Route keystone-public'))).toMatchSnapshot();
  });

  test('empty strings, as the originals store them, mean the defaults', async () => {
    const empty = {
      region: '',
      adminUser: '',
      adminProject: '',
      memcachedInstance: '',
      passwordSelectors: { admin: '' },
    };
    const bootstrapOf = async (spec) => (await pass(api(spec))).rendered('Job keystone-bootstrap');
    expect(await bootstrapOf(empty)).toEqual(await bootstrapOf({}));
  });
});

describe('a spec that cannot work stalls, names its field, and changes no workload', () => {
  test.each([
    ['no database', { databaseInstance: '' }, 'spec.databaseInstance'],
    ['passwords in the key Secret', { secret: 'keystone' }, 'spec.secret'],
    [
      'tokens that need more keys than there may be',
      { customServiceConfig: '[token]\nexpiration=99999999' },
      'spec.fernetRotationDays',
    ],
    [
      'a lifetime that is no number',
      { customServiceConfig: '[token]\nexpiration=1h' },
      'spec.customServiceConfig',
    ],
    [
      'a generated file replaced',
      { defaultConfigOverwrite: { 'keystone.conf': '' } },
      'spec.defaultConfigOverwrite[keystone.conf]',
    ],
    [
      'a file on a key folder',
      { defaultConfigOverwrite: { 'fernet-keys': '' } },
      'spec.defaultConfigOverwrite[fernet-keys]',
    ],
    [
      'a URL without a scheme',
      { override: { service: { public: { endpointURL: 'example.org' } } } },
      'spec.override.service.public.endpointURL',
    ],
    [
      'an external Keystone without URLs',
      { externalKeystoneAPI: true },
      'spec.override.service.public.endpointURL',
    ],
  ])('%s', async (_name, spec, field) => {
    const { status, condition, writes } = await pass(api(spec));
    expect(status.causes[0]).toMatchObject({ reason: 'InvalidSpec', field });
    expect([condition('Ready').reason, condition('Stalled').reason]).toEqual(['Error', 'InvalidSpec']);
    expect(writes).toEqual([]);
  });
});

describe('no configuration is planned while something that it rests on is not ready', () => {
  const pending = (object) => ({ ...object, status: {} });
  test.each([
    ['the passwords', { passwords: undefined }, 'InputReady', 'Missing', 'osp-secret'],
    ['the schema', { schema: pending(WORLD.schema) }, 'DBReady', 'WaitingForDatabase', 'keystone'],
    [
      'the account',
      { account: pending(WORLD.account) },
      'MariaDBAccountReady',
      'WaitingForDatabase',
      'keystone',
    ],
    ['the cache', { cache: pending(WORLD.cache) }, 'MemcachedReady', 'WaitingForMemcached', 'memcached'],
    ['a cache that exists', { cache: undefined }, 'MemcachedReady', 'Missing', 'memcached'],
  ])('%s', async (_name, changes, type, reason, name) => {
    const { status, condition, rendered } = await pass(api(), changes);
    expect([condition(type).status, condition('DeploymentReady').status]).toEqual(['False', 'Unknown']);
    expect(condition('Reconciling').reason).toBe(reason);
    expect(status.causes).toMatchObject([{ reason, awaited: { name } }]);
    expect(rendered('Secret keystone-config-data')).toBeUndefined();
  });
});

test('a configuration that does not parse is refused with its line, which is not quoted, and changes no file', async () => {
  const { status, writes } = await pass(api({ customServiceConfig: '[ldap]\npassword hunter2\n' }));
  expect(status.causes).toMatchObject([
    { field: 'spec.customServiceConfig', cause: expect.stringMatching(/^line 2 of [^2]*$/) },
  ]);
  expect(writes).toEqual([]);
});

describe('LDAP domains', () => {
  const corp = {
    name: 'corp',
    url: 'ldap://a,ldap://b',
    bindDN: 'cn=$reader',
    secret: 'corp',
    userTreeDN: 'ou=people',
  };
  const around = { corp: storedSecret('corp', { password: ' p$w"', 'ca.crt': PEM }) };

  test('each has a file with its login, and a CA turns StartTLS on', async () => {
    const { rendered } = await pass(
      api({ ldapDomains: [{ ...corp, options: { page_size: '100' } }] }),
      around,
    );
    const lines = secretValue(rendered('Secret keystone-config-data'), 'domains_keystone.corp.conf').split(
      '\n',
    );
    expect(lines).toEqual(
      expect.arrayContaining(['user=cn=$$reader', 'password=" p$$w""', 'use_tls=true', 'page_size=100']),
    );
    expect(rendered('Deployment keystone').spec.template.spec.volumes[0].secret.items).toContainEqual({
      key: 'domains_keystone.corp.conf',
      path: 'domains/keystone.corp.conf',
    });
  });

  test.each([
    [[{ ...corp, name: 'DEFAULT' }], '[0].name'],
    [[corp, { ...corp, name: 'Corp' }], '[1].name'],
    [[{ ...corp, secret: undefined }], '[0].secret'],
    [[{ ...corp, url: 'ldap://a,ldaps://b' }], '[0].url'],
    [[{ ...corp, userTreeDN: 'a\n[identity]' }], '[0].userTreeDN'],
    [[{ ...corp, options: { password: 'x' } }], '[0].options[password]'],
  ])('%j is refused', async (ldapDomains, field) => {
    const { status, writes } = await pass(api({ ldapDomains }), around);
    expect([status.causes[0].field, writes]).toEqual([`spec.ldapDomains${field}`, []]);
  });

  test('a first install waits for no directory, and pods that serve get a changed domain only if it binds', async () => {
    const first = await pass(api({ ldapDomains: [corp] }), around);
    expect(envOf(first.rendered('Job keystone-domains'))).not.toHaveProperty('PLINTH_MUST_BIND');
    const { metadata, spec } = first.rendered('Deployment keystone').spec.template;
    const ownerReferences = [{ kind: 'ReplicaSet', name: 'keystone', controller: true }];
    const pod = stored(Pod, 'serving', { spec, status: isTrue('Ready') }, { ...metadata, ownerReferences });
    const served = first.rendered('Secret keystone-config-data');
    const ldapDomains = [corp, { ...corp, name: 'new', secret: undefined, bindDN: undefined }];
    const { rendered } = await pass(api({ ldapDomains }), { ...around, pod, served });
    expect(envOf(rendered('Job keystone-domains')).PLINTH_MUST_BIND).toBe('new');
  });

  test('with different CAs share one file, as the library has one set for a process', async () => {
    const ldapDomains = [corp, { name: 'other', url: 'ldaps://c', userTreeDN: 'o=c' }];
    const bundle = storedSecret('bundle', { 'tls-ca-bundle.pem': `${PEM} bundle` });
    const { rendered } = await pass(api({ ldapDomains, tls: { caBundleSecretName: 'bundle' } }), {
      ...around,
      bundle,
    });
    const file = (name) => secretValue(rendered('Secret keystone-config-data'), `domains_${name}`);
    expect(file('ca.crt')).toBe(`${PEM}\n${PEM} bundle`);
    expect(file('keystone.other.conf')).toContain('tls_cacertfile=/etc/keystone/domains/ca.crt');
  });
});

describe('a Memcached', () => {
  const demanding = {
    ...WORLD.cache,
    spec: { tls: { mtls: { sslVerifyMode: 'Require', authCertSecret: { secretName: 'client' } } } },
    status: { ...WORLD.cache.status, tlsSupport: true },
  };

  test('that demands a client certificate gets its own, in the pods and in the Jobs', async () => {
    expect((await pass(api(), { cache: demanding })).status.causes).toMatchObject([
      { awaited: { name: 'client' } },
    ]);
    const client = storedSecret('client', { 'tls.crt': PEM, 'tls.key': PEM, 'ca.crt': PEM });
    const { rendered } = await pass(api(), { cache: demanding, client });
    expect(secretValue(rendered('Secret keystone-config-data'), 'keystone.conf')).toContain(
      'tls_certfile=/run/plinth/tls/cache.pem',
    );
    for (const name of ['Deployment keystone', 'Job keystone-bootstrap'])
      expect(rendered(name).spec.template.spec.volumes).toContainEqual(
        expect.objectContaining({ secret: expect.objectContaining({ secretName: 'client' }) }),
      );
  });

  test('that is down holds up nothing once Keystone runs', async () => {
    const cache = { ...WORLD.cache, status: { ...WORLD.cache.status, conditions: [] } };
    const { condition } = await pass(api(), { cache, deployment: stored(Deployment, 'keystone') });
    expect(condition('MemcachedReady')).toMatchObject({
      status: 'True',
      message: expect.stringContaining('is not ready'),
    });
  });
});

describe('the sync of the schema', () => {
  const record = (data) => stored(ConfigMap, 'keystone-release', { data });
  const examined = { 'examined.image': 'keystone:1', 'examined.version': '23.0.0' };

  test.each([
    ['of a service that has run finds its own', WORLD.record, 'current'],
    ['of a first install may find none', record(examined), 'current empty'],
    [
      'that the annotation has allowed may find an older one too',
      record({ ...examined, renewed: 'then' }),
      'current empty older',
    ],
  ])('%s', async (_name, record, states) => {
    expect(envOf((await pass(api(), { record })).rendered('Job keystone-db-sync'))).toMatchObject({
      PLINTH_SCHEMA_MAY_BE: states,
      PLINTH_RELEASE: '23',
    });
  });

  test('that is allowed keeps the image of the record, whatever new objects start with', async () => {
    const [other] = keystone.assemble(new Map([['initial-image', 'keystone:9']])).controllers;
    const world = Object.values({ ...WORLD, record: record({ ...examined, renewed: 'then' }) });
    const { rendered } = await runPass(other, api(), world);
    expect(rendered('Job keystone-db-sync').spec.template.spec.containers[0].image).toBe('keystone:1');
  });

  test('learns the migrations of a record that lacks them, and waits for nothing meanwhile', async () => {
    const older = record({ 'current.image': 'keystone:1', 'current.version': '23.0.0' });
    const { writes, condition } = await pass(api(), { record: older });
    expect([writes.includes('create Job keystone-release'), condition('ReleaseReady').status]).toEqual([
      true,
      'True',
    ]);
  });

  test('is allowed in the record before the annotation goes, and no Job runs in between', async () => {
    const { writes, rendered } = await pass(
      api({}, { annotations: { 'plinth.internal/allow-new-schema': 'true' } }),
    );
    expect(writes.filter((write) => /ConfigMap|KeystoneAPI|Job/.test(write))).toEqual([
      'update ConfigMap keystone-release',
      'annotations KeystoneAPI keystone',
    ]);
    expect(rendered('ConfigMap keystone-release').data).toEqual({
      ...examined,
      'examined.migrations': 'a b',
      renewed: NOW.toISOString(),
    });
  });
});

describe('the keys', () => {
  test('are as many as long tokens need, and the status says so', async () => {
    const long = api({ customServiceConfig: '\ufeff[token]\nexpiration = 345600\n' });
    const { rendered } = await pass(long, { keys: undefined, record: undefined });
    expect(
      Object.keys(rendered('Secret keystone').data).filter((name) => name.startsWith('Fernet')),
    ).toHaveLength(8);
    expect((await pass(long)).condition('ServiceConfigReady')).toMatchObject({
      status: 'True',
      message: expect.stringContaining('8 token keys are kept, and not the 5'),
    });
  });

  test.each(['[token]\nexpiration = 1h', '[token', '[token]\nexpiration = 60\nallow_expired_window = 0'])(
    'rotate by the lifetime that the pods have while the change to %j is held',
    async (customServiceConfig) => {
      const served = storedSecret('keystone-config-data-0123456789', { 'custom.conf': '' });
      const annotations = {
        ...WORLD.keys.metadata.annotations,
        'keystone.openstack.org/rotatedat': '2020-01-01T00:00:00Z',
      };
      const due = { ...keys, metadata: { ...keys.metadata, annotations } };
      const { rendered } = await pass(api({ customServiceConfig, fernetMaxActiveKeys: 3 }), {
        served,
        keys: due,
      });
      const rotated = rendered('Secret keystone');
      expect([
        secretValue(rotated, 'FernetKeys4'),
        rotated.metadata.annotations['plinth.internal/keys-in-use'],
      ]).toEqual([key(0), '5/176400']);
    },
  );

  test.each([
    ['are made in a first install', {}, { record: undefined }, true],
    ['are not made for an invalid spec', { databaseInstance: '' }, { record: undefined }, false],
    ['are not made beside a release record', {}, {}, false],
    [
      'are not made beside a Deployment',
      {},
      { record: undefined, deployment: stored(Deployment, 'keystone') },
      false,
    ],
  ])('%s', async (_name, spec, changes, areMade) => {
    const { writes } = await pass(api(spec), { keys: undefined, ...changes });
    expect(writes.includes('create Secret keystone')).toBe(areMade);
  });

  test('that are lost are the reason of the stall, and no account is made before they are back', async () => {
    const { status, condition, writes } = await pass(api(), {
      keys: undefined,
      account: undefined,
      login: undefined,
    });
    expect(condition('Stalled').reason).toBe('KeysLost');
    expect(status.causes).toMatchObject([
      { remedy: expect.stringMatching(/^restore the Secret/), awaited: { kind: 'Secret', name: 'keystone' } },
    ]);
    expect(writes.join()).not.toMatch(/MariaDBAccount|db-secret|config-data/);
  });
});

describe('the Jobs', () => {
  /** The Job that a pass would make, once it has ended. */
  async function ended(name, type, annotations = {}) {
    const job = (await pass(api())).rendered(`Job ${name}`);
    const metadata = { ...job.metadata, annotations: { ...job.metadata.annotations, ...annotations } };
    return { ...job, metadata, status: isTrue(type) };
  }
  const WORKLOAD = [
    'create Job keystone-db-sync',
    'create Job keystone-bootstrap',
    'apply Deployment keystone',
  ];

  test.each([
    ['the schema is migrated first', [], 0],
    ['the bootstrap follows', ['keystone-db-sync'], 1],
    ['and the pods come last', ['keystone-db-sync', 'keystone-bootstrap'], 2],
  ])('%s', async (_name, complete, next) => {
    const { writes } = await pass(api(), {
      ...(await Promise.all(complete.map((name) => ended(name, 'Complete')))),
    });
    expect(writes.filter((write) => WORKLOAD.includes(write))).toEqual([WORKLOAD[next]]);
  });

  test.each([
    ["(1045, 'Access denied for user')", "make the password in the database account's Secret"],
    ["(2003, 'Cannot connect to MySQL server')", 'check that the database runs, and spec.databaseInstance'],
    ['no such table', 'correct that, or delete the Job'],
  ])('one that has given up with %s has a remedy', async (log, remedy) => {
    const job = await ended('keystone-db-sync', 'Failed', { 'plinth.internal/cause': log });
    expect((await pass(api(), { job })).status.causes).toMatchObject([
      { reason: 'JobFailed', cause: expect.stringContaining(log), remedy: expect.stringContaining(remedy) },
    ]);
  });

  describe('once they are done, a rollout', () => {
    const pod = (name, restartCount) =>
      stored(
        Pod,
        name,
        {
          status: {
            containerStatuses: [{ ready: false, restartCount, lastState: { terminated: { exitCode: 0 } } }],
          },
        },
        {
          labels: { service: 'keystone', owner: 'keystone' },
          ownerReferences: [{ kind: 'ReplicaSet', name: 'keystone', controller: true }],
        },
      );
    const overdue = { type: 'Progressing', status: 'False', reason: 'ProgressDeadlineExceeded' };
    const refused = { type: 'ReplicaFailure', status: 'True', message: 'exceeded quota: q' };

    test.each([
      ['waits for a pod that has restarted once', [], [pod('a', 1)], 'Reconciling', 'RollingOut'],
      ['stalls past its deadline', [overdue], [pod('a', 0)], 'Stalled', 'RolloutStuck'],
      ['stalls on a crash loop, also with the exit code 0', [], [pod('a', 3)], 'Stalled', 'RolloutStuck'],
      [
        'waits for a newer pod beside a crash loop',
        [],
        [pod('a', 3), pod('b', 0)],
        'Reconciling',
        'RollingOut',
      ],
      ['stalls on a quota', [refused], [], 'Stalled', 'PodRefused'],
    ])('%s', async (_name, conditions, pods, type, reason) => {
      const jobs = await Promise.all(
        ['db-sync', 'bootstrap'].map((name) => ended(`keystone-${name}`, 'Complete')),
      );
      const made = (await pass(api(), { ...jobs })).rendered('Deployment keystone');
      const deployment = { ...made, status: { observedGeneration: made.metadata.generation, conditions } };
      const { condition } = await pass(api(), { ...pods, sync: jobs[0], bootstrap: jobs[1], deployment });
      expect(condition(type)).toMatchObject({ status: 'True', reason });
    });
  });

  test("one whose name is someone else's is left alone", async () => {
    const ownerReferences = [controllerReference(stored(ConfigMap, 'theirs'))];
    const { condition, writes } = await pass(api(), {
      job: stored(Job, 'keystone-db-sync', {}, { ownerReferences }),
    });
    expect(condition('Stalled').reason).toBe('NameTaken');
    expect(writes.join()).not.toContain('Job');
  });
});

test('a second KeystoneAPI in the namespace writes nothing', async () => {
  const { condition, writes } = await pass(api({}, {}, 'second'), {
    first: { ...api(), status: { hash: {} } },
  });
  expect([condition('Stalled').reason, writes]).toEqual(['Duplicate', []]);
});

test('a deletion takes our finalizer off the neighbours, and keeps the keys and the schema', async () => {
  const held = (object) => ({
    ...object,
    metadata: { ...object.metadata, finalizers: ['openstack.org/keystoneapi'] },
  });
  const { writes } = await pass(api({}, { deletionTimestamp: NOW.toISOString() }), {
    cache: held(WORLD.cache),
    schema: held(WORLD.schema),
    account: held(WORLD.account),
  });
  expect(writes).toEqual([
    'finalizers Memcached memcached',
    'finalizers MariaDBAccount keystone',
    'finalizers MariaDBDatabase keystone',
  ]);
});

describe("mariadb-operator's older protocol", () => {
  const older = (spec) => api({ databaseUser: 'keystone', ...spec });

  test("uses the name in Galera's certificate once it connects by TLS", async () => {
    const bundle = storedSecret('bundle', { 'tls-ca-bundle.pem': PEM });
    const urlOf = async (spec) =>
      /mysql\+pymysql:\/\/([^/]+)/.exec(
        filesOf((await pass(older(spec), { bundle })).rendered('Secret keystone-config-data')),
      )[1];
    expect(await urlOf({})).toBe('openstack');
    expect(await urlOf({ tls: { caBundleSecretName: 'bundle' } })).toMatch(/^openstack\.[^.]+\.svc$/);
  });

  test.each(["it's", 'back\\slash'])(
    'refuses the password %s, which would break its SQL',
    async (DatabasePassword) => {
      const passwords = storedSecret('osp-secret', { AdminPassword: 'admin-pw', DatabasePassword });
      expect((await pass(older(), { passwords })).status.causes).toMatchObject([
        { cause: expect.stringContaining('puts into SQL') },
      ]);
    },
  );
});
