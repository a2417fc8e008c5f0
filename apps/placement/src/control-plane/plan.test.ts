import { controllerReference, Secret } from '@plinth/api-kubernetes';
import { Certificate, HttpRoute, Route } from '@plinth/api-openstack';
import { object } from '@plinth/lab/testing';
import { api, levels, plane, version } from '../../test/fixtures';
import { plan } from './plan';
import { sectionOf } from './section';

const owned = { ownerReferences: [controllerReference(plane())] };
const route = object(Route, 'placement-public', { spec: { host: 'placement.example.org' } }, owned);
const httpRoute = (metadata) => object(HttpRoute, 'placement-public', { spec: {} }, metadata);
const gateway = { gateway: { namespace: 'edge', name: 'public' }, publicDomain: 'example.org' };
const initialized = {
  conditions: [{ type: 'Initialized', status: 'True' }],
  containerImages: { placementAPIImage: 'placement:1' },
};

/** The writes that a plan gets to, beside a PlacementAPI that serves plain HTTP. */
function writesFor(tls, { installed, settings, ...live }) {
  const cloud = live.plane ?? plane({ tls });
  const { steps } = plan({
    ...sectionOf(cloud),
    publicRoots: [],
    labelledIssuers: [],
    hasVersionCrd: true,
    serving: cloud,
    now: new Date(0),
    issuers: new Map(),
    certificates: new Map(),
    secrets: new Map(),
    servers: [],
    version: { ...version(), status: initialized },
    api: { ...api(), metadata: { name: 'placement', ...owned } },
    installed: { httpRoutes: true, ...installed },
    settings: { mode: 'standalone', keepsAuthorities: true, ...settings },
    ...live,
  });
  const ready = new Set();
  return steps.flatMap(({ id, needs = [], writes = [], outcome }) => {
    if (!needs.every((need) => ready.has(need))) return [];
    if (outcome.kind === 'ready') ready.add(id);
    return writes;
  });
}

const ofKind = (writes, kind) => writes.filter((write) => write.kind === kind);

test.each([
  [Route.kind, Route, { route, installed: { routes: true } }],
  [HttpRoute.kind, HttpRoute, { httpRoute: httpRoute(owned), settings: gateway }],
])('the %s stays as it is while the pods cannot get the TLS that is asked for', (_name, kind, given) => {
  expect(ofKind(writesFor(levels(false, false), given), kind)).toMatchObject([{ type: 'apply' }]);
  expect(ofKind(writesFor(levels(true, true), given), kind)).toEqual([]);
});

test("no URL is registered for an HTTPRoute whose name is someone else's", () => {
  const urlWith = (metadata) =>
    writesFor(levels(true, false), { httpRoute: httpRoute(metadata), settings: gateway }).at(-1).object.spec
      .override.service.public.endpointURL;
  expect(urlWith(owned)).toMatch(/^https:/);
  expect(urlWith({ ownerReferences: [{ kind: 'Other', name: 'other', controller: true }] })).toBeUndefined();
});

test('a CA that exists keeps the type of its key', () => {
  const privateKey = { algorithm: 'ECDSA', size: 256 };
  const spec = { privateKey, issuerRef: { name: 'selfsigned-issuer' } };
  const certificates = new Map([['rootca-public', object(Certificate, 'rootca-public', { spec }, owned)]]);
  const writes = writesFor(levels(true, true), { certificates, installed: { certManager: true } });
  expect(ofKind(writes, Certificate).map(({ object }) => object.spec.privateKey)).toEqual([
    { ...privateKey, rotationPolicy: 'Never' },
    { algorithm: 'RSA', size: 3072, rotationPolicy: 'Never' },
  ]);
});

test('a disabled section keeps the certificate that a PlacementAPI without an owner serves', () => {
  const name = 'cert-placement-public-svc';
  const annotations = { 'plinth.internal/issued-for': 'cloud' };
  const given = {
    plane: plane({ placement: { enabled: false } }),
    secrets: new Map([[name, object(Secret, name, {}, { annotations })]]),
  };
  const deletions = (spec) => ofKind(writesFor(undefined, { ...given, api: api(spec) }), Secret).length;
  expect([deletions({ tls: { api: { public: { secretName: name } } } }), deletions({})]).toEqual([0, 1]);
});
