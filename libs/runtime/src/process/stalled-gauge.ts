import type { GaugeDefinition } from '../plan/app';
import type { Controller } from '../plan/controller';
import { trueCondition } from '../reconcile/announce';

/** Only stalled objects have a sample, so the number of series follows the trouble and not the size of the cloud. */
export const stalledGauge = (controllers: readonly Controller[]): GaugeDefinition => ({
  name: 'plinth_object_stalled',
  help: '1 for each object that needs a person.',
  labelNames: ['kind', 'namespace', 'name'],
  async collect(read) {
    const objects = await Promise.all(controllers.map(({ kind }) => read.list(kind)));
    return objects
      .flat()
      .filter((object) => trueCondition(object, 'Stalled'))
      .map(({ kind, metadata: { namespace = '', name } }) => ({
        labels: { kind, namespace, name },
        value: 1,
      }));
  },
});
