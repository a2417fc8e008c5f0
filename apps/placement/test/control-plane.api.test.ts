import { X509Certificate } from 'node:crypto';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { KeystoneEndpoint } from '@plinth/api-keystone';
import { ConfigMap, Deployment, Secret, Service } from '@plinth/api-kubernetes';
import { Certificate, Issuer, MariaDbAccount, Route, Topology } from '@plinth/api-openstack';
import { CoreControlPlane, OpenStackVersion, PlacementApi } from '@plinth/api-placement';
import { missingFromOurCrd, simulate, upstreamFolder } from '@plinth/lab';
import { signCertificate, SimulatedCertManager, simulateRouter } from '@plinth/lab-stand-ins';
import { certificatesFor, object, saying, secret, tlsOf, valuesOf } from '@plinth/lab-stand-ins/testing';
import { API, api, EXPOSE, levels, passwords, plane, publicService, version } from './fixtures';
import { cloudWith, stageWith, startPlacement, useLab, world } from './harness';

useLab();

const withoutRouter = new Set();
/** Every spec that a PlacementAPI has had, and every URL that was put up for the catalog. */
const history = { specs: [], urls: [] };
const specsIn = ({ namespace }) =>
  history.specs.filter((entry) => entry.namespace === namespace).map(({ spec }) => spec);

beforeAll(async () => {
  const { lab } = world;
  world.certManager = await SimulatedCertManager.start(lab);
  await simulateRouter(lab, (namespace) => !withoutRouter.has(namespace));
  await simulate(lab, 'observer', PlacementApi, async ({ metadata, spec }) =>
    history.specs.push({ namespace: metadata.namespace, spec }),
  );
  await simulate(lab, 'observer', KeystoneEndpoint, async ({ spec }) =>
    history.urls.push(...Object.values(spec.endpoints)),
  );
  world.app = await startPlacement();
});

const hostIn = ({ namespace }) => `placement-public-${namespace}.apps.example.org`;
const routeOf = (stage, check = () => undefined) =>
  stage.until(Route, 'placement-public', (route) => check(route.spec, route.metadata));
const apiOf = (stage, expected) =>
  stage.until(PlacementApi, 'placement', (live) => expect(live?.spec).toMatchObject(expected));
const namesOf = async (stage, kind) => (await stage.list(kind)).map(({ metadata }) => metadata.name);
const valuesIn = async (stage, name) => valuesOf(await stage.get(Secret, name));
const issuedSecrets = async (stage) =>
  (await namesOf(stage, Secret)).filter((name) => name.startsWith('cert-'));
const exposed = (stage) =>
  stage.planeSays(EXPOSE, {
    status: 'True',
    reason: 'Ready',
    message: 'OpenStackControlPlane placement service exposed',
  });
const CAS = ['rootca-internal', 'rootca-public'];

describe('TLS', () => {
  test.concurrent(
    'is on by default, is in the first spec, and no http URL is offered while a certificate is late',
    async () => {
      const stage = await cloudWith();
      const { namespace } = stage;
      const letThrough = world.certManager.hold(stage.ref('placement-internal-svc'));
      await stage.put(
        plane({
          tls: undefined,
          template: publicService({
            metadata: { annotations: { additionalSubjectNames: 'a.example.org, b.example.org' } },
          }),
        }),
      );
      await stage.planeSays(API, {
        status: 'False',
        ...saying('Certificate placement-internal-svc', 'Simulated delay'),
      });
      await stage.says('TLSInputReady', saying('cert-placement-internal-svc'));
      letThrough();
      const { status } = await stage.planeReady();
      expect(stage.catalog()).toEqual({
        public: `https://${hostIn(stage)}`,
        internal: `https://placement-internal.${namespace}.svc:8778`,
      });
      expect(history.urls.filter((url) => new RegExp(`^http:.*${namespace}\\.`).test(url))).toEqual([]);
      expect(new Set(specsIn(stage).map(({ tls }) => JSON.stringify(tls))).size).toBe(1);
      expect(specsIn(stage)[0].tls).toEqual(tlsOf('placement'));

      const bundle = await valuesIn(stage, 'combined-ca-bundle');
      const pair = await valuesIn(stage, 'cert-placement-public-route');
      const route = await routeOf(stage);
      const roots = await Promise.all(
        ['rootca-public', 'rootca-internal'].map(async (name) => (await valuesIn(stage, name))['tls.crt']),
      );
      expect(bundle['internal-ca-bundle.pem']).toBe(roots.join(''));
      expect([
        bundle['tls-ca-bundle.pem'].startsWith(roots.join('')),
        bundle['tls-ca-bundle.pem'].split('BEGIN').length > 100,
      ]).toEqual([true, true]);
      expect(route.spec.tls).toEqual({
        termination: 'reencrypt',
        insecureEdgeTerminationPolicy: 'Redirect',
        destinationCACertificate: roots.join(''),
        certificate: pair['tls.crt'],
        key: pair['tls.key'],
        caCertificate: roots[0],
      });
      expect(new X509Certificate(pair['tls.crt']).checkHost(hostIn(stage))).toBe(hostIn(stage));
      expect(route.metadata.ownerReferences.map(({ kind, controller }) => [kind, controller])).toEqual([
        ['OpenStackControlPlane', true],
        ['PlacementAPI', undefined],
      ]);
      const host = `placement-public.${namespace}.svc`;
      expect((await stage.get(Certificate, 'placement-public-svc')).spec).toMatchObject({
        dnsNames: [host, `${host}.cluster.local`, 'a.example.org', 'b.example.org'],
        issuerRef: { name: 'rootca-public' },
        duration: '43800h',
        usages: ['key encipherment', 'digital signature', 'server auth'],
      });
      expect((await stage.get(Certificate, 'rootca-internal')).spec).toMatchObject({
        isCA: true,
        duration: '87600h',
        privateKey: { algorithm: 'RSA', size: 3072 },
      });
      expect(status.tls).toEqual({
        caBundleSecretName: 'combined-ca-bundle',
        caList: ['rootca-public', 'rootca-internal'].map((name) => ({
          name,
          expires: expect.stringMatching(/^20\d\d-/),
        })),
      });

      // A renewed CA joins the old one, and the pods roll for it.
      const before = await stage.ready();
      world.certManager.renew(stage.ref('rootca-internal'));
      await stage.rolledFrom(before);
      expect((await valuesIn(stage, 'combined-ca-bundle'))['internal-ca-bundle.pem']).toBe(
        roots.join('') + (await valuesIn(stage, 'rootca-internal'))['tls.crt'],
      );

      // Disabled, what is in use stays. Once that is deleted, only the CAs are left.
      const catalog = structuredClone(stage.cloud.all('endpoints'));
      await stage.setPlane({ placement: { enabled: false } });
      await stage.planeSays('Stalled', saying('PlacementAPI placement is in use and stays'));
      expect([(await stage.ready()).metadata.uid, stage.cloud.all('endpoints')]).toEqual([
        before.metadata.uid,
        catalog,
      ]);
      await stage.delete(PlacementApi);
      const disabled = await stage.planeReady();
      expect([disabled.status.conditions.map(({ type }) => type), disabled.status.containerImages]).toEqual([
        ['Ready'],
        {},
      ]);
      expect([
        await namesOf(stage, PlacementApi),
        await namesOf(stage, Route),
        await namesOf(stage, Certificate),
        await issuedSecrets(stage),
      ]).toEqual([[], [], CAS, []]);
      await stage.gone(Deployment);
      await stage.eventually(() => expect(stage.catalog()).toEqual({}));
    },
  );

  test.concurrent(
    'each combination of levels gets its Route, URL and certificates, and the last one leaves nothing',
    async () => {
      const stage = await cloudWith(plane({ tls: levels(false, true) }));
      const host = hostIn(stage);
      await stage.planeReady();
      expect([(await routeOf(stage)).spec.tls, stage.catalog().public]).toEqual([
        { termination: 'passthrough', insecureEdgeTerminationPolicy: 'Redirect' },
        `https://${host}`,
      ]);
      expect(
        new X509Certificate((await valuesIn(stage, 'cert-placement-public-svc'))['tls.crt']).checkHost(host),
      ).toBe(host);

      await stage.setPlane({ tls: levels(true, false) });
      await stage.planeReady();
      expect((await routeOf(stage)).spec.tls).toEqual({
        termination: 'edge',
        insecureEdgeTerminationPolicy: 'Redirect',
        certificate: expect.any(String),
        key: expect.any(String),
        caCertificate: expect.any(String),
      });
      expect([stage.catalog(), await issuedSecrets(stage)]).toEqual([
        { public: `https://${host}`, internal: `http://placement-internal.${stage.namespace}.svc:8778` },
        ['cert-placement-public-route'],
      ]);

      await stage.setPlane({ tls: levels(false, false) });
      await stage.planeReady();
      expect([
        (await routeOf(stage)).spec.tls,
        stage.catalog().public,
        await namesOf(stage, Certificate),
      ]).toEqual([undefined, `http://${host}`, CAS]);
    },
  );

  test.concurrent(
    "the user's own certificates and bundle win, need no CA, and are trusted by the Route",
    async () => {
      const stage = await stageWith();
      const own = {
        api: { public: { secretName: 'cert-placement-public-svc' }, internal: { secretName: 'mine' } },
        caBundleSecretName: 'my-bundle',
      };
      await stage.put(plane({ tls: levels(true, true), apiOverride: { tls: { secretName: 'front' } } }));
      await stage.planeSays(EXPOSE, {
        reason: 'Error',
        message: 'OpenStackControlPlane custom TLS cert secret front not yet available',
      });
      await stage.eventually(async () => expect(await issuedSecrets(stage)).toHaveLength(2));
      const front = { ...signCertificate({ dnsNames: ['front.example.org'] }), 'ca.crt': '' };
      const mine = certificatesFor('placement', stage.namespace, own)[2];
      await stage.put(passwords(), mine, secret('front', front));
      await stage.setTemplate({ tls: own });
      await apiOf(stage, { tls: own });
      await exposed(stage);
      await routeOf(stage, ({ tls }) => {
        expect(tls).toMatchObject({
          certificate: front['tls.crt'],
          key: front['tls.key'],
          destinationCACertificate: expect.stringContaining(valuesOf(mine)['ca.crt']),
        });
        expect(tls.caCertificate).toBeUndefined();
      });

      // A Secret that the user names outlives the Certificate that made it.
      await stage.disable();
      await stage.planeReady();
      expect([await namesOf(stage, Certificate), await issuedSecrets(stage)]).toEqual([
        CAS,
        ['cert-placement-public-svc'],
      ]);
    },
  );

  test.concurrent(
    "an inline pair replaces the issued certificate, and the user's URL wins over the Route's",
    async () => {
      const stage = await stageWith(
        plane({
          tls: levels(true, false),
          template: publicService({ endpointURL: 'https://cloud.example.org/placement' }),
        }),
      );
      await exposed(stage);
      expect(await issuedSecrets(stage)).toEqual(['cert-placement-public-route']);
      const pair = signCertificate({ dnsNames: ['cloud.example.org'] });
      const setTls = (tls) =>
        stage.setPlane({
          placement: { apiOverride: { route: { spec: { tls: { termination: 'edge', ...tls } } } } },
        });
      await expect(setTls({ certificate: pair['tls.crt'] })).rejects.toThrow(
        'set both certificate and key, or neither',
      );
      await setTls({ certificate: pair['tls.crt'], key: pair['tls.key'] });
      await routeOf(stage, ({ tls }) =>
        expect(tls).toEqual({
          termination: 'edge',
          insecureEdgeTerminationPolicy: 'Redirect',
          certificate: pair['tls.crt'],
          key: pair['tls.key'],
        }),
      );
      await stage.gone(Secret, 'cert-placement-public-route');
      expect(await namesOf(stage, Certificate)).toEqual(['rootca-public']);
      expect(new Set(specsIn(stage).map(({ override }) => override.service.public.endpointURL))).toEqual(
        new Set(['https://cloud.example.org/placement']),
      );
    },
  );

  test.concurrent(
    "behind a load balancer there is no Route, and the certificate still follows the spec's issuer and lifetime",
    async () => {
      const ca = signCertificate({ commonName: 'corporate', isCA: true });
      const extra = signCertificate({ commonName: 'extra', isCA: true })['tls.crt'];
      const earlier = signCertificate({ commonName: 'earlier', isCA: true })['tls.crt'];
      const stage = await stageWith(
        secret('combined-ca-bundle', { 'tls-ca-bundle.pem': earlier }),
        plane({ tls: levels(true, true) }),
      );
      await exposed(stage);
      await stage.setTemplate(publicService({ spec: { type: 'LoadBalancer' } }));
      await stage.planeSays(EXPOSE, undefined);
      await stage.gone(Route, 'placement-public');
      await stage.gone(Certificate, 'placement-public-route');
      await stage.until(PlacementApi, 'placement', ({ spec }) =>
        expect(spec.override.service.public.endpointURL).toBeUndefined(),
      );

      await stage.setPlane({
        tls: {
          ingress: { ca: { customIssuer: 'corporate' }, cert: { duration: '720h', renewBefore: '24h' } },
          caBundleSecretName: 'extra',
        },
      });
      await stage.planeSays(API, saying('Issuer corporate does not exist'));
      await stage.put(
        secret('corporate-key', ca),
        object(Issuer, 'corporate', { spec: { ca: { secretName: 'corporate-key' } } }),
        secret('extra', { any: 'words' }),
      );
      await stage.planeSays('Stalled', saying('the key any of Secret extra'));
      await stage.put(secret('extra', { any: extra.replaceAll('\n', '\r\n') }));
      await stage.until(Certificate, 'placement-public-svc', ({ spec }) =>
        expect(spec).toMatchObject({
          issuerRef: { name: 'corporate' },
          duration: '720h',
          renewBefore: '24h',
        }),
      );
      const bundle = await valuesIn(stage, 'combined-ca-bundle');
      expect(
        [ca['tls.crt'], extra, earlier].map(
          (pem) => Object.values(bundle).filter((text) => text.includes(pem)).length,
        ),
      ).toEqual([2, 1, 1]);
    },
  );
});

describe('the Route', () => {
  test.concurrent(
    "is waited for without holding up the PlacementAPI, and a refusal has the router's words",
    async () => {
      const stage = await stageWith();
      withoutRouter.add(stage.namespace);
      await stage.put(plane());
      await stage.planeSays(EXPOSE, {
        status: 'False',
        reason: 'Requested',
        ...saying('has no host yet', '--public-domain'),
      });
      expect((await apiOf(stage, {})).spec.override.service.public.endpointURL).toBeUndefined();
      withoutRouter.delete(stage.namespace);
      await stage.setPlane({
        placement: { apiOverride: { route: { spec: { host: 'taken.example.org' } } } },
      });
      await stage.planeSays(EXPOSE, {
        reason: 'Error',
        message:
          'OpenStackControlPlane placement route placement-public admission failed: an older route has this host',
      });
    },
  );

  test.concurrent(
    'keeps its URL through a stray Service, a deleted Service and its own deletion',
    async () => {
      const labels = { osctlplane: '', 'osctlplane-service': 'placement' };
      const stage = await cloudWith(
        object(Service, 'stray', { spec: { ports: [{ port: 1 }] } }, { labels }),
        plane(),
      );
      await stage.planeReady();
      const url = `http://${hostIn(stage)}`;
      expect((await stage.get(Service, 'placement-internal')).metadata.labels).toMatchObject(labels);
      const seen = specsIn(stage).length;
      const { metadata } = await routeOf(stage);
      withoutRouter.add(stage.namespace);
      await stage.delete(Service, 'placement-public');
      await stage.delete(Route, 'placement-public');
      await routeOf(stage, ({ host }, { uid }) =>
        expect([host, uid === metadata.uid]).toEqual([hostIn(stage), false]),
      );
      await stage.planeReady();
      expect(
        [
          stage.catalog().public,
          ...specsIn(stage)
            .slice(seen)
            .map(({ override }) => override.service.public.endpointURL),
        ].filter((each) => each !== url),
      ).toEqual([]);
    },
  );

  test.concurrent(
    "has the API's timeout unless the user sets the router's, and loses what leaves the override",
    async () => {
      const router = 'haproxy.router.openshift.io/timeout';
      const ours = 'api.placement.openstack.org/timeout';
      const metadata = { labels: { team: 'a' }, annotations: { [router]: '5s', note: 'b' } };
      const stage = await stageWith(
        plane({ template: { apiTimeout: 90 }, apiOverride: { route: { metadata } } }),
      );
      const has = (labels, annotations) =>
        routeOf(stage, (_spec, live) =>
          expect([live.labels, live.annotations]).toEqual([
            { 'osctlplane-service': 'placement', ...labels },
            annotations,
          ]),
        );
      await has(metadata.labels, metadata.annotations);
      await stage.setPlane({
        placement: {
          apiOverride: { route: { metadata: { labels: null, annotations: { [ours]: '5s', note: null } } } },
        },
      });
      await has({}, { [router]: '90s', [ours]: '90s' });
      await stage.setTemplate(
        publicService({ metadata: { annotations: { 'core.openstack.org/ingress_create': 'false' } } }),
      );
      await stage.gone(Route, 'placement-public');
    },
  );
});

describe('a control plane', () => {
  test.concurrent(
    'hands its settings down each time they change, and says why the PlacementAPI fails',
    async () => {
      const stage = await stageWith(
        plane({
          secret: 'shared',
          nodeSelector: { zone: 'a' },
          topologyRef: { name: 'spread' },
          placement: {},
          nova: {},
          heat: {},
          swift: { enabled: false },
        }),
      );
      await apiOf(stage, {
        secret: 'shared',
        databaseInstance: 'openstack',
        containerImage: 'placement:1',
        nodeSelector: { zone: 'a' },
        topologyRef: { name: 'spread' },
      });
      await stage.planeSays(API, {
        reason: 'Error',
        severity: 'Warning',
        message: expect.stringMatching(/^PlacementAPI: Input data resources missing: Secret shared/),
      });
      await stage.planeSays('UnmanagedSections', {
        status: 'True',
        message: 'Plinth does not act on these sections: nova',
      });
      for (const zone of ['b', 'c']) {
        await stage.setPlane({ nodeSelector: { zone } });
        await apiOf(stage, { nodeSelector: { zone } });
      }
      await stage.setTemplate({ nodeSelector: {}, topologyRef: { name: 'own' } });
      await stage.until(PlacementApi, 'placement', ({ spec }) =>
        expect([spec.nodeSelector, spec.topologyRef]).toEqual([{}, { name: 'own' }]),
      );
      expect((await stage.get(CoreControlPlane, 'cloud')).spec.placement.template.secret).toBeUndefined();

      await stage.setPlane({ placement: { applicationCredential: { enabled: true } } });
      await stage.eventually(async () =>
        expect((await stage.events('Unsupported'))[0]).toMatchObject({
          type: 'Warning',
          ...saying('applicationCredential'),
        }),
      );
    },
  );

  test.concurrent(
    'without the section deletes no hand-made PlacementAPI, and a younger one touches nothing',
    async () => {
      const stage = await stageWith(api({ replicas: 2 }), plane({ placement: undefined }));
      expect((await stage.planeReady()).status.conditions).toHaveLength(1);
      await stage.put(plane({}, 'second'));
      await stage.planeSays('Stalled', saying('OpenStackControlPlane cloud already serves'), 'second');
      const { metadata, spec } = await stage.get(PlacementApi);
      expect([
        metadata.deletionTimestamp,
        metadata.ownerReferences,
        spec.replicas,
        await namesOf(stage, OpenStackVersion),
      ]).toEqual([undefined, undefined, 2, ['cloud']]);
    },
  );

  test.concurrent(
    'matches a new image, and counts its version as deployed, only once that image is ready',
    async () => {
      const stage = await cloudWith(version(), version({}, 'misnamed'), plane());
      const versions = async () => {
        const { status: ours } = await stage.get(CoreControlPlane, 'cloud');
        const { status: theirs } = await stage.get(OpenStackVersion, 'cloud');
        return [ours?.containerImages?.placementAPIImage, ours?.deployedVersion, theirs?.deployedVersion];
      };
      await apiOf(stage, { containerImage: 'placement:1' });
      await stage.eventually(async () => expect(await versions()).toEqual(['placement:1', '1.0', '1.0']));
      await stage.says(
        'Stalled',
        saying('reads only the OpenStackVersion of its own name'),
        OpenStackVersion,
        'misnamed',
      );

      const target = (placementAPIImage) =>
        stage.patch(OpenStackVersion, 'cloud', {
          spec: { targetVersion: '1.1', customContainerImages: { placementAPIImage } },
        });
      await target('missing');
      await stage.planeSays(API, saying('PlacementAPI: Release error', 'missing cannot be pulled'));
      await stage.says('MinorUpdateControlplane', { status: 'False' }, OpenStackVersion, 'cloud');
      expect(await versions()).toEqual(['placement:1', '1.0', '1.0']);
      await target('placement:2');
      await stage.eventually(async () => expect(await versions()).toEqual(['placement:2', '1.1', '1.1']));
      expect((await stage.apiPods()).map(({ spec }) => spec.containers[0].image)).toEqual(['placement:2']);
      await stage.ready(OpenStackVersion, 'cloud');
    },
  );

  test.concurrent(
    "waits in the infrastructure-only stage, adds no finalizer, and releases the original's",
    async () => {
      const staged = { 'core.openstack.org/deployment-stage': 'infrastructure-only' };
      const stage = await stageWith({ ...plane(), metadata: { name: 'cloud', annotations: staged } });
      await stage.eventually(async () => expect(await stage.events('Paused')).toHaveLength(1));
      expect(await namesOf(stage, OpenStackVersion)).toEqual([]);
      await stage.patch(CoreControlPlane, 'cloud', { metadata: { annotations: null } });
      await apiOf(stage, {});
      for (const kind of [CoreControlPlane, OpenStackVersion]) {
        expect((await stage.get(kind, 'cloud')).metadata.finalizers).toBeUndefined();
        await stage.patch(kind, 'cloud', {
          metadata: { finalizers: [`openstack.org/${kind.kind.toLowerCase()}`] },
        });
      }
      await stage.delete(CoreControlPlane, 'cloud');
      for (const kind of [CoreControlPlane, OpenStackVersion]) await stage.gone(kind, 'cloud');
      await stage.gone(PlacementApi);
    },
  );
});

describe('a CA that is removed', () => {
  const trusts = (stage, ca, expected) =>
    stage.until(Secret, 'combined-ca-bundle', (bundle) =>
      expect(Object.values(valuesOf(bundle)).join().includes(ca['tls.crt'])).toBe(expected),
    );

  test.concurrent(
    'from the extra CAs goes at once, or with the last certificate that it signed',
    async () => {
      const [unused, used] = ['unused', 'used'].map((commonName) =>
        signCertificate({ commonName, isCA: true }),
      );
      const stage = await stageWith(
        secret('extra', { unused: unused['tls.crt'], used: used['tls.crt'] }),
        secret('used', used),
        object(Issuer, 'used', { spec: { ca: { secretName: 'used' } } }),
        object(Certificate, 'nova', {
          spec: { secretName: 'cert-nova', issuerRef: { name: 'used' }, dnsNames: ['nova'] },
        }),
        plane({ tls: { ...levels(false, false), caBundleSecretName: 'extra' } }),
      );
      await stage.until(Secret, 'cert-nova', (live) => expect(live).toBeDefined());
      await trusts(stage, unused, true);
      await stage.setPlane({ tls: { caBundleSecretName: null } });
      await trusts(stage, unused, false);
      await trusts(stage, used, true);
      await stage.delete(Certificate, 'nova');
      await trusts(stage, used, false);
    },
  );

  test.concurrent('with its Issuer stays until no pod serves a certificate of it', async () => {
    const corporate = signCertificate({ commonName: 'corporate', isCA: true });
    const stage = await cloudWith(
      secret('corporate', corporate),
      object(Issuer, 'corporate', { spec: { ca: { secretName: 'corporate' } } }),
      plane({ tls: { podLevel: { internal: { ca: { customIssuer: 'corporate' } } } } }),
    );
    await stage.planeReady();
    const serving = (await stage.apiPods()).map(({ metadata }) => metadata.name);
    await world.kubelet.decide(stage.namespace, ({ metadata }) =>
      metadata.labels.service === 'placement' && !serving.includes(metadata.name) ? 'hangs' : 'works',
    );
    await stage.setPlane({ tls: { podLevel: { internal: null } } });
    await stage.until(Secret, 'cert-placement-internal-svc', (live) =>
      expect(valuesOf(live)['ca.crt']).not.toBe(corporate['tls.crt']),
    );
    await stage.planeSays(API, saying('Deployment placement is rolling out'));
    expect((await valuesIn(stage, 'combined-ca-bundle'))['internal-ca-bundle.pem']).toContain(
      corporate['tls.crt'],
    );
    await world.kubelet.decide(stage.namespace, () => 'works');
    await trusts(stage, corporate, false);
    await stage.planeReady();
  });
});

describe('a control plane with state', () => {
  const stateOf = async (stage) => ({
    secrets: await Promise.all([...CAS, 'placement-db-secret'].map((name) => valuesIn(stage, name))),
    account: (await stage.get(MariaDbAccount)).spec,
    image: (await stage.get(PlacementApi)).spec.containerImage,
  });

  test.concurrent(
    'that is restored first waits for its CAs, version and PlacementAPI, as that does for its own',
    async () => {
      const first = await cloudWith(plane({ tls: undefined }));
      await first.planeReady();
      const saved = await first.stamped(
        CoreControlPlane,
        'cloud',
        'CA',
        'OpenStackVersion',
        'PlacementAPI',
        'Secret',
      );
      const savedApi = await first.stamped(
        PlacementApi,
        'placement',
        'ConfigMap',
        'MariaDBAccount',
        'Secret',
      );
      const savedVersion = await first.get(OpenStackVersion, 'cloud');
      // As if the app's default image had changed since.
      savedVersion.metadata.annotations['plinth.internal/default-images'] = '{"0.0.1":"placement:earlier"}';
      const secrets = (...names) => Promise.all(names.map((name) => first.get(Secret, name)));

      const stage = await cloudWith();
      await stage.restore(saved);
      await stage.planeSays(
        'Ready',
        saying('was restored', 'OpenStackVersion cloud', 'PlacementAPI placement', 'Secret rootca-internal'),
      );
      await stage.restore(savedApi, savedVersion, ...(await secrets('rootca-public', 'combined-ca-bundle')));
      await stage.put(
        secret('rootca-internal', signCertificate({ commonName: 'rootca-internal', isCA: true })),
      );
      await stage.planeSays('Ready', {
        message: expect.stringMatching(/waits for CA rootca-internal with the key \w+;/),
      });
      expect([await namesOf(stage, Certificate), await namesOf(stage, Issuer)]).toEqual([[], []]);
      await stage.delete(Secret, 'rootca-internal');
      await stage.restore(...(await secrets('rootca-internal')));

      // The control plane's apply leaves the stamp on the PlacementAPI.
      await stage.planeSays(
        API,
        saying('PlacementAPI: this object was restored', 'MariaDBAccount placement'),
      );
      expect([await stage.get(MariaDbAccount), await stage.get(Secret, 'placement-db-secret')]).toEqual([
        undefined,
        undefined,
      ]);
      await stage.restore(
        await first.get(MariaDbAccount),
        await first.get(ConfigMap, 'placement-release'),
        ...(await secrets('placement-db-secret')),
      );
      await stage.planeReady();
      expect(await stateOf(stage)).toEqual({ ...(await stateOf(first)), image: 'placement:earlier' });
    },
  );

  test.concurrent('keeps everything through orphaning deletes, and takes it back', async () => {
    const stage = await cloudWith(plane({ tls: undefined }));
    await stage.planeReady();
    const held = async () => [
      await stateOf(stage),
      structuredClone(['users', 'services', 'endpoints'].map((name) => stage.cloud.all(name))),
    ];
    const before = await held();
    await stage.orphan(CoreControlPlane, 'cloud');
    await stage.orphan(PlacementApi);
    await stage.put(plane({ tls: undefined }));
    const { metadata } = await stage.planeReady();
    expect(await held()).toEqual(before);
    const children = await Promise.all(
      [Issuer, Certificate, OpenStackVersion, PlacementApi, Route].map((kind) => stage.list(kind)),
    );
    expect(new Set(children.flat().map((child) => child.metadata.ownerReferences?.[0].uid))).toEqual(
      new Set([metadata.uid]),
    );
  });
});

const upstream = upstreamFolder() && join(upstreamFolder(), 'placement/current');
if (!upstream) {
  test.skip("the originals' samples and CRDs: set PLINTH_UPSTREAM to run these", () => undefined);
} else {
  describe("the originals' files", () => {
    test.concurrent.each(readdirSync(join(upstream, 'samples')))(
      '%s applies unchanged, is stored whole, and becomes ready',
      async (name) => {
        const stage = await cloudWith(secret('placement-secret', { PlacementPassword: 'placement-pw-1' }));
        const file = ['-n', stage.namespace, '-f', join(upstream, 'samples', name), '-o', 'json'];
        const sample = JSON.parse(await world.lab.kubectl(['apply', ...file]));
        const given = JSON.parse(
          sample.metadata.annotations['kubectl.kubernetes.io/last-applied-configuration'],
          // To kubectl, null means absent.
          (_key, value) => value ?? undefined,
        );
        expect(sample.spec).toMatchObject(given.spec);
        if (sample.kind === PlacementApi.kind && sample.spec.tls)
          await stage.put(...certificatesFor('placement', stage.namespace, sample.spec.tls));
        if (name.includes('network_isolation'))
          await stage.setStatus(Service, 'placement-internal', {
            loadBalancer: { ingress: [{ ip: '172.17.0.80', ipMode: 'VIP' }] },
          });
        if (sample.kind === CoreControlPlane.kind) await stage.planeReady(sample.metadata.name);
        else
          await stage.ready(
            sample.kind === PlacementApi.kind ? PlacementApi : OpenStackVersion,
            sample.metadata.name,
          );
      },
    );

    test.each(readdirSync(join(upstream, 'crds')))(
      'our CRD has every version, field and column of %s',
      (name) => {
        expect(missingFromOurCrd(join(upstream, 'crds', name))).toEqual([]);
      },
    );
  });
}

describe('afterwards', () => {
  test('a new process finds nothing to write in any of these namespaces', async () => {
    const stage = await cloudWith(
      object(Topology, 'spread', { spec: {} }),
      plane({ tls: undefined, topologyRef: { name: 'spread' } }),
    );
    await stage.planeReady();
    await world.app.idle();
    await world.app.stop();
    const restarted = await startPlacement([], { leaseNamespace: 'default' });
    await restarted.idle();
    expect(
      await restarted.metric('controller_runtime_reconcile_total', { controller: 'openstackcontrolplane' }),
    ).toBeGreaterThan(0);
    expect(restarted.records().filter(({ msg }) => msg === 'wrote')).toEqual([]);
    const sent = await Promise.all(
      ['PATCH', 'DELETE'].map((method) => restarted.metric('rest_client_requests_total', { method })),
    );
    expect(sent).toEqual([0, 0]);
  });
});
