import { BaremetalSet } from '@plinth/api-director';
import { type Controller, defineController } from '@plinth/runtime';
import { FINALIZERS } from '../common/names';
import { outcomeOf, pauseOf, withOutcome } from '../common/status';
import { markerOf } from '../hosts/rivals';
import { gather } from './gather';
import { plan, planTeardown } from './plan';
import { stateOf } from './state';

export const baremetalSetController = (hostNamespace: string): Controller =>
  defineController({
    kind: BaremetalSet,
    gather: (set, { read }) => gather(set, read, hostNamespace),
    pause: ({ set, backups }) => pauseOf(set, backups),
    state: stateOf,
    marker: markerOf,
    additions: { spec: ['baseImageChecksum'] },
    plan,
    finalizer: {
      name: FINALIZERS.baremetalSet,
      aliasesFor: ({ metadata }) => [`${FINALIZERS.baremetalSet}-${metadata.name}`],
      plan: planTeardown,
    },
    report: ({ set }, results, now, planned) => ({
      ...withOutcome(set, outcomeOf(results, planned), now, { readyCount: planned.readyCount }),
      baremetalHosts: planned.hosts,
    }),
    reportFailure: withOutcome,
  });
