import { X509Certificate } from 'node:crypto';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { KeystoneEndpoint } from '@plinth/api-keystone';
import { ConfigMap, Deployment, Secret, Service } from '@plinth/api-kubernetes';
import { Certificate, Issuer, MariaDbAccount, Route, Topology } from '@plinth/api-openstack';
import { CoreControlPlane, OpenStackVersion, PlacementApi } from '@plinth/api-placement';
import { missingFromOurCrd, simulate, upstreamFolder } from '@plinth/lab';
import { signCertificate, SimulatedCertManager, simulateRouter } from '@plinth/lab-stand-ins';
import { certificatesFor, tlsOf } from '@plinth/lab-stand-ins/testing';
import { object, saying, secret, suite, valuesOf } from '@plinth/lab/testing';
import { API, api, EXPOSE, levels, passwords, plane, publicService, version } from './fixtures';
import { cloudWith, externalCloudWith, namespaceWith, startPlacement, usePlacementLab } from './setup';

usePlacementLab();

const withoutRouter = new Set();
/** Every spec that a PlacementAPI has had, and every URL that was put up for the catalog. */
const history = { specs: [], urls: [] };
const specsIn = ({ namespace }) =>
  history.specs.filter((entry) => entry.namespace === namespace).map(({ spec }) => spec);

beforeAll(async () => {
  const { lab } = suite;
  suite.certManager = await SimulatedCertManager.start(lab);
  await simulateRouter(lab, (namespace) => !withoutRouter.has(namespace));
  await simulate(lab, 'observer', PlacementApi, async ({ metadata, spec }) =>
    history.specs.push({ namespace: metadata.namespace, spec }),
  );
  await simulate(lab, 'observer', KeystoneEndpoint, async ({ spec }) =>
    history.urls.push(...Object.values(spec.endpoints)),
  );
  suite.app = await startPlacement();
});

const hostIn = ({ namespace }) => `placement-public-${namespace}.apps.example.org`;
const routeOf = (ns, check = () => undefined) =>
  ns.until(Route, 'placement-public', (route) => check(route.spec, route.metadata));
const apiOf = (ns, expected) =>
  ns.until(PlacementApi, 'placement', (live) => expect(live?.spec).toMatchObject(expected));
const namesOf = async (ns, kind) => (await ns.list(kind)).map(({ metadata }) => metadata.name);
const valuesIn = async (ns, name) => valuesOf(await ns.get(Secret, name));
const issuedSecrets = async (ns) => (await namesOf(ns, Secret)).filter((name) => name.startsWith('cert-'));
const exposed = (ns) =>
  ns.planeSays(EXPOSE, {
    status: 'True',
    reason: 'Ready',
    message: 'OpenStackControlPlane placement service exposed',
  });
const CAS = ['rootca-internal', 'rootca-public'];

describe('TLS', () => {
  test.concurrent(
    'is on by default, is in the first spec, and no http URL is offered while a certificate is late',
    async () => {
      const ns = await externalCloudWith();
      const { namespace } = ns;
      const letThrough = suite.certManager.hold(ns.ref('placement-internal-svc'));
      await ns.put(
        plane({
          tls: undefined,
          template: publicService({
            metadata: { annotations: { additionalSubjectNames: 'a.example.org, b.example.org' } },
          }),
        }),
      );
      await ns.planeSays(API, {
        status: 'False',
        ...saying('Certificate placement-internal-svc', 'Simulated delay'),
      });
      await ns.says('TLSInputReady', saying('cert-placement-internal-svc'));
      letThrough();
      const { status } = await ns.planeReady();
      expect(ns.catalog()).toEqual({
        public: `https://${hostIn(ns)}`,
        internal: `https://placement-internal.${namespace}.svc:8778`,
      });
      expect(history.urls.filter((url) => new RegExp(`^http:.*${namespace}\\.`).test(url))).toEqual([]);
      expect(new Set(specsIn(ns).map(({ tls }) => JSON.stringify(tls))).size).toBe(1);
      expect(specsIn(ns)[0].tls).toEqual(tlsOf('placement'));

      const bundle = await valuesIn(ns, 'combined-ca-bundle');
      const pair = await valuesIn(ns, 'cert-placement-public-route');
      const route = await routeOf(ns);
      const roots = await Promise.all(
        ['rootca-public', 'rootca-internal'].map(async (name) => (await valuesIn(ns, name))['tls.crt']),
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
      expect(new X509Certificate(pair['tls.crt']).checkHost(hostIn(ns))).toBe(hostIn(ns));
      expect(route.metadata.ownerReferences.map(({ kind, controller }) => [kind, controller])).toEqual([
        ['OpenStackControlPlane', true],
        ['PlacementAPI', undefined],
      ]);
      const host = `placement-public.${namespace}.svc`;
      expect((await ns.get(Certificate, 'placement-public-svc')).spec).toMatchObject({
        dnsNames: [host, `${host}.cluster.local`, 'a.example.org', 'b.example.org'],
        issuerRef: { name: 'rootca-public' },
        duration: '43800h',
        usages: ['key encipherment', 'digital signature', 'server auth'],
      });
      expect((await ns.get(Certificate, 'rootca-internal')).spec).toMatchObject({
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
      const before = await ns.ready();
      suite.certManager.renew(ns.ref('rootca-internal'));
      await ns.rolledFrom(before);
      expect((await valuesIn(ns, 'combined-ca-bundle'))['internal-ca-bundle.pem']).toBe(
        roots.join('') + (await valuesIn(ns, 'rootca-internal'))['tls.crt'],
      );

      // Disabling the section keeps what is in use. Once that is deleted, only the CAs are left.
      const catalog = structuredClone(ns.cloud.all('endpoints'));
      await ns.setPlane({ placement: { enabled: false } });
      await ns.planeSays('Stalled', saying('PlacementAPI placement is in use and stays'));
      expect([(await ns.ready()).metadata.uid, ns.cloud.all('endpoints')]).toEqual([
        before.metadata.uid,
        catalog,
      ]);
      await ns.delete(PlacementApi);
      const disabled = await ns.planeReady();
      expect([disabled.status.conditions.map(({ type }) => type), disabled.status.containerImages]).toEqual([
        ['Ready'],
        {},
      ]);
      expect([
        await namesOf(ns, PlacementApi),
        await namesOf(ns, Route),
        await namesOf(ns, Certificate),
        await issuedSecrets(ns),
      ]).toEqual([[], [], CAS, []]);
      await ns.gone(Deployment);
      await ns.eventually(() => expect(ns.catalog()).toEqual({}));
    },
  );

  test.concurrent(
    'each combination of levels gets its Route, URL and certificates, and the last one leaves nothing',
    async () => {
      const ns = await externalCloudWith(plane({ tls: levels(false, true) }));
      const host = hostIn(ns);
      await ns.planeReady();
      expect([(await routeOf(ns)).spec.tls, ns.catalog().public]).toEqual([
        { termination: 'passthrough', insecureEdgeTerminationPolicy: 'Redirect' },
        `https://${host}`,
      ]);
      expect(
        new X509Certificate((await valuesIn(ns, 'cert-placement-public-svc'))['tls.crt']).checkHost(host),
      ).toBe(host);

      await ns.setPlane({ tls: levels(true, false) });
      await ns.planeReady();
      expect((await routeOf(ns)).spec.tls).toEqual({
        termination: 'edge',
        insecureEdgeTerminationPolicy: 'Redirect',
        certificate: expect.any(String),
        key: expect.any(String),
        caCertificate: expect.any(String),
      });
      expect([ns.catalog(), await issuedSecrets(ns)]).toEqual([
        { public: `https://${host}`, internal: `http://placement-internal.${ns.namespace}.svc:8778` },
        ['cert-placement-public-route'],
      ]);

      await ns.setPlane({ tls: levels(false, false) });
      await ns.planeReady();
      expect([(await routeOf(ns)).spec.tls, ns.catalog().public, await namesOf(ns, Certificate)]).toEqual([
        undefined,
        `http://${host}`,
        CAS,
      ]);
    },
  );

  test.concurrent(
    "the user's own certificates and bundle win, need no CA, and are trusted by the Route",
    async () => {
      const ns = await namespaceWith();
      const own = {
        api: { public: { secretName: 'cert-placement-public-svc' }, internal: { secretName: 'mine' } },
        caBundleSecretName: 'my-bundle',
      };
      await ns.put(plane({ tls: levels(true, true), apiOverride: { tls: { secretName: 'front' } } }));
      await ns.planeSays(EXPOSE, {
        reason: 'Error',
        message: 'OpenStackControlPlane custom TLS cert secret front not yet available',
      });
      await ns.eventually(async () => expect(await issuedSecrets(ns)).toHaveLength(2));
      const front = { ...signCertificate({ dnsNames: ['front.example.org'] }), 'ca.crt': '' };
      const mine = certificatesFor('placement', ns.namespace, own)[2];
      await ns.put(passwords(), mine, secret('front', front));
      await ns.setTemplate({ tls: own });
      await apiOf(ns, { tls: own });
      await exposed(ns);
      await routeOf(ns, ({ tls }) => {
        expect(tls).toMatchObject({
          certificate: front['tls.crt'],
          key: front['tls.key'],
          destinationCACertificate: expect.stringContaining(valuesOf(mine)['ca.crt']),
        });
        expect(tls.caCertificate).toBeUndefined();
      });

      // A Secret that the user names outlives the Certificate that made it.
      await ns.disable();
      await ns.planeReady();
      expect([await namesOf(ns, Certificate), await issuedSecrets(ns)]).toEqual([
        CAS,
        ['cert-placement-public-svc'],
      ]);
    },
  );

  test.concurrent(
    "an inline pair replaces the issued certificate, and the user's URL wins over the Route's",
    async () => {
      const ns = await namespaceWith(
        plane({
          tls: levels(true, false),
          template: publicService({ endpointURL: 'https://cloud.example.org/placement' }),
        }),
      );
      await exposed(ns);
      expect(await issuedSecrets(ns)).toEqual(['cert-placement-public-route']);
      const pair = signCertificate({ dnsNames: ['cloud.example.org'] });
      const setTls = (tls) =>
        ns.setPlane({
          placement: { apiOverride: { route: { spec: { tls: { termination: 'edge', ...tls } } } } },
        });
      await expect(setTls({ certificate: pair['tls.crt'] })).rejects.toThrow(
        'set both certificate and key, or neither',
      );
      await setTls({ certificate: pair['tls.crt'], key: pair['tls.key'] });
      await routeOf(ns, ({ tls }) =>
        expect(tls).toEqual({
          termination: 'edge',
          insecureEdgeTerminationPolicy: 'Redirect',
          certificate: pair['tls.crt'],
          key: pair['tls.key'],
        }),
      );
      await ns.gone(Secret, 'cert-placement-public-route');
      expect(await namesOf(ns, Certificate)).toEqual(['rootca-public']);
      expect(new Set(specsIn(ns).map(({ override }) => override.service.public.endpointURL))).toEqual(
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
      const ns = await namespaceWith(
        secret('combined-ca-bundle', { 'tls-ca-bundle.pem': earlier }),
        plane({ tls: levels(true, true) }),
      );
      await exposed(ns);
      await ns.setTemplate(publicService({ spec: { type: 'LoadBalancer' } }));
      await ns.planeSays(EXPOSE, undefined);
      await ns.gone(Route, 'placement-public');
      await ns.gone(Certificate, 'placement-public-route');
      await ns.until(PlacementApi, 'placement', ({ spec }) =>
        expect(spec.override.service.public.endpointURL).toBeUndefined(),
      );

      await ns.setPlane({
        tls: {
          ingress: { ca: { customIssuer: 'corporate' }, cert: { duration: '720h', renewBefore: '24h' } },
          caBundleSecretName: 'extra',
        },
      });
      await ns.planeSays(API, saying('Issuer corporate does not exist'));
      await ns.put(
        secret('corporate-key', ca),
        object(Issuer, 'corporate', { spec: { ca: { secretName: 'corporate-key' } } }),
        secret('extra', { any: 'words' }),
      );
      await ns.planeSays('Stalled', saying('the key any of Secret extra'));
      await ns.put(secret('extra', { any: extra.replaceAll('\n', '\r\n') }));
      await ns.until(Certificate, 'placement-public-svc', ({ spec }) =>
        expect(spec).toMatchObject({
          issuerRef: { name: 'corporate' },
          duration: '720h',
          renewBefore: '24h',
        }),
      );
      const bundle = await valuesIn(ns, 'combined-ca-bundle');
      expect(
        [ca['tls.crt'], extra, earlier].map(
          (pem) => Object.values(bundle).filter((text) => text.includes(pem)).length,
        ),
      ).toEqual([2, 1, 1]);
    },
  );
});

test.concurrent(
  "an endpoint's label is on the Issuer in use alone, and stays put for a misspelt one",
  async () => {
    const ns = await externalCloudWith(
      secret('company-ca', signCertificate({ commonName: 'company', isCA: true })),
      object(Issuer, 'company-ca', { spec: { ca: { secretName: 'company-ca' } } }),
      plane({ tls: levels(false, true) }),
    );
    const labelled = () => ns.names(Issuer, { 'osp-rootca-issuer-internal': '' });
    const use = (customIssuer) => ns.setPlane({ tls: { podLevel: { internal: { ca: { customIssuer } } } } });
    await ns.planeReady();
    await use('compnay-ca');
    await ns.planeSays(API, saying('Issuer compnay-ca does not exist'));
    expect(await labelled()).toEqual(['rootca-internal']);
    await use('company-ca');
    await ns.eventually(async () => expect(await labelled()).toEqual(['company-ca']));
    await use(null);
    await ns.eventually(async () => expect(await labelled()).toEqual(['rootca-internal']));
    await ns.planeReady();
  },
);

describe('the Route', () => {
  test.concurrent(
    "is waited for without holding up the PlacementAPI, and a refusal has the router's words",
    async () => {
      const ns = await namespaceWith();
      withoutRouter.add(ns.namespace);
      await ns.put(plane());
      await ns.planeSays(EXPOSE, {
        status: 'False',
        reason: 'Requested',
        ...saying('has no host yet', '--public-domain'),
      });
      expect((await apiOf(ns, {})).spec.override.service.public.endpointURL).toBeUndefined();
      withoutRouter.delete(ns.namespace);
      await ns.setPlane({
        placement: { apiOverride: { route: { spec: { host: 'taken.example.org' } } } },
      });
      await ns.planeSays(EXPOSE, {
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
      const ns = await externalCloudWith(
        object(Service, 'stray', { spec: { ports: [{ port: 1 }] } }, { labels }),
        plane(),
      );
      await ns.planeReady();
      const url = `http://${hostIn(ns)}`;
      expect((await ns.get(Service, 'placement-internal')).metadata.labels).toMatchObject(labels);
      const seen = specsIn(ns).length;
      const { metadata } = await routeOf(ns);
      withoutRouter.add(ns.namespace);
      await ns.delete(Service, 'placement-public');
      await ns.delete(Route, 'placement-public');
      await routeOf(ns, ({ host }, { uid }) =>
        expect([host, uid === metadata.uid]).toEqual([hostIn(ns), false]),
      );
      await ns.planeReady();
      expect(
        [
          ns.catalog().public,
          ...specsIn(ns)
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
      const ns = await namespaceWith(
        plane({ template: { apiTimeout: 90 }, apiOverride: { route: { metadata } } }),
      );
      const has = (labels, annotations) =>
        routeOf(ns, (_spec, live) =>
          expect([live.labels, live.annotations]).toEqual([
            { 'osctlplane-service': 'placement', ...labels },
            annotations,
          ]),
        );
      await has(metadata.labels, metadata.annotations);
      await ns.setPlane({
        placement: {
          apiOverride: { route: { metadata: { labels: null, annotations: { [ours]: '5s', note: null } } } },
        },
      });
      await has({}, { [router]: '90s', [ours]: '90s' });
      await ns.setTemplate(
        publicService({ metadata: { annotations: { 'core.openstack.org/ingress_create': 'false' } } }),
      );
      await ns.gone(Route, 'placement-public');
    },
  );
});

describe('a control plane', () => {
  test.concurrent(
    'hands its settings down each time they change, and says why the PlacementAPI fails',
    async () => {
      const ns = await namespaceWith(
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
      await apiOf(ns, {
        secret: 'shared',
        databaseInstance: 'openstack',
        containerImage: 'placement:1',
        nodeSelector: { zone: 'a' },
        topologyRef: { name: 'spread' },
      });
      await ns.planeSays(API, {
        reason: 'Error',
        severity: 'Warning',
        message: expect.stringMatching(/^PlacementAPI: Input data resources missing: Secret shared/),
      });
      await ns.planeSays('UnmanagedSections', {
        status: 'True',
        message: 'Plinth does not act on these sections: nova',
      });
      for (const zone of ['b', 'c']) {
        await ns.setPlane({ nodeSelector: { zone } });
        await apiOf(ns, { nodeSelector: { zone } });
      }
      await ns.setTemplate({ nodeSelector: {}, topologyRef: { name: 'own' } });
      await ns.until(PlacementApi, 'placement', ({ spec }) =>
        expect([spec.nodeSelector, spec.topologyRef]).toEqual([{}, { name: 'own' }]),
      );
      expect((await ns.get(CoreControlPlane, 'cloud')).spec.placement.template.secret).toBeUndefined();

      await ns.setPlane({ placement: { applicationCredential: { enabled: true } } });
      await ns.eventually(async () =>
        expect((await ns.events('Unsupported'))[0]).toMatchObject({
          type: 'Warning',
          ...saying('applicationCredential'),
        }),
      );
    },
  );

  test.concurrent(
    'without the section deletes no hand-made PlacementAPI, and a younger one touches nothing',
    async () => {
      const ns = await namespaceWith(api({ replicas: 2 }), plane({ placement: undefined }));
      expect((await ns.planeReady()).status.conditions).toHaveLength(1);
      await ns.put(plane({}, 'second'));
      await ns.planeSays('Stalled', saying('OpenStackControlPlane cloud already serves'), 'second');
      const { metadata, spec } = await ns.get(PlacementApi);
      expect([
        metadata.deletionTimestamp,
        metadata.ownerReferences,
        spec.replicas,
        await namesOf(ns, OpenStackVersion),
      ]).toEqual([undefined, undefined, 2, ['cloud']]);
    },
  );

  test.concurrent(
    'matches a new image, and counts its version as deployed, only once that image is ready',
    async () => {
      const ns = await externalCloudWith(version(), version({}, 'misnamed'), plane());
      const versions = async () => {
        const { status: ours } = await ns.get(CoreControlPlane, 'cloud');
        const { status: theirs } = await ns.get(OpenStackVersion, 'cloud');
        return [ours?.containerImages?.placementAPIImage, ours?.deployedVersion, theirs?.deployedVersion];
      };
      await apiOf(ns, { containerImage: 'placement:1' });
      await ns.eventually(async () => expect(await versions()).toEqual(['placement:1', '1.0', '1.0']));
      await ns.says(
        'Stalled',
        saying('reads only the OpenStackVersion of its own name'),
        OpenStackVersion,
        'misnamed',
      );

      const target = (placementAPIImage) =>
        ns.patch(OpenStackVersion, 'cloud', {
          spec: { targetVersion: '1.1', customContainerImages: { placementAPIImage } },
        });
      await target('missing');
      await ns.planeSays(API, saying('PlacementAPI: Release error', 'missing cannot be pulled'));
      await ns.says('MinorUpdateControlplane', { status: 'False' }, OpenStackVersion, 'cloud');
      expect(await versions()).toEqual(['placement:1', '1.0', '1.0']);
      await target('placement:2');
      await ns.eventually(async () => expect(await versions()).toEqual(['placement:2', '1.1', '1.1']));
      expect((await ns.apiPods()).map(({ spec }) => spec.containers[0].image)).toEqual(['placement:2']);
      await ns.ready(OpenStackVersion, 'cloud');
    },
  );

  test.concurrent(
    "waits in the infrastructure-only stage, adds no finalizer, and removes the original's",
    async () => {
      const staged = { 'core.openstack.org/deployment-stage': 'infrastructure-only' };
      const ns = await namespaceWith({ ...plane(), metadata: { name: 'cloud', annotations: staged } });
      await ns.eventually(async () => expect(await ns.events('Paused')).toHaveLength(1));
      expect(await namesOf(ns, OpenStackVersion)).toEqual([]);
      await ns.patch(CoreControlPlane, 'cloud', { metadata: { annotations: null } });
      await apiOf(ns, {});
      for (const kind of [CoreControlPlane, OpenStackVersion]) {
        expect((await ns.get(kind, 'cloud')).metadata.finalizers).toBeUndefined();
        await ns.patch(kind, 'cloud', {
          metadata: { finalizers: [`openstack.org/${kind.kind.toLowerCase()}`] },
        });
      }
      await ns.delete(CoreControlPlane, 'cloud');
      for (const kind of [CoreControlPlane, OpenStackVersion]) await ns.gone(kind, 'cloud');
      await ns.gone(PlacementApi);
    },
  );
});

describe('a CA that is removed', () => {
  const trusts = (ns, ca, expected) =>
    ns.until(Secret, 'combined-ca-bundle', (bundle) =>
      expect(Object.values(valuesOf(bundle)).join().includes(ca['tls.crt'])).toBe(expected),
    );

  test.concurrent(
    'from the extra CAs goes at once, or with the last certificate that it signed',
    async () => {
      const [unused, used] = ['unused', 'used'].map((commonName) =>
        signCertificate({ commonName, isCA: true }),
      );
      const ns = await namespaceWith(
        secret('extra', { unused: unused['tls.crt'], used: used['tls.crt'] }),
        secret('used', used),
        object(Issuer, 'used', { spec: { ca: { secretName: 'used' } } }),
        object(Certificate, 'nova', {
          spec: { secretName: 'cert-nova', issuerRef: { name: 'used' }, dnsNames: ['nova'] },
        }),
        plane({ tls: { ...levels(false, false), caBundleSecretName: 'extra' } }),
      );
      await ns.until(Secret, 'cert-nova', (live) => expect(live).toBeDefined());
      await trusts(ns, unused, true);
      await ns.setPlane({ tls: { caBundleSecretName: null } });
      await trusts(ns, unused, false);
      await trusts(ns, used, true);
      await ns.delete(Certificate, 'nova');
      await trusts(ns, used, false);
    },
  );

  test.concurrent('with its Issuer stays until no pod serves a certificate of it', async () => {
    const corporate = signCertificate({ commonName: 'corporate', isCA: true });
    const ns = await externalCloudWith(
      secret('corporate', corporate),
      object(Issuer, 'corporate', { spec: { ca: { secretName: 'corporate' } } }),
      plane({ tls: { podLevel: { internal: { ca: { customIssuer: 'corporate' } } } } }),
    );
    await ns.planeReady();
    const serving = (await ns.apiPods()).map(({ metadata }) => metadata.name);
    await suite.kubelet.decide(ns.namespace, ({ metadata }) =>
      metadata.labels.service === 'placement' && !serving.includes(metadata.name) ? 'hangs' : 'works',
    );
    await ns.setPlane({ tls: { podLevel: { internal: null } } });
    await ns.until(Secret, 'cert-placement-internal-svc', (live) =>
      expect(valuesOf(live)['ca.crt']).not.toBe(corporate['tls.crt']),
    );
    await ns.planeSays(API, saying('Deployment placement is rolling out'));
    expect((await valuesIn(ns, 'combined-ca-bundle'))['internal-ca-bundle.pem']).toContain(
      corporate['tls.crt'],
    );
    await suite.kubelet.decide(ns.namespace, () => 'works');
    await trusts(ns, corporate, false);
    await ns.planeReady();
  });
});

describe('a control plane with state', () => {
  const stateOf = async (ns) => ({
    secrets: await Promise.all([...CAS, 'placement-db-secret'].map((name) => valuesIn(ns, name))),
    account: (await ns.get(MariaDbAccount)).spec,
    image: (await ns.get(PlacementApi)).spec.containerImage,
  });

  test.concurrent(
    'that is restored first waits for its CAs, version and PlacementAPI, as that does for its own',
    async () => {
      const first = await externalCloudWith(plane({ tls: undefined }));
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

      const ns = await externalCloudWith();
      await ns.restore(saved);
      await ns.planeSays(
        'Ready',
        saying('was restored', 'OpenStackVersion cloud', 'PlacementAPI placement', 'Secret rootca-internal'),
      );
      await ns.restore(savedApi, savedVersion, ...(await secrets('rootca-public', 'combined-ca-bundle')));
      await ns.put(secret('rootca-internal', signCertificate({ commonName: 'rootca-internal', isCA: true })));
      await ns.planeSays('Ready', {
        message: expect.stringMatching(/waits for CA rootca-internal with the key \w+;/),
      });
      expect([await namesOf(ns, Certificate), await namesOf(ns, Issuer)]).toEqual([[], []]);
      await ns.delete(Secret, 'rootca-internal');
      await ns.restore(...(await secrets('rootca-internal')));

      // The control plane's apply leaves the stamp on the PlacementAPI.
      await ns.planeSays(API, saying('PlacementAPI: this object was restored', 'MariaDBAccount placement'));
      expect([await ns.get(MariaDbAccount), await ns.get(Secret, 'placement-db-secret')]).toEqual([
        undefined,
        undefined,
      ]);
      await ns.restore(
        await first.get(MariaDbAccount),
        await first.get(ConfigMap, 'placement-release'),
        ...(await secrets('placement-db-secret')),
      );
      await ns.planeReady();
      expect(await stateOf(ns)).toEqual({ ...(await stateOf(first)), image: 'placement:earlier' });
    },
  );

  test.concurrent('keeps everything through orphaning deletes, and takes it back', async () => {
    const ns = await externalCloudWith(plane({ tls: undefined }));
    await ns.planeReady();
    const held = async () => [
      await stateOf(ns),
      structuredClone(['users', 'services', 'endpoints'].map((name) => ns.cloud.all(name))),
    ];
    const before = await held();
    await ns.orphan(CoreControlPlane, 'cloud');
    await ns.orphan(PlacementApi);
    await ns.put(plane({ tls: undefined }));
    const { metadata } = await ns.planeReady();
    expect(await held()).toEqual(before);
    const children = await Promise.all(
      [Issuer, Certificate, OpenStackVersion, PlacementApi, Route].map((kind) => ns.list(kind)),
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
        const ns = await externalCloudWith(
          secret('placement-secret', { PlacementPassword: 'placement-pw-1' }),
        );
        const file = ['-n', ns.namespace, '-f', join(upstream, 'samples', name), '-o', 'json'];
        const sample = JSON.parse(await suite.lab.kubectl(['apply', ...file]));
        const given = JSON.parse(
          sample.metadata.annotations['kubectl.kubernetes.io/last-applied-configuration'],
          // To kubectl, null means absent.
          (_key, value) => value ?? undefined,
        );
        expect(sample.spec).toMatchObject(given.spec);
        if (sample.kind === PlacementApi.kind && sample.spec.tls)
          await ns.put(...certificatesFor('placement', ns.namespace, sample.spec.tls));
        if (name.includes('network_isolation'))
          await ns.setStatus(Service, 'placement-internal', {
            loadBalancer: { ingress: [{ ip: '172.17.0.80', ipMode: 'VIP' }] },
          });
        if (sample.kind === CoreControlPlane.kind) await ns.planeReady(sample.metadata.name);
        else
          await ns.ready(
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
    const ns = await cloudWith(
      object(Topology, 'spread', { spec: {} }),
      plane({ tls: undefined, topologyRef: { name: 'spread' } }),
    );
    await ns.planeReady();
    await suite.app.idle();
    await suite.app.stop();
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
