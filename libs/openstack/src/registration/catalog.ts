import { KeystoneEndpoint, KeystoneService } from '@plinth/api-keystone';
import { isTerminating, nameOf } from '@plinth/api-kubernetes';
import { awaiting, done, waiting } from '@plinth/conditions';
import { ensure, type Step, type Work, type Write } from '@plinth/runtime';
import { mirror, partOf } from '../conditions';
import type { Urls } from '../exposure';
import { removeFinalizers } from '../finalizers';
import { IN_PROGRESS } from '../outcomes';
import type { ServiceInputs } from '../service/inputs';
import { STEPS } from '../service/steps';
import { ownedMetadata, type Subject, titleOf } from '../service/subject';
import { textsFor } from '../texts';
import { planCredential, releaseCredentials } from './credential';
import { needsLogin } from '../workload/rollout';
import type { CatalogInputs } from './gather';

export const REGISTRATION_TEXTS = {
  KeystoneServiceReady: textsFor(
    'Service registration',
    'not started',
    'in progress',
    'completed',
    'error occurred',
  ),
  KeystoneEndpointReady: textsFor(
    'KeystoneEndpoint',
    'not created',
    'creation in progress',
    'created',
    'error occurred',
  ),
};

/** Takes our finalizer off the catalog objects that `which` picks, and with `all` off the credentials' Secrets. */
export function removeCatalogFinalizers(
  { profile }: Subject,
  { entry, endpoints, credential }: CatalogInputs,
  which: 'terminating' | 'all',
): Write[] {
  const held = [
    [KeystoneEndpoint, endpoints],
    [KeystoneService, entry],
  ] as const;
  const writes = held.flatMap(([kind, live]) =>
    live && (which === 'all' || isTerminating(live))
      ? removeFinalizers(kind, [live], profile.finalizers)
      : [],
  );
  return which === 'all' ? [...writes, ...releaseCredentials(profile, credential.held)] : writes;
}

/** The written child's own `Ready` is the outcome. */
function mirrored(work: Work, live: KeystoneService | KeystoneEndpoint | undefined): Work {
  if (work.outcome.kind !== 'ready') return work;
  const pending = live
    ? waiting('Registering', `waiting for the keystone controller to look at ${nameOf(live)}`, {
        awaited: awaiting(live),
      })
    : IN_PROGRESS;
  return { ...work, outcome: mirror(live) ?? pending, ifChanged: pending };
}

/** The service is registered only once its pods are ready. */
export function planRegistration(inputs: ServiceInputs, catalog: CatalogInputs, urls: Urls): Step[] {
  const { api, subject } = inputs;
  const { serviceType, spec, entry, endpoints } = catalog;
  const { name, finalizers } = subject.profile;
  const metadata = { ...ownedMetadata(subject, name), finalizers: [finalizers[0]] };
  const service = {
    serviceType,
    serviceName: name,
    serviceDescription: `${titleOf(subject.profile)} Service`,
    enabled: true,
    serviceUser: spec.serviceUser,
    secret: api.spec.secret,
    passwordSelector: spec.passwordSelectors.service,
  };
  const endpoint = { serviceName: name, endpoints: urls };
  const needs = [STEPS.deployment.id];
  return [
    ...planCredential(inputs, catalog.credential),
    // It needs no other step, so that a fault elsewhere cannot block the deletion of a catalog object.
    {
      ...partOf('KeystoneServiceReady', 'finalizers'),
      writes: removeCatalogFinalizers(subject, catalog, 'terminating'),
      outcome: done,
    },
    {
      id: 'KeystoneServiceReady',
      // New pods prove their login, so a change of the user has to come before them.
      needs: entry || needsLogin(inputs) ? [STEPS.config.id] : needs,
      ...mirrored(ensure(api, KeystoneService, { metadata, spec: service }, entry), entry),
    },
    {
      id: 'KeystoneEndpointReady',
      needs,
      ...mirrored(ensure(api, KeystoneEndpoint, { metadata, spec: endpoint }, endpoints), endpoints),
    },
  ];
}
