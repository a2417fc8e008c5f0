import { KeystoneApi } from '@plinth/api-keystone';
import { ConfigMap } from '@plinth/api-kubernetes';
import { PlacementApi } from '@plinth/api-placement';
import { filesOf, runPass, stored, storedSecret, yamlOf } from '@plinth/openstack/testing';
import { placement } from '../app';

const [controller] = placement.assemble(new Map([['default-image', 'placement:1']])).controllers;

const DATABASE = { host: 'database', name: 'placement', secret: 'login' };
const PEM = '-----BEGIN CERTIFICATE-----';

const api = (spec = {}, metadata = {}, name = 'placement') =>
  stored(PlacementApi, name, { spec: { secret: 'osp-secret', externalDatabase: DATABASE, ...spec } }, metadata);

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
    data: { 'current.image': 'placement:1', 'current.version': '9.0.0' },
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
