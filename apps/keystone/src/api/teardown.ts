import { KeystoneApi, KeystoneEndpoint, KeystoneService } from '@plinth/api-keystone';
import { Secret } from '@plinth/api-kubernetes';
import { type Step, update, type Write } from '@plinth/runtime';
import { awaitHolders } from '../catalog/holders';
import { removeCacheFinalizers } from './cache';
import type { Inputs } from './inputs';
import { releaseLogins } from './notifications';

/** Waits for the Services and Endpoints that have a finalizer on it. After an orphaning delete they wait for the next one. */
export const awaitDependants = ({ api, dependants }: Inputs, isOrphaning: boolean): Step =>
  awaitHolders(KeystoneApi, api, {
    kinds: [KeystoneService, KeystoneEndpoint],
    objects: isOrphaning ? [] : dependants,
  });

export function onDeletion(inputs: Inputs): Write[] {
  const { secret } = inputs.keys;
  // The original made itself the owner, and the keys would be collected with it.
  const disown = secret?.metadata.ownerReferences
    ? [update(Secret, { ...secret, metadata: { ...secret.metadata, ownerReferences: undefined } }, secret)]
    : [];
  return [...disown, ...removeCacheFinalizers(inputs, 'all'), ...releaseLogins(inputs, 'all')];
}
