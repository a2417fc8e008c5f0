import { KeystoneApi } from '@plinth/api-keystone';
import { ConfigMap, Service } from '@plinth/api-kubernetes';
import { NetworkAttachmentDefinition } from '@plinth/api-node-network';
import { MariaDbAccount, MariaDbDatabase, Memcached, Route, Topology } from '@plinth/api-openstack';
import { filesOf, NOW, runPass, stored, storedSecret, yamlOf } from '@plinth/openstack/testing';
import { keystone } from '../app';

const [controller] = keystone.assemble(new Map([['default-image', 'keystone:1']])).controllers;

const api = (spec = {}, metadata = {}, name = 'keystone') =>
  stored(KeystoneApi, name, { spec: { secret: 'osp-secret', databaseInstance: 'openstack', ...spec } }, metadata);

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
  account: stored(MariaDbAccount, 'keystone', {
    spec: { userName: 'keystone_1', secret: 'keystone-db-secret' },
    status: isTrue('MariaDBAccountReady'),
  }),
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
    data: { 'current.image': 'keystone:1', 'current.version': '23.0.0' },
  }),
};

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
      { extraVol: [{ volumes: [{ name: 'ldap', emptyDir: {} }], mounts: [{ name: 'ldap', mountPath: '/ldap' }] }] },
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

  test.each(['Job keystone-db-sync', 'CronJob keystone-cron', 'Service keystone-public'])('%s', async (name) => {
    expect(yamlOf((await pass(api())).rendered(name))).toMatchSnapshot();
  });

  test('an older manifest has the shared login and a Route', async () => {
    const { rendered } = await pass(api({ databaseUser: 'keystone' }), around);
    expect(filesOf(rendered('Secret keystone-config-data'))).toMatchSnapshot();
    expect(yamlOf(rendered('Route keystone-public'))).toMatchSnapshot();
  });

  test('empty strings, as the originals store them, mean the defaults', async () => {
    const empty = { region: '', adminUser: '', adminProject: '', memcachedInstance: '', passwordSelectors: { admin: '' } };
    const bootstrapOf = async (spec) => (await pass(api(spec))).rendered('Job keystone-bootstrap');
    expect(await bootstrapOf(empty)).toEqual(await bootstrapOf({}));
  });
});
