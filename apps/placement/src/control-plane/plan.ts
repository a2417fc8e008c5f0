import { annotationOf, isTerminating, nameOf } from '@plinth/api-kubernetes';
import { PlacementApi } from '@plinth/api-placement';
import { done, stalled, summarize, waiting } from '@plinth/conditions';
import {
  certificateSecretsOf,
  combine,
  ensure,
  invalidSpec,
  isOurs,
  mirror,
  rivalry,
  servesTls,
  type Work,
} from '@plinth/openstack';
import { type Plan, remove, STATE_ANNOTATION, type Step } from '@plinth/runtime';
import { planAuthorities } from './authorities';
import { planBundle } from './bundle';
import {
  issuanceOf,
  ISSUED,
  podRequests,
  request,
  type Request,
  revoke,
  secretOf,
  withoutCertManager,
} from './certificates';
import { type Ingress, planIngress, withdraw } from './exposure';
import type { Inputs } from './gather';
import { planVersion } from './image';
import { asksForCredential, renderApi } from './render';
import { API, EXPOSE, isEnabled, tlsLevelsOf } from './section';

export const STEPS = {
  version: `${API}/version`,
  authorities: `${API}/authorities`,
  bundle: `${API}/bundle`,
  certificates: `${API}/certificates`,
  api: API,
  removal: `${API}/removal`,
};

export interface PlanePlan extends Plan {
  readonly bundleName?: string;
}

const IN_PROGRESS = waiting('Requested', '');

const CREDENTIAL_NOTICE = {
  type: 'Warning',
  reason: 'Unsupported',
  message:
    'spec.placement.applicationCredential is ignored; name your own credential in spec.placement.template.auth',
} as const;

/** Ready once the requests are stored, so that the PlacementAPI names its Secrets from its first write. */
function planCertificates(inputs: Inputs, requests: readonly Request[]): Work {
  if (requests.length > 0 && !inputs.installed.certManager)
    return { outcome: withoutCertManager('podLevel', 'spec.placement.template.tls.api') };
  return { ...combine(...requests.map((each) => request(inputs, each))), ifChanged: IN_PROGRESS };
}

function planApi(inputs: Inputs, ingress: Ingress | undefined, bundleName: string | undefined): Work {
  const manifest = renderApi(inputs, ingress, bundleName);
  if (!manifest.spec.secret)
    return { outcome: invalidSpec('set spec.secret or spec.placement.template.secret') };
  const work = ensure(inputs.parent, PlacementApi, manifest, inputs.api);
  if (work.outcome.kind !== 'ready') return work;
  const said = mirror(inputs.api, 'PlacementAPI: ') ?? IN_PROGRESS;
  return {
    ...work,
    outcome: said.kind === 'ready' ? done : said,
    ifChanged: IN_PROGRESS,
    notice: asksForCredential(inputs) ? CREDENTIAL_NOTICE : undefined,
  };
}

function enabledSteps(inputs: Inputs, bundleName: string | undefined): Step[] {
  const ingress = planIngress(inputs);
  const requests = podRequests(inputs, ingress?.passesThrough && ingress.host ? [ingress.host] : []);
  const unwanted = [ISSUED.public, ISSUED.internal].filter(
    (name) => !requests.some((each) => each.name === name),
  );
  const issued = summarize(requests.map(({ name }) => issuanceOf(name, inputs.certificates.get(name))));
  // The way in must speak what the pods speak, so it changes over only when the PlacementAPI can.
  const changesOver = inputs.api && servesTls(inputs.api.spec) !== tlsLevelsOf(inputs.plane).podLevel;
  const needsOfApi = [STEPS.version, STEPS.certificates];
  const needs = changesOver ? needsOfApi : [];
  return [
    { id: STEPS.certificates, needs: [STEPS.bundle], ...planCertificates(inputs, requests) },

    ...(ingress ? [{ ...ingress, id: EXPOSE, needs: [STEPS.bundle, ...needs] }] : []),
    { id: `${API}/withdrawal`, needs, writes: withdraw(inputs, ingress), outcome: done },
    { id: STEPS.api, needs: needsOfApi, ...planApi(inputs, ingress, bundleName) },
    { id: `${API}/issued`, needs: [STEPS.certificates], outcome: issued },
    // The old pods mount them until they are gone.
    { id: `${API}/revocation`, needs: [STEPS.api], writes: revoke(inputs, unwanted), outcome: done },
  ];
}

/** It has, or may have, a database account, a user and catalog entries, which would go with it. */
const isInUse = (api: PlacementApi) =>
  annotationOf(api, STATE_ANNOTATION) !== undefined || api.status?.hash?.dbsync !== undefined;

/** The PlacementAPI first: its pods mount the Secrets, and the catalog has the Route's URL. */
function removal(inputs: Inputs): Work {
  const { parent, api } = inputs;
  if (api && isOurs(parent, api)) {
    if (isInUse(api) && !isTerminating(api))
      return {
        outcome: stalled(
          'InUse',
          `spec.placement is disabled or absent, but ${nameOf(api)} is in use and stays; enable the section again, or delete that object to remove it with its user and catalog entries`,
        ),
      };
    return {
      writes: [remove(PlacementApi, api, { exact: true })],
      outcome: waiting('Deleting', `${nameOf(api)} is being deleted`),
    };
  }
  // One that has lost its owner, as in a restore, goes on serving.
  const mounted = api ? certificateSecretsOf(api.spec) : [];
  const unused = [ISSUED.public, ISSUED.internal].filter((name) => !mounted.includes(secretOf(name)));
  return {
    writes: [...withdraw(inputs, undefined), ...revoke(inputs, unused)],
    outcome: done,
  };
}

export function plan(inputs: Inputs): PlanePlan {
  const { plane, serving, settings } = inputs;
  const rival = rivalry(plane, serving);
  if (rival) return { steps: [{ id: API, outcome: rival }] };

  const { name: bundleName, wakeAt, ...bundle } = planBundle(inputs);
  const groundwork: Step[] = [
    { id: STEPS.version, ...planVersion(inputs) },
    { id: STEPS.authorities, ...planAuthorities(inputs) },
    { id: STEPS.bundle, needs: [STEPS.authorities], ...bundle },
  ];
  if (isEnabled(plane))
    return { steps: [...groundwork, ...enabledSteps(inputs, bundleName)], bundleName, wakeAt };
  // Other services rest on the version and the CAs, so whoever keeps those goes on.
  const kept = settings.mode === 'standalone' ? groundwork : [];
  return { steps: [...kept, { id: STEPS.removal, ...removal(inputs) }], bundleName, wakeAt };
}
