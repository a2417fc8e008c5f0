import { join } from 'node:path';
import { Deployment, Secret } from '@plinth/api-kubernetes';
import { Certificate, HttpRoute, Issuer, Route } from '@plinth/api-openstack';
import { CoreControlPlane, OpenStackVersion, PlacementApi } from '@plinth/api-placement';
import { findCondition } from '@plinth/conditions';
import { upstreamFolder } from '@plinth/lab';
import {
  CERT_MANAGER_KINDS,
  OPENSTACK_KINDS,
  signCertificate,
  SimulatedCertManager,
} from '@plinth/lab-stand-ins';
import { certificatesFor, tlsOf } from '@plinth/lab-stand-ins/testing';
import { object, saying, secret, suite } from '@plinth/lab/testing';
import { API, api, EXPOSE, levels, plane, publicService, version } from './fixtures';
import { externalCloudWith, namespaceWith, startPlacement, usePlacementLab } from './setup';

// With PLINTH_UPSTREAM, all of this runs on the originals' own CRDs. The cluster starts without Routes or cert-manager.

const theirCrds = upstreamFolder() && [join(upstreamFolder(), 'placement/current/crds')];
usePlacementLab({
  ownLab: {
    crds: ['deploy/crds/keystone', ...(theirCrds ?? ['deploy/crds/placement', 'deploy/optional-crds'])],
    foreignKinds: [...OPENSTACK_KINDS.filter((kind) => kind !== Route), HttpRoute],
  },
});

/** A process of its own for one namespace. */
const runIn = ({ namespace }, ...args) =>
  startPlacement([`--namespaces=${namespace}`, ...args], { leaseNamespace: namespace });

const condition = (type, status = 'True', message = '') => ({
  type,
  status,
  message,
  lastTransitionTime: '2026-01-01T00:00:00Z',
});

/** The control plane's own operator changes a status: against the version that it read, as controller-runtime does. */
const asOwner = (ns, kind, change) =>
  ns.eventually(async () => {
    const live = await ns.get(kind, 'cloud');
    return ns.client.replaceStatus(kind, live, { ...live.status, ...change(live.status ?? {}) });
  });

const publish = (ns, placementAPIImage, ...conditions) =>
  asOwner(ns, OpenStackVersion, () => ({
    conditions: [condition('Initialized'), ...conditions],
    containerImages: { placementAPIImage },
  }));

describe('with no Route API and no cert-manager', () => {
  test.concurrent(
    'the condition names the ways out, nothing is served in plain, and each way works',
    async () => {
      const ns = await externalCloudWith(plane({ tls: undefined }));
      const app = await runIn(ns);
      const ways = [
        'cert-manager is not installed; install it',
        'spec.placement.template.tls.api',
        'spec.tls.podLevel.enabled to false',
      ];
      await ns.planeSays(API, {
        status: 'False',
        reason: 'Error',
        ...saying('OpenStackControlPlane PlacementAPI error occured', ...ways),
      });
      await app.idle();
      expect(await ns.get(PlacementApi)).toBeUndefined();

      await ns.put(...certificatesFor('placement', ns.namespace));
      await ns.setTemplate({ tls: tlsOf('placement') });
      await ns.planeReady();
      await ns.planeSays(EXPOSE, { status: 'True', reason: 'ClusterLocal' });
      expect(ns.catalog().public).toBe(`https://placement-public.${ns.namespace}.svc:8778`);

      // Without the certificates again, what runs keeps its TLS.
      await ns.setTemplate({ tls: null });
      await ns.planeSays(API, saying(...ways));
      expect((await ns.get(PlacementApi)).spec.tls).toEqual(tlsOf('placement'));

      await ns.setPlane({
        tls: { podLevel: { enabled: false } },
        placement: { template: publicService({ endpointURL: 'https://cloud.example.org' }) },
      });
      await ns.planeReady();
      await ns.planeSays(EXPOSE, { status: 'True', reason: 'Ready' });
      expect(ns.catalog().public).toBe('https://cloud.example.org');

      // The original's CRD has no place for some of our status, which must not be sent again and again.
      await app.idle();
      const written = ns.writes().length;
      await app.reactsTo(() =>
        ns.patch(Deployment, 'placement', { metadata: { labels: { touched: 'yes' } } }),
      );
      expect(ns.writes().slice(written)).toEqual([]);
      await app.stop();
    },
  );

  test.concurrent(
    "an HTTPRoute exposes it on the Gateway's TLS port, once the Gateway accepts it",
    async () => {
      const ns = await namespaceWith(plane({ tls: levels(true, false) }));
      const app = await runIn(ns, '--gateway=edge/public', '--public-domain=example.org');
      await ns.planeSays(EXPOSE, { status: 'False', ...saying('Gateway public has not accepted') });
      const host = `placement-public-${ns.namespace}.example.org`;
      const { spec } = await ns.get(HttpRoute, 'placement-public');
      expect(spec).toMatchObject({
        parentRefs: [{ namespace: 'edge', name: 'public', port: 443 }],
        hostnames: [host],
        rules: [{ backendRefs: [{ name: 'placement-public', port: 8778 }] }],
      });
      const answer = (status, message) =>
        ns.setStatus(HttpRoute, 'placement-public', {
          parents: [
            {
              parentRef: spec.parentRefs[0],
              controllerName: 'example.org/simulated',
              conditions: [
                { ...condition('Accepted', status, message), reason: 'Simulated', observedGeneration: 1 },
              ],
            },
          ],
        });
      await answer('False', 'no listener allows it');
      await ns.planeSays(EXPOSE, { reason: 'Error', ...saying('no listener allows it') });
      await answer('True', '');
      await ns.planeSays(EXPOSE, { status: 'True', reason: 'Ready' });
      await ns.until(PlacementApi, 'placement', (live) =>
        expect(live.spec.override.service.public.endpointURL).toBe(`https://${host}`),
      );

      await ns.disable();
      await ns.gone(HttpRoute, 'placement-public');
      await app.stop();
    },
  );

  test.concurrent('an unknown target version changes nothing', async () => {
    const ns = await namespaceWith(plane());
    const app = await runIn(ns, '--release-version=2.0');
    await ns.until(PlacementApi, 'placement', (live) =>
      expect(live?.spec.containerImage).toBe('placement:1'),
    );
    await ns.patch(OpenStackVersion, 'cloud', {
      spec: { targetVersion: '9.9', customContainerImages: { placementAPIImage: 'placement:9' } },
    });
    const { status } = await ns.says(
      'Initialized',
      { status: 'False', ...saying('9.9', 'choose one of 2.0') },
      OpenStackVersion,
      'cloud',
    );
    await ns.planeSays(API, {
      reason: 'Error',
      ...saying('OpenStackVersion cloud is not initialized', '9.9'),
    });
    expect([
      status.availableVersion,
      status.containerImages.placementAPIImage,
      (await ns.get(PlacementApi)).spec.containerImage,
    ]).toEqual(['2.0', 'placement:1', 'placement:1']);
    await app.stop();
  });

  test.concurrent(
    'the initial image is for a new control plane, and not for one that ran, or is restored without its record',
    async () => {
      const startWith = ({ namespace }, image) =>
        suite.lab.startApp('placement', {
          args: [`--namespaces=${namespace}`, `--initial-image=${image}`, '--release-version=1.0'],
          leaseNamespace: namespace,
        });
      const imagesIn = async (ns) => [
        (await ns.get(OpenStackVersion, 'cloud')).status.containerImages.placementAPIImage,
        (await ns.get(PlacementApi)).spec.containerImage,
      ];
      const first = await externalCloudWith(plane());
      let app = await startWith(first, 'placement:1');
      await first.planeReady();
      const saved = await first.stamped(CoreControlPlane, 'cloud', 'OpenStackVersion', 'PlacementAPI');
      await app.stop();
      app = await startWith(first, 'placement:2');
      await app.idle();
      expect(await imagesIn(first)).toEqual(['placement:1', 'placement:1']);
      await app.stop();

      const ns = await externalCloudWith(version());
      app = await startWith(ns, 'placement:2');
      await ns.says('Initialized', { status: 'True' }, OpenStackVersion, 'cloud');
      await ns.restore(saved);
      await ns.planeSays('Ready', saying('was restored', 'PlacementAPI placement'));
      await ns.restore(await first.get(PlacementApi));
      await ns.planeSays(API, saying('PlacementAPI: this object was restored'));
      await app.idle();
      expect(await imagesIn(ns)).toEqual(['placement:1', 'placement:1']);
      await app.stop();
    },
  );

  test.concurrent('mode off runs a PlacementAPI, and leaves the control plane alone', async () => {
    const ns = await externalCloudWith(plane(), api());
    const app = await runIn(ns, '--control-plane-mode=off');
    await ns.ready();
    expect([(await ns.get(CoreControlPlane, 'cloud')).status, await ns.list(OpenStackVersion)]).toEqual([
      undefined,
      [],
    ]);
    // Only our own CRD refuses this.
    if (theirCrds) {
      await ns.setSpec({ defaultConfigOverwrite: { 'api-paste.ini': '' } });
      await ns.says('Stalled', saying('Only the following keys are valid: policy.yaml'));
    }
    await app.stop();
  });

  test.concurrent(
    'in shared mode it follows the owner, and no condition of either writer is lost',
    async () => {
      const ns = await externalCloudWith(plane());
      const app = await runIn(ns, '--control-plane-mode=shared');
      let count = 0;
      let isDone = false;
      // Each write must find the one before it.
      const ticking = (async () => {
        for (; !isDone; count++) {
          const { status } = await asOwner(ns, CoreControlPlane, ({ conditions = [] }) => ({
            observedGeneration: 0,
            conditions: [
              condition('Ready', 'False', `tick ${count}`),
              condition('Theirs', 'True', findCondition(conditions, 'Ready')?.message),
              ...conditions.filter(({ type }) => [API, EXPOSE].includes(type)),
            ],
          }));
          if (count > 0) expect(status.conditions[1].message).toBe(`tick ${count - 1}`);
        }
      })();

      try {
        await ns.planeSays(
          API,
          saying('OpenStackVersion cloud does not exist yet', "the control plane's operator"),
        );
        await ns.put(version());
        await publish(ns, undefined);
        await ns.planeSays(API, {
          reason: 'Error',
          ...saying('status.containerImages.placementAPIImage'),
        });
        expect(await ns.get(PlacementApi)).toBeUndefined();
        await publish(ns, 'placement:1');
        await ns.planeSays(API, {
          status: 'True',
          message: 'OpenStackControlPlane PlacementAPI completed',
        });
      } finally {
        isDone = true;
        await ticking;
      }
      const { status, metadata } = await ns.get(CoreControlPlane, 'cloud');
      expect(count).toBeGreaterThan(20);
      expect([
        { ...status, conditions: status.conditions.map(({ type }) => type).sort() },
        status.conditions[0].message,
        metadata.finalizers,
      ]).toEqual([
        {
          observedGeneration: 0,
          conditions: [EXPOSE, API, 'Ready', 'Theirs'],
          containerImages: { placementAPIImage: 'placement:1' },
        },
        `tick ${count - 1}`,
        undefined,
      ]);

      // An image that goes missing leaves the workload as it is.
      await publish(ns, undefined);
      await ns.planeSays(API, { status: 'False', ...saying('status.containerImages.placementAPIImage') });
      // In a minor update, other edits go on while the image waits for Keystone's.
      await publish(ns, 'placement:2', condition('MinorUpdateKeystone', 'False'));
      await ns.setTemplate({ replicas: 2 });
      await ns.until(PlacementApi, 'placement', ({ spec }) =>
        expect([spec.replicas, spec.containerImage]).toEqual([2, 'placement:1']),
      );
      await publish(ns, 'placement:2', condition('MinorUpdateKeystone'));
      await ns.until(CoreControlPlane, 'cloud', (live) =>
        expect(live.status.containerImages.placementAPIImage).toBe('placement:2'),
      );

      await ns.disable();
      await ns.until(CoreControlPlane, 'cloud', (live) =>
        expect([live.status.conditions.map(({ type }) => type), live.status.containerImages]).toEqual([
          ['Ready', 'Theirs'],
          {},
        ]),
      );
      expect(ns.writes().filter(({ resource }) => resource.startsWith('openstackversions'))).toEqual([]);
      await app.stop();
    },
  );
});

describe('once cert-manager and the Route API are installed', () => {
  test('a waiting control plane goes on, and one that is shared waits for its owner to make the CAs', async () => {
    const alone = await namespaceWith(plane({ tls: undefined }));
    const shared = await namespaceWith(version(), plane({ tls: undefined }));
    await Promise.all([
      runIn(alone, '--public-domain=example.org'),
      runIn(shared, '--control-plane-mode=shared'),
      publish(shared, 'placement:1'),
    ]);
    await alone.planeSays(API, saying('cert-manager is not installed'));
    await suite.lab.install([], [...CERT_MANAGER_KINDS, Route]);
    await SimulatedCertManager.start(suite.lab);
    // No router runs, so the host comes from the domain.
    await alone.until(PlacementApi, 'placement', (live) =>
      expect(live?.spec.override.service.public.endpointURL).toBe(
        `https://placement-public-${alone.namespace}.example.org`,
      ),
    );
    await alone.planeSays(EXPOSE, { status: 'True', reason: 'Ready' });

    await shared.planeSays(API, saying('Issuer rootca-public does not exist yet'));
    const ca = signCertificate({ commonName: 'theirs', isCA: true });
    await shared.put(
      secret('ca', ca),
      ...['public', 'internal'].map((name) =>
        object(Issuer, `rootca-${name}`, { spec: { ca: { secretName: 'ca' } } }),
      ),
    );
    await shared.planeSays(API, saying('status.tls.caBundleSecretName'));
    await shared.put(
      secret('their-bundle', { 'tls-ca-bundle.pem': ca['tls.crt'], 'internal-ca-bundle.pem': ca['tls.crt'] }),
    );
    await asOwner(shared, CoreControlPlane, () => ({ tls: { caBundleSecretName: 'their-bundle' } }));
    await shared.until(PlacementApi, 'placement', (live) =>
      expect(live?.spec.tls.caBundleSecretName).toBe('their-bundle'),
    );
    expect([
      (await shared.list(Certificate)).map(({ metadata }) => metadata.name),
      await shared.get(Secret, 'combined-ca-bundle'),
    ]).toEqual([['placement-internal-svc', 'placement-public-svc'], undefined]);
  });
});
