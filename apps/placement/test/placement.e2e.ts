import { KeystoneApi, KeystoneEndpoint } from '@plinth/api-keystone';
import { Deployment, Namespace, Pod, Secret } from '@plinth/api-kubernetes';
import { Certificate, Route } from '@plinth/api-openstack';
import { createHttp } from '@plinth/keystone-client';
import { simulate } from '@plinth/lab';
import { OPENSTACK_IMAGE, SERVICE_IMAGE, startFullLab } from '@plinth/lab-node';
import {
  CERT_MANAGER_KINDS,
  OPENSTACK_KINDS,
  runOpenstack,
  SimulatedCertManager,
  SimulatedMariaDb,
} from '@plinth/lab-stand-ins';
import { tlsOf } from '@plinth/lab-stand-ins/testing';
import { object, saying, secret, valuesOf } from '@plinth/lab/testing';
import { API, keystone, passwords, plane } from './fixtures';
import { PlacementNamespace } from './placement-namespace';

// Everything here is real but mariadb-operator and cert-manager, whose stand-ins make real schemas and certificates.

jest.setTimeout(600_000);

const AWKWARD = `"-a$b@c%/#x $(HOME) it's \\ pässwörd `;
const PROVIDER = '4e8e5957-649f-477b-9e5b-f1f75b21c03c';
const http = createHttp(new Map(), 30_000);
/** Every URL that was ever put up for the catalog. */
const offered = [];
let lab, mariadb, certManager, app;

beforeAll(async () => {
  const foreignKinds = [...OPENSTACK_KINDS.filter((kind) => kind !== Route), ...CERT_MANAGER_KINDS];
  const crds = ['deploy/crds/keystone', 'deploy/crds/placement', 'deploy/optional-crds'];
  lab = await startFullLab({ crds, foreignKinds });
  mariadb = await SimulatedMariaDb.start(lab, OPENSTACK_IMAGE);
  certManager = await SimulatedCertManager.start(lab);
  await simulate(lab, 'observer', KeystoneEndpoint, async ({ spec }) =>
    offered.push(...Object.values(spec.endpoints)),
  );
  const args = [`--default-image=${SERVICE_IMAGE}`, '--log-level=debug'];
  await lab.startApp('keystone', { args });
  app = await lab.startApp('placement', { args });
});

afterAll(async () => {
  const log = app?.output() ?? '';
  await lab?.stop();
  expect(log).not.toMatch(/-pw-\d|pässwörd|PRIVATE KEY/);
});

async function newNamespace(namespace, caBundle) {
  const ns = await new PlacementNamespace(lab, namespace, 200_000).create();
  await mariadb.provide(namespace);
  const openstack = (args) =>
    runOpenstack(lab, { namespace, image: OPENSTACK_IMAGE, caBundle }, [
      '--os-placement-api-version=1.29',
      ...args.split(' '),
    ]);
  const registered = () =>
    mariadb.sql(
      namespace,
      'openstack',
      "SELECT url FROM keystone.endpoint WHERE url LIKE '%placement%' ORDER BY url",
    );
  return Object.assign(ns, { openstack, registered });
}

async function expectInventoryWorks({ openstack }) {
  await openstack(`resource provider create compute-0 --uuid ${PROVIDER}`);
  await openstack(`resource provider inventory set ${PROVIDER} --resource VCPU=8`);
  await expectCandidate({ openstack });
}

const expectCandidate = async ({ openstack }) =>
  expect(await openstack('allocation candidate list --resource VCPU=2 -f value')).toBe(
    `1 VCPU=2 ${PROVIDER} VCPU=0/8`,
  );

/** Resolves once the pods of `before` have all gone, so that nothing can still be served by them. */
async function replaced(ns, before, pods) {
  await ns.rolledFrom(before);
  for (const { metadata } of pods) await ns.gone(Pod, metadata.name);
}

describe('without TLS', () => {
  let ns;
  beforeAll(async () => {
    ns = await newNamespace('plain');
    await ns.put(passwords(), keystone(), plane());
    await ns.planeReady();
  });
  afterAll(() => lab.client.delete(Namespace, { name: 'plain' }));

  test('the client finds Placement in the catalog and gets allocation candidates, and no token gets 401', async () => {
    await expectInventoryWorks(ns);
    const { status } = await http({
      method: 'GET',
      url: 'http://placement-public.plain.svc:8778/resource_providers',
    });
    expect(status).toBe(401);
  });

  test('a changed service password, however awkward, rolls the pods, and the client still works [slow]', async () => {
    const before = await ns.ready();
    const pods = await ns.apiPods();
    await ns.put(passwords({ PlacementPassword: AWKWARD }));
    await replaced(ns, before, pods);
    await expectCandidate(ns);
  });

  test('an application credential takes the place of the password, and the access rules of a client are honoured [slow]', async () => {
    const login = {
      methods: ['password'],
      password: { user: { name: 'placement', domain: { id: 'default' }, password: AWKWARD } },
    };
    const post = (path, body, headers) =>
      http({ method: 'POST', url: `http://keystone-internal.plain.svc:5000/v3${path}`, body, headers });
    const session = await post('/auth/tokens', {
      auth: { identity: login, scope: { project: { name: 'service', domain: { id: 'default' } } } },
    });
    const create = async (fields) =>
      JSON.parse(
        (
          await post(
            `/users/${JSON.parse(session.text).token.user.id}/application_credentials`,
            { application_credential: fields },
            { 'x-auth-token': session.headers['x-subject-token'] },
          )
        ).text,
      ).application_credential;
    const own = await create({ name: 'service' });
    const before = await ns.ready();
    const pods = await ns.apiPods();
    await ns.put(secret('credential', { AC_ID: own.id, AC_SECRET: own.secret }));
    await ns.setTemplate({ auth: { applicationCredentialSecret: 'credential' } });
    await replaced(ns, before, pods);

    const limited = await create({
      name: 'limited',
      access_rules: [{ service: 'placement', method: 'GET', path: '/resource_providers' }],
    });
    const { headers } = await post('/auth/tokens', {
      auth: {
        identity: {
          methods: ['application_credential'],
          application_credential: { id: limited.id, secret: limited.secret },
        },
      },
    });
    const get = async (path) =>
      (
        await http({
          method: 'GET',
          url: `http://placement-public.plain.svc:8778${path}`,
          headers: { 'x-auth-token': headers['x-subject-token'] },
        })
      ).status;
    expect([await get('/resource_providers'), await get(`/resource_providers/${PROVIDER}`)]).toEqual([
      200, 401,
    ]);
  });

  test('disabling the section and deleting its PlacementAPI removes the workload and the catalog entries, and enabling it finds the provider again [slow]', async () => {
    await ns.disable();
    await ns.gone(Deployment);
    await ns.eventually(async () =>
      expect(await ns.openstack('service list -f value -c Type')).toBe('identity'),
    );
    expect([await ns.registered(), await ns.apiPods()]).toEqual(['', []]);
    await ns.setPlane({ placement: { enabled: true, template: { auth: null } } });
    await ns.planeReady();
    await expectCandidate(ns);
  });
});

describe('over TLS [slow]', () => {
  const host = (service, endpoint) => `${service}-${endpoint}.secure.svc`;
  const certificate = (endpoint) =>
    object(Certificate, `keystone-${endpoint}-svc`, {
      spec: {
        secretName: `cert-keystone-${endpoint}-svc`,
        dnsNames: [host('keystone', endpoint)],
        issuerRef: { name: `rootca-${endpoint}` },
      },
    });
  let ns;
  beforeAll(async () => void (ns = await newNamespace('secure', 'combined-ca-bundle')));

  test('nothing is registered while a certificate is late, and then the client works with the CA verified', async () => {
    const letThrough = certManager.hold(ns.ref('placement-public-svc'));
    await ns.put(
      passwords(),
      certificate('public'),
      certificate('internal'),
      keystone({ tls: tlsOf('keystone') }),
      plane({ tls: undefined }),
    );
    await ns.ready(KeystoneApi, 'keystone');
    await ns.planeSays(API, saying('Certificate placement-public-svc'));
    await app.idle();
    expect([await ns.registered(), await ns.get(Deployment)]).toEqual(['', undefined]);

    letThrough();
    await ns.planeReady();
    const urls = ['internal', 'public'].map((endpoint) => `https://${host('placement', endpoint)}:8778`);
    expect([
      (await ns.registered()).trim().split('\n'),
      [...new Set(offered.filter((url) => url.includes('.secure.')))].sort(),
    ]).toEqual([urls, urls]);
    await expectInventoryWorks(ns);
    const ca = valuesOf(await ns.get(Secret, 'combined-ca-bundle'))['internal-ca-bundle.pem'];
    for (const url of urls)
      expect((await http({ method: 'GET', url: `${url}/resource_providers`, ca })).status).toBe(401);
  });

  test('a renewed certificate rolls the pods, and the client still works', async () => {
    const before = await ns.ready();
    const pods = await ns.apiPods();
    certManager.renew(ns.ref('placement-public-svc'));
    await replaced(ns, before, pods);
    await expectCandidate(ns);
  });
});
