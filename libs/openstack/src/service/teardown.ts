import { done } from '@plinth/conditions';
import { inOrder, type Plan, type Write } from '@plinth/runtime';
import { removeDatabaseFinalizers } from '../database/finalizers';
import { removeCatalogFinalizers } from '../registration/catalog';
import { removeTopologyFinalizers } from '../workload/topology';
import type { TeardownHooks } from './hooks';
import type { ServiceInputs } from './inputs';
import { checkServing } from './serving';
import { STEPS } from './steps';

/** Takes the service's finalizers off its database objects and Topologies. */
export const removeSharedFinalizers = ({ subject, database, topologies }: ServiceInputs): Write[] => [
  ...removeDatabaseFinalizers(subject, database),
  ...removeTopologyFinalizers(subject, topologies, 'all'),
];

/** The children go with their owner, and the schema stays. */
export function planTeardown<Inputs extends ServiceInputs>(
  inputs: Inputs,
  hooks: TeardownHooks<Inputs>,
  isOrphaning: boolean,
): Plan {
  const { api, subject, catalog } = inputs;
  // Only a Topology's finalizer names the object. The others are the serving object's.
  const writes = checkServing(api, inputs.serving)
    ? removeTopologyFinalizers(subject, inputs.topologies, 'all')
    : [
        ...(hooks.onDeletion?.(inputs) ?? []),
        ...removeSharedFinalizers(inputs),
        ...(catalog ? removeCatalogFinalizers(subject, catalog, 'all') : []),
      ];
  const wait = hooks.awaitDependants?.(inputs, isOrphaning);
  return { steps: inOrder([...(wait ? [wait] : []), { ...STEPS.finalizers, writes, outcome: done }]) };
}
