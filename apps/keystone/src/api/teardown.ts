import { KeystoneApi, KeystoneEndpoint, KeystoneService } from '@plinth/api-keystone';
import { finalizersOf, nameOf, Secret } from '@plinth/api-kubernetes';
import { done, listSome, waiting } from '@plinth/conditions';
import { finalizersOfKind, release, releaseDatabase, releaseTopologies } from '@plinth/openstack';
import { inOrder, update } from '@plinth/runtime';
import { holdsOf } from '../catalog/connect';
import { releaseCaches } from './cache';
import { rivalry } from './check-input';
import type { Inputs } from './gather';
import type { ApiPlan } from './plan';

const CATALOG_PREFIXES = [KeystoneService, KeystoneEndpoint]
  .flatMap(finalizersOfKind)
  .map((name) => `${name}-`);

/** Waits for the Services and Endpoints that hold it, and for nobody else. The keys and the schema stay. */
export function planTeardown(inputs: Inputs): ApiPlan {
  const { api, subject, catalog = [], keys } = inputs;
  const holders = catalog
    .flat()
    .filter((object) => holdsOf(object).some((name) => finalizersOf(api).includes(name)));
  const outcome =
    holders.length > 0
      ? waiting('Deleting', `deletion waits for ${listSome(holders.map(nameOf))}; delete those too`)
      : done;
  // Those of objects that were removed by force would stay for ever.
  const abandoned = finalizersOf(api).filter(
    (name) =>
      CATALOG_PREFIXES.some((prefix) => name.startsWith(prefix)) &&
      !holders.some((object) => holdsOf(object).includes(name)),
  );
  const { secret } = keys;
  const ours = [
    // The original made itself the owner, and the keys would be collected with it.
    ...(secret?.metadata.ownerReferences
      ? [update(Secret, { ...secret, metadata: { ...secret.metadata, ownerReferences: undefined } }, secret)]
      : []),
    ...releaseDatabase(subject, inputs.database),
    ...releaseCaches(inputs, 'all'),
    ...releaseTopologies(subject, inputs.placement, 'all'),
  ];
  const steps = [
    { id: 'DeletionReady', writes: release(KeystoneApi, [api], abandoned), outcome },
    { id: 'DeletionReady/release', writes: rivalry(inputs) ? [] : ours, outcome: done },
  ];
  return { steps: inOrder(steps) };
}
