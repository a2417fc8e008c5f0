// A service as the consumer of an application credential. Its finalizer on a Secret keeps that credential from being revoked.
import { CONSUMER_SUFFIX } from '@plinth/api-keystone';
import { annotationOf, hasEnded, isTerminating, Secret } from '@plinth/api-kubernetes';
import { done } from '@plinth/conditions';
import { annotate, isRedundant, type Step, type StepResult, type Write } from '@plinth/runtime';
import { onceReady, partOf } from '../conditions';
import { addFinalizer, removeFinalizers } from '../finalizers';
import type { ServiceInputs } from '../service/inputs';
import { STEPS } from '../service/steps';
import type { Profile } from '../service/subject';
import { type CredentialInputs, HELD, heldNames, recordedIn } from './credential-gather';

const finalizerOf = ({ finalizers: [ours] }: Profile) => ours + CONSUMER_SUFFIX;

export const releaseCredentials = (profile: Profile, secrets: readonly Secret[]): Write[] =>
  removeFinalizers(Secret, secrets, [finalizerOf(profile)]);

const RELEASE = partOf('KeystoneServiceReady', 'credential');

/** A Deployment is complete while its old pods still finish their requests. */
function hasOldPods({ api, apiPods }: ServiceInputs): boolean {
  const running = apiPods.filter((pod) => !hasEnded(pod));
  return running.length > api.spec.replicas || running.some(isTerminating);
}

export function planCredential(
  inputs: ServiceInputs,
  { name, secret, outcome, held }: CredentialInputs,
): Step[] {
  const {
    api,
    subject: { profile },
  } = inputs;
  const names = heldNames(api);
  if (!name && names.length === 0 && outcome === done) return [];
  const record = (list: readonly string[]) =>
    annotate(profile.kind, api, { [HELD]: list.join() || undefined });
  const listed = annotationOf(api, HELD)?.split(',') ?? [];
  const hold = secret
    ? [
        record([...new Set([...listed, secret.metadata.name])]),
        ...addFinalizer(Secret, secret, [finalizerOf(profile)]),
      ]
    : [];
  const former = held.filter(({ metadata }) => metadata.name !== name);
  const mayRelease = hold.every(isRedundant) && outcome.kind === 'ready' && !hasOldPods(inputs);
  const release = { ...RELEASE, needs: [STEPS.deployment.id], outcome: done };
  return [
    { ...partOf('InputReady', 'credential'), writes: hold, outcome },
    ...(mayRelease
      ? [{ ...release, writes: [...releaseCredentials(profile, former), record(name ? [name] : [])] }]
      : []),
  ];
}

/** The `status` hook of a service that can log in with an application credential. */
export function credentialStatus({ api, catalog }: ServiceInputs, results: readonly StepResult[]) {
  const before = recordedIn(api);
  const name = catalog?.credential.name;
  return { applicationCredentialSecret: onceReady(results)(RELEASE, name, before) };
}
