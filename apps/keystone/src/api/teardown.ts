import { KeystoneApi, KeystoneEndpoint, KeystoneService } from '@plinth/api-keystone';
import { type KubeObject, Secret } from '@plinth/api-kubernetes';
import { done } from '@plinth/conditions';
import { releaseDatabase, releaseTopologies, rivalry, servingAmong } from '@plinth/openstack';
import { inOrder, update, type Write } from '@plinth/runtime';
import { awaitHolders } from '../catalog/holders';
import { releaseCaches } from './cache';
import type { Inputs } from './gather';
import type { ApiPlan } from './plan';

/** Lets go of every other operator's object. */
export const releaseNeighbours = (inputs: Inputs): Write[] => [
  ...releaseDatabase(inputs.subject, inputs.database),
  ...releaseCaches(inputs, 'all'),
  ...releaseTopologies(inputs.subject, inputs.scheduling, 'all'),
];

const HOLDERS = [KeystoneService, KeystoneEndpoint];

/** Waits for the Services and Endpoints that hold it, and for nobody else. The keys and the schema stay. */
export const planTeardown = (inputs: Inputs): ApiPlan => leave(inputs, inputs.catalog?.flat() ?? []);

/** The Services and Endpoints stay, and wait for the next KeystoneAPI. */
export const planOrphaning = (inputs: Inputs): ApiPlan => leave(inputs, []);

function leave(inputs: Inputs, awaited: readonly KubeObject[]): ApiPlan {
  const { api, keys } = inputs;
  const { secret } = keys;
  const ours = [
    // The original made itself the owner, and the keys would be collected with it.
    ...(secret?.metadata.ownerReferences
      ? [update(Secret, { ...secret, metadata: { ...secret.metadata, ownerReferences: undefined } }, secret)]
      : []),
    ...releaseNeighbours(inputs),
  ];
  const steps = [
    awaitHolders(KeystoneApi, api, { kinds: HOLDERS, objects: awaited }),
    {
      id: 'DeletionReady/release',
      writes: rivalry(api, servingAmong(inputs.apis)) ? [] : ours,
      outcome: done,
    },
  ];
  return { steps: inOrder(steps) };
}
