// Almanac is a made-up OpenStack service. It shows all that a new one has to bring.
import { KeystoneApi } from '@plinth/api-keystone';
import { Deployment, Secret } from '@plinth/api-kubernetes';
import { Issuer, Route, serviceFields, serviceStatusFields, serviceUserFields } from '@plinth/api-openstack';
import { CoreControlPlane } from '@plinth/api-placement';
import { defaulted, defineResource, integer, optionals, text, toCrd } from '@plinth/api-schema';
import { done } from '@plinth/conditions';
import {
  CERT_MANAGER_KINDS,
  OPENSTACK_KINDS,
  SimulatedCertManager,
  simulateRouter,
} from '@plinth/lab-stand-ins';
import {
  provision,
  ServiceNamespace,
  startKeystoneApp,
  startServiceStandIns,
} from '@plinth/lab-stand-ins/testing';
import { nextNamespaceName, object, secret, suite, useLab } from '@plinth/lab/testing';
import {
  Connection,
  createLogger,
  defineController,
  ensure,
  kubeConfigFromFile,
  parseSettings,
  startApp,
} from '@plinth/runtime';
import {
  defineService,
  finalizersOfKind,
  gatherSection,
  Monitor,
  planSection,
  POD_RULE,
  readOsloOption,
  REGISTRATION_USES,
  reportFailure,
  reportSteps,
  sectionTexts,
  usesOf,
} from '../src';

const AlmanacApi = defineResource({
  group: 'almanac.example.org',
  kind: 'AlmanacAPI',
  plural: 'almanacapis',
  shortNames: [],
  versions: ['v1'],
  description: 'A running Almanac.',
  spec: optionals('', {
    ...serviceFields,
    ...serviceUserFields('almanac', 'AlmanacPassword'),
    secret: text("The Secret with the service user's password."),
    days: defaulted(365, integer('How far it looks ahead.')),
  }),
  status: optionals('', serviceStatusFields),
  columns: [],
});

const ALMANAC = {
  kind: AlmanacApi,
  name: 'almanac',
  distribution: 'almanac',
  port: 9000,
  uid: 42000,
  probePath: '/',
  trial: { path: '/', status: 200 },
  checkPath: '/forecasts?limit=1',
  schema: { migrations: 'almanac/migrations', table: 'forecasts' },
  wsgi: { module: 'almanac.wsgi', factory: 'application' },
  databaseSection: 'database',
  syncSchema: ['manage', 'db', 'sync'],
  finalizers: finalizersOfKind(AlmanacApi),
  upgrades: {
    firstSkipLevel: 23,
    before: [{ name: 'db-expand', condition: 'DBExpandReady', args: ['manage', 'db', 'expand'] }],
    after: [{ name: 'db-contract', condition: 'DBContractReady', args: ['manage', 'db', 'contract'] }],
  },
};

const apiController = defineService({
  profile: ALMANAC,
  resource: AlmanacApi,
  images: { given: undefined, initial: 'almanac:release-23' },
  monitor: new Monitor(new Map()),
  layout: ({ spec }) => ({ registration: { serviceType: 'forecast', spec } }),
  gather: () => ({}),
  configure: ({ api }) => ({ sections: { forecast: { days: api.spec.days } } }),
});

const sectionController = defineController({
  kind: CoreControlPlane,
  gather: (plane, sources) =>
    gatherSection({ profile: ALMANAC, plane, spec: plane.spec.almanac }, { keepsAuthorities: true }, sources),
  plan: (inputs) =>
    planSection(inputs, {
      version: { outcome: done },
      ensureApi: (manifest) => ensure(inputs.plane, AlmanacApi, manifest, inputs.api),
    }),
  report: ({ plane }, results, now) => reportSteps(plane, results, sectionTexts(ALMANAC), now),
  reportFailure,
});

const almanac = {
  name: 'almanac',
  summary: 'runs Almanac',
  assemble: () => ({
    controllers: [apiController, sectionController],
    grants: [POD_RULE],
    uses: [
      ...usesOf(ALMANAC, [{ kind: AlmanacApi, writes: ['apply', 'delete'] }]),
      ...REGISTRATION_USES,
      { kind: CoreControlPlane },
      { kind: Issuer, writes: ['apply', 'update'] },
      { kind: Route, writes: ['apply', 'delete'] },
    ],
  }),
};

useLab({
  ownLab: {
    crds: ['deploy/crds/keystone', 'deploy/optional-crds'],
    foreignKinds: [...OPENSTACK_KINDS, ...CERT_MANAGER_KINDS],
  },
});

beforeAll(async () => {
  const { lab } = suite;
  await lab.kubectl(['create', '-f', '-'], [toCrd(AlmanacApi)]);
  await lab.install([]);
  await Promise.all([
    startServiceStandIns(),
    SimulatedCertManager.start(lab),
    simulateRouter(lab, () => true),
  ]);
  await startKeystoneApp();
  const running = await startApp(almanac, {
    settings: parseSettings(almanac, ['--listen=127.0.0.1:0', '--lease-namespace=default', '--shards=1'], {}),
    connection: new Connection(kubeConfigFromFile(lab.controlPlane.kubeconfig)),
    log: createLogger('almanac', 'silent'),
    version: 'test',
  });
  lab.onStop(() => running.stop());
});

function cloudWith(manifest) {
  const subject = { kind: AlmanacApi, name: 'almanac', kinds: [AlmanacApi, KeystoneApi, CoreControlPlane] };
  const keystone = { secret: 'passwords', databaseInstance: 'openstack', externalCache: { servers: [] } };
  return provision(new ServiceNamespace(suite.lab, nextNamespaceName(), subject), [
    secret('passwords', { AdminPassword: 'admin-pw-1', AlmanacPassword: 'almanac-pw-1' }),
    object(KeystoneApi, 'keystone', { spec: keystone }),
    manifest,
  ]);
}

const urlsIn = ({ cloud }) =>
  Object.fromEntries(cloud.all('endpoints').map((entry) => [entry.interface, entry.url]));

test.concurrent('it is installed, registered, upgraded and removed', async () => {
  const ns = await cloudWith(
    object(AlmanacApi, 'almanac', { spec: { secret: 'passwords', databaseInstance: 'openstack' } }),
  );
  await ns.ready();
  const config = (await ns.files())['almanac.conf'];
  expect(readOsloOption(config, 'forecast', 'days')).toBe('365');
  expect(readOsloOption(config, 'keystone_authtoken', 'password')).toBe('almanac-pw-1');
  expect(ns.cloud.all('services')).toContainEqual(
    expect.objectContaining({ name: 'almanac', type: 'forecast' }),
  );
  expect(urlsIn(ns).internal).toBe(`http://almanac-internal.${ns.namespace}.svc:9000`);

  await ns.setSpec({ containerImage: 'almanac:release-24' });
  await ns.until(AlmanacApi, 'almanac', ({ status }) => expect(status.release.current).toBe('24.0.0'));
  expect((await ns.get(Deployment, 'almanac')).spec.template.spec.containers[0].image).toBe(
    'almanac:release-24',
  );

  await ns.delete(AlmanacApi, 'almanac');
  await ns.gone(AlmanacApi);
  await ns.eventually(() => expect(urlsIn(ns)).toEqual({}));
});

test.concurrent('its section of a control plane brings CAs, certificates and a Route', async () => {
  const ns = await cloudWith(
    object(CoreControlPlane, 'cloud', { spec: { secret: 'passwords', almanac: { template: { days: 7 } } } }),
  );
  await ns.ready(CoreControlPlane, 'cloud');
  const { spec: route } = await ns.get(Route, 'almanac-public');
  expect([route.tls.termination, urlsIn(ns).public]).toEqual(['reencrypt', `https://${route.host}`]);
  expect((await ns.get(AlmanacApi)).spec).toMatchObject({
    days: 7,
    tls: {
      api: { internal: { secretName: 'cert-almanac-internal-svc' } },
      caBundleSecretName: 'combined-ca-bundle',
    },
  });
  expect(await ns.names(Secret)).toEqual(expect.arrayContaining(['rootca-public', 'rootca-internal']));
});
