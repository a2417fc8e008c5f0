import { ADDED_VM_FIELDS, VmSet } from '@plinth/api-director';
import { defineController } from '@plinth/runtime';
import { FINALIZERS } from '../common/names';
import { outcomeOf, pauseOf, withOutcome } from '../common/status';
import { markerOf } from '../hosts/rivals';
import { baseImageProblem } from './disks';
import { gather } from './gather';
import { plan, planTeardown } from './plan';
import { stateOf } from './state';

export const vmSetController = defineController({
  kind: VmSet,
  gather,
  pause: ({ set, backups }) => pauseOf(set, backups),
  state: stateOf,
  marker: markerOf,
  additions: { spec: [...ADDED_VM_FIELDS, 'domainName', 'diskSize', 'baseImageVolumeName', 'storageClass'] },
  plan,
  finalizer: { name: FINALIZERS.vmSet, plan: planTeardown },
  report: ({ set, baseImage, baseVolume }, results, now, planned) => ({
    ...withOutcome(set, outcomeOf(results, planned), now, { readyCount: planned.readyCount }),
    vmHosts: planned.hosts,
    baseImageDVReady: baseImageProblem(set, baseImage, baseVolume) === undefined,
  }),
  reportFailure: withOutcome,
});
