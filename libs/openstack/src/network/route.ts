// `spec.expose`: the way in from outside for a service without a control plane.
import { annotationOf, Ingress, jsonEqual, Secret } from '@plinth/api-kubernetes';
import { Certificate, type Expose, HttpRoute } from '@plinth/api-openstack';
import { done, type Outcome, waiting } from '@plinth/conditions';
import {
  annotate,
  beside,
  isRedundant,
  combine,
  discard,
  ensure,
  type Reader,
  type Work,
} from '@plinth/runtime';
import { all } from '../all';
import type { Exposure } from '../exposure';
import { absent, invalidSpec, missing } from '../outcomes';
import { ownedMetadata, type Subject } from '../service/subject';
import { pemProblem, servesTls } from '../tls';
import { ensureHttpRoute } from './http-route';
import { issuanceOf } from './issuance';

export interface RouteInputs {
  readonly httpRoute: HttpRoute | undefined;
  readonly ingress: Ingress | undefined;
  readonly certificate: Certificate | undefined;
  readonly secret: Secret | undefined;
  readonly hasGatewayApi: boolean;
  readonly hasCertManager: boolean;
}

/** The last URL whose route was accepted. Unlike the status, a backup holds it. */
const EXPOSED_URL = 'plinth.internal/exposed-url';

const nameFor = ({ profile }: Subject) => `${profile.name}-public`;

function secretNameFor(subject: Subject): string | undefined {
  const { secretName, issuerRef } = subject.owner.spec.expose?.tls ?? {};
  return secretName || (issuerRef && `${nameFor(subject)}-tls`);
}

export function gatherRoute(subject: Subject, read: Reader): Promise<RouteInputs> {
  const ref = beside(subject.owner, nameFor(subject));
  return all({
    httpRoute: read.get(HttpRoute, ref),
    ingress: read.get(Ingress, ref),
    certificate: read.get(Certificate, ref),
    secret: read.get(Secret, beside(subject.owner, secretNameFor(subject))),
    hasGatewayApi: read.isInstalled(HttpRoute),
    hasCertManager: read.isInstalled(Certificate),
  });
}

/** Neither kind of route has a portable way to reach pods by TLS. */
export const exposeProblems = ({ owner: { spec } }: Subject): Outcome[] =>
  spec.expose && servesTls(spec)
    ? [
        invalidSpec(
          'spec.expose',
          'spec.expose ends TLS at the route, but spec.tls.api makes the pods serve TLS',
          'drop one, or write the route yourself and give its URL as spec.override.service.public.endpointURL',
        ),
      ]
    : [];

function planCertificate(subject: Subject, { host, tls }: Expose, live: RouteInputs): Work {
  const secretName = secretNameFor(subject);
  const name = nameFor(subject);
  if (!secretName) return { outcome: done };
  if (!tls?.issuerRef) {
    if (!live.secret) return { outcome: absent(Secret, secretName, 'create it with tls.crt and tls.key') };
    return { outcome: pemProblem(secretName, live.secret, ['tls.crt', 'tls.key']) ?? done };
  }
  if (!live.hasCertManager)
    return {
      outcome: missing('cert-manager is not installed', {
        remedy: 'install it, or give your own certificate in spec.expose.tls.secretName alone',
      }),
    };
  const spec = {
    secretName,
    dnsNames: [host],
    issuerRef: { group: Certificate.group, kind: 'Issuer', ...tls.issuerRef },
  };
  const isStored = jsonEqual(spec, { ...live.certificate?.spec });
  return combine(
    ensure(subject.owner, Certificate, { metadata: ownedMetadata(subject, name), spec }, live.certificate),
    {
      outcome: issuanceOf(name, isStored ? live.certificate : undefined),
    },
  );
}

function planWayIn(subject: Subject, expose: Expose, service: Exposure, live: RouteInputs): Work {
  const { owner, profile } = subject;
  const { host, gateway, ingressClassName, annotations, tls } = expose;
  const metadata = { ...ownedMetadata(subject, nameFor(subject)), annotations };
  if (gateway) {
    if (!live.hasGatewayApi)
      return {
        outcome: missing('the Gateway API is not installed', {
          remedy: 'install it, or remove spec.expose.gateway',
        }),
      };
    const wanted = {
      metadata,
      gateway: { name: gateway.name, namespace: gateway.namespace || owner.metadata.namespace },
      host,
      hasTls: tls !== undefined,
      backend: { name: service.name, port: profile.port },
    };
    return ensureHttpRoute(owner, wanted, live.httpRoute);
  }
  const backend = { service: { name: service.name, port: { number: profile.port } } };
  const spec = {
    ingressClassName: ingressClassName || undefined,
    rules: [{ host, http: { paths: [{ path: '/', pathType: 'Prefix', backend }] } }],
    tls: tls && [{ hosts: [host], secretName: secretNameFor(subject) }],
  };
  const { ingress } = live;
  const isStored = jsonEqual([ingress?.spec?.rules, ingress?.spec?.tls], [spec.rules, spec.tls]);
  const pending = waiting(
    'WaitingForIngress',
    `no ingress controller has given Ingress ${metadata.name} an address yet`,
    {
      awaited: { kind: Ingress.kind, name: metadata.name },
    },
  );
  const isAccepted = isStored && (ingress?.status?.loadBalancer?.ingress?.length ?? 0) > 0;
  return combine(ensure(owner, Ingress, { metadata, spec }, ingress), {
    outcome: isAccepted ? done : pending,
  });
}

/** `url` is the last that was accepted. An earlier route of the other kind stays until this one is. */
export function planRoute(
  subject: Subject,
  exposures: readonly Exposure[],
  live: RouteInputs,
): Work & { url: string | undefined } {
  const { owner } = subject;
  const { expose } = owner.spec;
  const service = exposures.find(({ endpoint }) => endpoint === 'public');
  const unused = combine(
    discard(owner, HttpRoute, expose?.gateway ? undefined : live.httpRoute),
    discard(owner, Ingress, expose && !expose.gateway ? undefined : live.ingress),
    discard(owner, Certificate, expose?.tls?.issuerRef ? undefined : live.certificate),
  );
  function settled(work: Work, url: string | undefined) {
    const record = annotate(subject.profile.kind, owner, { [EXPOSED_URL]: url });
    return { ...combine(work, unused, { writes: isRedundant(record) ? [] : [record], outcome: done }), url };
  }
  if (!expose || !service) return settled({ outcome: done }, undefined);
  const work = combine(planCertificate(subject, expose, live), planWayIn(subject, expose, service, live));
  return work.outcome.kind === 'ready'
    ? settled(work, `${expose.tls ? 'https' : 'http'}://${expose.host}`)
    : { ...work, url: annotationOf(owner, EXPOSED_URL) };
}

/** For a service that no longer runs here. */
export const discardRoute = ({ owner }: Subject, live: RouteInputs): Work =>
  combine(
    discard(owner, HttpRoute, live.httpRoute),
    discard(owner, Ingress, live.ingress),
    discard(owner, Certificate, live.certificate),
  );
