import { KeystoneEndpoint, KeystoneService } from '@plinth/api-keystone';
import { isTerminating, nameOf } from '@plinth/api-kubernetes';
import { done, waiting } from '@plinth/conditions';
import { ensure, mirror, ownedMetadata, release, textsFor, urlsOf, type Work } from '@plinth/openstack';
import type { Step, Write } from '@plinth/runtime';
import type { Inputs } from './gather';
import { PLACEMENT, userOf } from './profile';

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

/** Lets go of the catalog objects that `which` picks. */
export function releaseRegistration({ entry, endpoints }: Inputs, which: 'terminating' | 'all'): Write[] {
  const held = [
    [KeystoneEndpoint, endpoints],
    [KeystoneService, entry],
  ] as const;
  return held.flatMap(([kind, live]) =>
    live && (which === 'all' || isTerminating(live)) ? release(kind, [live], PLACEMENT.finalizers) : [],
  );
}

/** The written child's own `Ready` is the outcome. */
function mirrored(work: Work, live: KeystoneService | KeystoneEndpoint | undefined): Work {
  if (work.outcome.kind !== 'ready') return work;
  const pending = waiting(
    'Requested',
    live ? `waiting for the keystone controller to look at ${nameOf(live)}` : '',
  );
  return { ...work, outcome: mirror(live) ?? pending, ifChanged: pending };
}

/** Nothing is registered before it answers. */
export function planRegistration(inputs: Inputs): Step[] {
  const { api, subject, exposures, entry, endpoints } = inputs;
  const { name } = PLACEMENT;
  const user = userOf(api);
  const metadata = { ...ownedMetadata(subject, name), finalizers: [PLACEMENT.finalizers[0]] };
  const service = {
    serviceType: name,
    serviceName: name,
    serviceDescription: 'Placement Service',
    enabled: true,
    serviceUser: user.name,
    secret: api.spec.secret,
    passwordSelector: user.passwordKey,
  };
  const urls = { serviceName: name, endpoints: urlsOf(subject, exposures) };
  const needs = ['DeploymentReady'];
  return [
    // Whatever else is wrong, or deleting one of them would wait for ever.
    { id: 'KeystoneServiceReady/release', writes: releaseRegistration(inputs, 'terminating'), outcome: done },
    {
      id: 'KeystoneServiceReady',
      needs,
      ...mirrored(ensure(subject, KeystoneService, { metadata, spec: service }, entry), entry),
    },
    {
      id: 'KeystoneEndpointReady',
      needs,
      ...mirrored(ensure(subject, KeystoneEndpoint, { metadata, spec: urls }, endpoints), endpoints),
    },
  ];
}
