import { KeystoneApi, KeystoneService } from '@plinth/api-keystone';
import { ConfigMap, Deployment, Service } from '@plinth/api-kubernetes';
import { PlacementApi } from '@plinth/api-placement';
import { filesOf, runPass, stored, storedSecret, yamlOf } from '@plinth/openstack/testing';
import { placement } from '../app';

const [controller] = placement.assemble(new Map([['default-image', 'placement:1']])).controllers;

const DATABASE = { host: 'database', name: 'placement', secret: 'login' };
const PEM = '-----BEGIN CERTIFICATE-----';

const api = (spec = {}, metadata = {}, name = 'placement') =>
  stored(
    PlacementApi,
    name,
    { spec: { secret: 'osp-secret', externalDatabase: DATABASE, ...spec } },
    metadata,
  );

const keystone = (status) => stored(KeystoneApi, 'keystone', { spec: { secret: 'osp-secret' }, status });

/** What a Placement has around it once its neighbours are ready and its release is known. */
const WORLD = {
  passwords: storedSecret('osp-secret', { PlacementPassword: 'placement-pw', Other: 'other-pw' }),
  login: storedSecret('login', { username: 'placement', password: 'database-pw' }),
  keystone: keystone({
    apiEndpoints: { public: 'https://identity.example.org', internal: 'http://keystone-internal:5000' },
    region: 'north',
  }),
  record: stored(ConfigMap, 'placement-release', {
    data: { 'current.image': 'placement:1', 'current.version': '9.0.0', 'current.migrations': 'a' },
  }),
};

const pass = (object, changes = {}) =>
  runPass(controller, object, Object.values({ ...WORLD, ...changes }).filter(Boolean));

describe('what is rendered', () => {
  const full = {
    replicas: 2,
    apiTimeout: 90,
    serviceUser: 'inventory',
    passwordSelectors: { service: 'Other' },
    auth: { applicationCredentialSecret: 'credential' },
    customServiceConfig: '[DEFAULT]\ndebug=true\n',
    defaultConfigOverwrite: { 'policy.yaml': '{}\n' },
    override: {
      service: { public: { endpointURL: 'https://placement.example.org' } },
      probes: { livenessProbes: { type: 'Exec', command: ['true'] } },
    },
    tls: {
      caBundleSecretName: 'bundle',
      api: { public: { secretName: 'certificate' }, internal: { secretName: 'certificate' } },
    },
  };
  const around = {
    credential: storedSecret('credential', { AC_ID: 'id', AC_SECRET: 'credential-pw' }),
    bundle: storedSecret('bundle', { 'tls-ca-bundle.pem': PEM }),
    certificate: storedSecret('certificate', { 'tls.crt': PEM, 'tls.key': PEM }),
  };

  describe.each([
    ['a minimal spec', {}],
    ['a full spec', full],
  ])('for %s', (_name, spec) => {
    test('the configuration', async () => {
      const { rendered } = await pass(api(spec), around);
      expect(filesOf(rendered('Secret placement-config-data'))).toMatchSnapshot();
    });

    test.each(['Deployment placement', 'KeystoneService placement', 'KeystoneEndpoint placement'])(
      '%s',
      async (name) => {
        expect(yamlOf((await pass(api(spec), around)).rendered(name))).toMatchSnapshot();
      },
    );
  });

  test('Job placement-db-sync', async () => {
    expect(yamlOf((await pass(api())).rendered('Job placement-db-sync'))).toMatchSnapshot();
  });
});

describe('a spec that cannot work stalls, names its field, and writes nothing', () => {
  test.each([
    ['no database', api({ externalDatabase: undefined }), 'spec.databaseInstance'],
    [
      'another file than the policy',
      api({ defaultConfigOverwrite: { 'a.conf': '' } }),
      'spec.defaultConfigOverwrite[a.conf]',
    ],
    [
      'a probe without a command',
      api({ override: { probes: { livenessProbes: { type: 'Exec' } } } }),
      'spec.override.probes.livenessProbes',
    ],
    ['an unknown endpoint', api({ override: { service: { admin: {} } } }), 'spec.override.service.admin'],
    ['a user with a line break', api({ serviceUser: 'a\nb' }), 'spec.serviceUser'],
    ['a name with a dot', api({}, {}, 'placement.v2'), 'metadata.name'],
  ])('%s', async (_name, object, field) => {
    const { status, condition, writes } = await pass(object);
    expect(status.causes).toMatchObject([{ reason: 'InvalidSpec', field }]);
    expect([condition('Stalled').reason, writes]).toEqual(['InvalidSpec', []]);
  });
});

describe('no configuration is planned while something that it rests on is not ready', () => {
  const tls = { api: { public: { secretName: 'certificate' }, internal: { secretName: 'certificate' } } };
  test.each([
    ['the passwords', {}, { passwords: undefined }, 'InputReady', 'Missing'],
    [
      'a password that oslo.config can carry',
      {},
      { passwords: storedSecret('osp-secret', { PlacementPassword: 'pw\n' }) },
      'InputReady',
      'InvalidInput',
    ],
    [
      'the application credential',
      { auth: { applicationCredentialSecret: 'credential' } },
      {},
      'InputReady',
      'Missing',
    ],
    ['the database login', {}, { login: undefined }, 'InputReady', 'Missing'],
    ['the certificates', { tls }, {}, 'TLSInputReady', 'WaitingForCertificate'],
    ['a Keystone', {}, { keystone: undefined }, 'ServiceConfigReady', 'Missing'],
    ["Keystone's URLs", {}, { keystone: keystone({}) }, 'ServiceConfigReady', 'WaitingForKeystone'],
  ])('%s', async (_name, spec, changes, type, reason) => {
    const { status, condition, rendered } = await pass(api(spec), changes);
    expect([condition(type).status, status.causes[0].reason]).toEqual(['False', reason]);
    expect(rendered('Secret placement-config-data')).toBeUndefined();
  });
});

describe('the order of steps', () => {
  const migrated = async () => ({
    ...(await pass(api())).rendered('Job placement-db-sync'),
    status: { conditions: [{ type: 'Complete', status: 'True' }] },
  });
  const rolledOut = stored(Deployment, 'placement', {
    status: { observedGeneration: 1, replicas: 1, updatedReplicas: 1, readyReplicas: 1 },
  });

  test('the pods wait for the schema, and the catalog for the pods', async () => {
    const reached = async (changes) =>
      (await pass(api(), changes)).writes.filter((write) => /Deployment|Keystone/.test(write));
    expect(await reached({})).toEqual([]);
    expect(await reached({ job: await migrated() })).toEqual(['apply Deployment placement']);
    expect(await reached({ job: await migrated(), rolledOut })).toEqual([
      'apply Deployment placement',
      'apply KeystoneService placement',
      'apply KeystoneEndpoint placement',
    ]);
  });

  test('a load balancer without an address holds up the pods, and not the schema', async () => {
    const balanced = api({ override: { service: { internal: { spec: { type: 'LoadBalancer' } } } } });
    expect((await pass(balanced)).writes).toContain('create Job placement-db-sync');
    const { writes, status } = await pass(balanced, { job: await migrated() });
    expect(writes).not.toContain('apply Deployment placement');
    expect(status.causes).toMatchObject([{ awaited: { kind: Service.kind, name: 'placement-internal' } }]);
  });

  test('a stalled KeystoneService gives its reason, and is named as the object awaited', async () => {
    const conditions = [
      { type: 'Ready', status: 'False', reason: 'Error', message: 'the user is taken' },
      { type: 'Stalled', status: 'True', reason: 'UserTaken' },
    ];
    const entry = stored(KeystoneService, 'placement', {
      spec: {},
      status: { observedGeneration: 1, conditions },
    });
    const { status, condition } = await pass(api(), { job: await migrated(), rolledOut, entry });
    expect(condition('Stalled')).toMatchObject({ reason: 'UserTaken', message: 'the user is taken' });
    expect(status.causes).toMatchObject([{ awaited: { kind: KeystoneService.kind, name: 'placement' } }]);
  });

  test('a KeystoneService can be deleted even while the spec is invalid', async () => {
    const entry = stored(
      KeystoneService,
      'placement',
      { spec: {} },
      { deletionTimestamp: '2026-01-01T00:00:00Z', finalizers: ['openstack.org/placementapi'] },
    );
    expect((await pass(api({ serviceUser: 'a\nb' }), { entry })).writes).toEqual([
      'finalizers KeystoneService placement',
    ]);
  });
});
