import { annotationOf, isControlledBy, isTerminating, nameOf } from '@plinth/api-kubernetes';
import { ENDPOINTS } from '@plinth/api-openstack';
import { awaiting, done, stalled, summarize, waiting } from '@plinth/conditions';
import { combine, type Plan, remove, STATE_ANNOTATION, type Step, type Work } from '@plinth/runtime';
import { mirror } from '../conditions';
import { IN_PROGRESS, invalidSpec } from '../outcomes';
import type { ServiceObject } from '../service/subject';
import { certificateSecretsOf, servesTls } from '../tls';
import { issuanceOf } from '../network/issuance';
import { planAuthorities } from './authorities';
import { planBundle } from './bundle';
import {
  type CertificateRequest,
  discardCertificates,
  podRequests,
  requestCertificate,
  withoutCertManager,
} from './certificates';
import { discardUnusedIngress, planIngress } from './exposure';
import type { SectionInputs } from './inputs';
import { renderSection, type SectionManifest } from './render';
import { certificateNames, fieldOf, isEnabled, secretOf, type Section } from './section';
import { sectionSteps } from './steps';
import { tlsLevelsOf } from './tls-levels';

export interface SectionHooks {
  /** Ready once the image to run is known. */
  readonly version: Work;
  /** Writes the service's object, with its image and whatever else is particular to it. */
  readonly ensureApi: (manifest: SectionManifest) => Work;
}

export interface SectionPlan extends Plan {
  readonly bundleName?: string;
}

/** Ready once the requests are stored, so that the service's object names its Secrets from its first write. */
function planCertificates(inputs: SectionInputs, requests: readonly CertificateRequest[]): Work {
  if (requests.length > 0 && !inputs.installed.certManager)
    return { outcome: withoutCertManager('podLevel', fieldOf(inputs, 'template.tls.api')) };
  return { ...combine(...requests.map((each) => requestCertificate(inputs, each))), ifChanged: IN_PROGRESS };
}

function planApi(inputs: SectionInputs, manifest: SectionManifest, { ensureApi }: SectionHooks): Work {
  if (!manifest.spec.secret)
    return {
      outcome: invalidSpec('spec.secret', `set spec.secret or ${fieldOf(inputs, 'template.secret')}`),
    };
  const work = ensureApi(manifest);
  if (work.outcome.kind !== 'ready') return work;
  const said = mirror(inputs.api, `${inputs.profile.kind.kind}: `) ?? IN_PROGRESS;
  return { ...work, outcome: said.kind === 'ready' ? done : said, ifChanged: IN_PROGRESS };
}

const podCertificates = (section: Section) =>
  ENDPOINTS.map((endpoint) => certificateNames(section)[endpoint]);

function enabledSteps(inputs: SectionInputs, bundleName: string | undefined, hooks: SectionHooks): Step[] {
  const steps = sectionSteps(inputs.profile);
  const ingress = planIngress(inputs);
  const requests = podRequests(inputs, ingress?.passesThrough && ingress.host ? [ingress.host] : []);
  const unused = podCertificates(inputs).filter((name) => !requests.some((each) => each.name === name));
  const issued = summarize(requests.map(({ name }) => issuanceOf(name, inputs.certificates.get(name))));
  const needsOfApi = [steps.version.id, steps.certificates.id];
  // The ingress must use the pods' protocol, so it switches TLS on or off only when the service can too.
  const isSwitching = inputs.api && servesTls(inputs.api.spec) !== tlsLevelsOf(inputs.plane).podLevel;
  const needs = isSwitching ? needsOfApi : [];
  return [
    { ...steps.certificates, needs: [steps.bundle.id], ...planCertificates(inputs, requests) },
    ...(ingress ? [{ ...ingress, ...steps.ingress, needs: [steps.bundle.id, ...needs] }] : []),
    { ...steps.unusedIngress, needs, writes: discardUnusedIngress(inputs, ingress), outcome: done },
    {
      ...steps.api,
      needs: needsOfApi,
      ...planApi(inputs, renderSection(inputs, ingress, bundleName), hooks),
    },
    { ...steps.issued, needs: [steps.certificates.id], outcome: issued },
    // The old pods mount them until they are gone.
    {
      ...steps.unusedCertificates,
      needs: [steps.api.id],
      writes: discardCertificates(inputs, unused),
      outcome: done,
    },
  ];
}

/** It has, or may have, a database account, a user and catalog entries, which would go with it. */
const isInUse = (api: ServiceObject) =>
  annotationOf(api, STATE_ANNOTATION) !== undefined || api.status?.hash?.dbsync !== undefined;

/** The service's object goes first: its pods mount the Secrets, and the catalog has the Route's URL. */
function removal(inputs: SectionInputs): Work {
  const { profile, plane, api } = inputs;
  if (api && isControlledBy(api, plane)) {
    const field = fieldOf(inputs);
    const remedy =
      'enable the section again, or delete that object to remove it with its user and catalog entries';
    if (isInUse(api) && !isTerminating(api))
      return {
        outcome: stalled('InUse', `${field} is disabled or absent, but ${nameOf(api)} is in use and stays`, {
          remedy,
          field,
        }),
      };
    return {
      writes: [remove(profile.kind, api, { exact: true })],
      outcome: waiting('Deleting', `${nameOf(api)} is being deleted`, { awaited: awaiting(api) }),
    };
  }
  // One that has lost its owner, as in a restore, goes on serving.
  const mounted = api ? certificateSecretsOf(api.spec) : [];
  const unused = podCertificates(inputs).filter((name) => !mounted.includes(secretOf(name)));
  return {
    writes: [...discardUnusedIngress(inputs, undefined), ...discardCertificates(inputs, unused)],
    outcome: done,
  };
}

/** The CAs, their bundle, the certificates, the ingress and the service's object of one section. */
export function planSection(inputs: SectionInputs, hooks: SectionHooks): SectionPlan {
  const steps = sectionSteps(inputs.profile);
  const { name: bundleName, wakeAt, ...bundle } = planBundle(inputs);
  const shared: Step[] = [
    { ...steps.version, ...hooks.version },
    { ...steps.authorities, ...planAuthorities(inputs) },
    { ...steps.bundle, needs: [steps.authorities.id], ...bundle },
  ];
  if (isEnabled(inputs))
    return { steps: [...shared, ...enabledSteps(inputs, bundleName, hooks)], bundleName, wakeAt };
  // Other services rest on the version and the CAs, so the app that keeps those goes on keeping them.
  const kept = inputs.settings.keepsAuthorities ? shared : [];
  return { steps: [...kept, { ...steps.removal, ...removal(inputs) }], bundleName, wakeAt };
}
